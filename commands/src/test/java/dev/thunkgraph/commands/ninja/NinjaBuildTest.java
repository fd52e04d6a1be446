package dev.thunkgraph.commands.ninja;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thunkgraph.commands.Mode;
import dev.thunkgraph.commands.inplace.InPlaceRun;
import dev.thunkgraph.commands.ninja.manifest.BuildEdge;
import dev.thunkgraph.store.files.Removal;
import dev.thunkgraph.strategies.Engine;
import dev.thunkgraph.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NinjaBuildTest {
  private static final String RULES =
      "rule run\n  command = $line\nrule cat\n  command = cat $in > $out\n";

  @TempDir Path temp;

  private final Map<String, String> environment = new HashMap<>(Map.of("PATH", "/usr/bin:/bin"));
  private final List<String> notices = new ArrayList<>();
  private final StringBuilder printed = new StringBuilder();
  private final CompletableFuture<String> firstNotice = new CompletableFuture<>();
  private String folder = "b";
  private int jobs = 1;
  private int failures = 1;
  private boolean dryRun;
  private long caller = ProcessHandle.current().pid();
  private @Nullable Engine engine;

  @BeforeEach
  void requireObserver() throws Exception {
    var unused = Mode.FOLDER.host();
    Files.createDirectory(temp.resolve("b"));
    write("../a", "1");
  }

  @AfterEach
  void close() {
    if (engine != null) {
      engine.close();
    }
  }

  private synchronized Engine engine() {
    engine = engine != null ? engine : Engine.open(temp.resolve("store"));
    return engine;
  }

  private Path at(String path) {
    return temp.resolve(folder).resolve(path);
  }

  /** Each write has a later time, also within one tick of the clock. */
  private void write(String path, String text) throws IOException {
    Files.createDirectories(at(path).resolveSibling(""));
    Files.writeString(at(path), text);
    Files.setLastModifiedTime(at(path), FileTime.from(Instant.now()));
  }

  private String read(String path) throws IOException {
    return Files.readString(at(path)).strip();
  }

  private void manifest(String text) throws IOException {
    write("build.ninja", RULES + text);
  }

  /** The steps in the order of their ends. A star marks one that was replayed, and ! a failure. */
  private String build(String... targets) throws Exception {
    List<String> steps = new ArrayList<>();
    notices.clear();
    printed.setLength(0);
    BuildListener listener =
        new BuildListener() {
          @Override
          public void started(BuildEdge step, String why, Progress progress) {}

          @Override
          public void finished(BuildEdge step, @Nullable InPlaceRun run, Progress progress) {
            String mark =
                run == null
                    ? ""
                    : run.status() != 0 ? "!" : run.kind() == InPlaceRun.Kind.REPLAYED ? "*" : "";
            steps.add(step.name() + mark);
            if (run != null) {
              printed.append(new String(run.printed(), UTF_8));
              notices.add(run.whyNotStored());
            }
          }

          @Override
          public void notice(String line) {
            notices.add(line);
            firstNotice.complete(line);
          }
        };
    BuildOptions options =
        new BuildOptions(
            jobs, failures, Double.MAX_VALUE, dryRun, false, false, environment, caller);
    NinjaBuild.Result result =
        new NinjaBuild(at(""), "build.ninja")
            .run(List.of(targets), options, this::engine, listener);
    assertThat(result.succeeded()).isEqualTo(steps.stream().noneMatch(step -> step.endsWith("!")));
    return String.join(" ", steps);
  }

  @Test
  void anEarlierStateIsReplayedWithItsOutputAndTheCurrentTime() throws Exception {
    manifest(
        "build d/x: run ../a\n line = cat ../a > d/x; echo said $$(cat d/x) >&2\nbuild y: cat d/x\n");
    assertThat(build()).isEqualTo("d/x y");
    assertThat(build()).isEmpty();
    write("../a", "2");
    assertThat(build()).isEqualTo("d/x y");
    write("../a", "1");
    assertThat(build()).isEqualTo("d/x* y*");
    assertThat(printed).hasToString("said 1\n");
    assertThat(read("y")).isEqualTo("1");
    assertThat(Files.getLastModifiedTime(at("y")))
        .isGreaterThanOrEqualTo(Files.getLastModifiedTime(at("../a")));
    assertThat(build()).isEmpty();
  }

  @Test
  void whatAStepReadsCountsThoughNothingDeclaresIt() throws Exception {
    manifest("build x: run\n line = cat ../first 2>/dev/null > x || cat ../a > x\n");
    build();
    write("../a", "2");
    assertThat(build() + read("x")).isEqualTo("x2");
    write("../first", "3");
    assertThat(build() + read("x")).isEqualTo("x3");
  }

  @Test
  void aHitMakesEveryChangeAgain() throws Exception {
    manifest(
        "build x: run ../a\n line = mkdir t && cp ../a t/side && mv t dir && ln -s dir/side link && cp ../a tmp"
            + " && chmod 750 tmp && mv tmp x && rm old\n");
    write("old", "");
    assertThat(build()).isEqualTo("x");
    Removal.delete(at(""));
    manifest(
        "build x: run ../a\n line = mkdir t && cp ../a t/side && mv t dir && ln -s dir/side link && cp ../a tmp"
            + " && chmod 750 tmp && mv tmp x && rm old\n");
    write("old", "");
    assertThat(build()).isEqualTo("x*");
    assertThat(at("").toFile().list())
        .containsOnly("build.ninja", ".thunk_lock", ".thunk_log", "dir", "link", "x");
    assertThat(read("link")).isEqualTo("1");
    assertThat(at("link")).isSymbolicLink();
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(at("x"))))
        .isEqualTo("rwxr-x---");
  }

  @Test
  void anOutputOrASideFileThatIsLostOrEditedComesBack() throws Exception {
    manifest("build x: run ../a\n line = cp ../a x; cp ../a side\n");
    build();
    Files.delete(at("side"));
    assertThat(build() + read("side")).isEqualTo("x*1");
    write("x", "edited");
    assertThat(build() + read("x")).isEqualTo("x1");
  }

  @Test
  void aStepFindsTheFolderAsACleanBuildWould() throws Exception {
    manifest("build x: run ../a\n line = cat ../a >> x; : > side$$(cat ../a)\n");
    build();
    write("../a", "2");
    assertThat(build() + read("x")).isEqualTo("x2");
    assertThat(at("side1")).doesNotExist();
  }

  @Test
  void aFileOfTheUsersIsNeitherRemovedNorReplacedByAHit() throws Exception {
    manifest(
        "build x: run ../a\n line = [ -e settings ] || echo default > settings; cat settings > x\n");
    build();
    write("settings", "mine");
    assertThat(build() + read("x") + read("settings")).isEqualTo("xminemine");
    write("../a", "2");
    assertThat(build() + read("settings")).isEqualTo("xmine");
  }

  @Test
  void aStepThatOnlyTouchesWhatAnotherMadeKeepsIt() throws Exception {
    manifest("build c: run ../a\n line = cp ../a c; cp ../a h\nbuild h: run c\n line = touch h\n");
    for (String text : List.of("1", "2", "1")) {
      write("../a", text);
      build();
      assertThat(read("h")).isEqualTo(text);
      assertThat(build()).isEmpty();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "echo > ../elsewhere, outside the build folder",
    "echo >> log, not among its outputs",
    "ln -f x hard, a hard link",
    "[ x -nt ../a ] || :, decides by times"
  })
  void aStepThatCannotBeReplayedRunsWheneverItIsOutOfDate(String more, String reason)
      throws Exception {
    manifest("build x: run\n line = cat ../a > x; sh -c '" + more + "'\n");
    build();
    assertThat(String.join("", notices)).contains(reason);
    assertThat(build()).isEmpty();
    for (String text : List.of("2", "1")) {
      write("../a", text);
      assertThat(build() + read("x")).isEqualTo("x" + text);
    }
  }

  @Test
  void aStepThatIsNotObservedGoesByItsDepfile() throws Exception {
    manifest(
        "rule cc\n command = cat ../a > $out; echo '$out: ../a' > $out.d\n depfile = $out.d\n deps = gcc\n pool = console\nbuild x: cc\n");
    assertThat(build()).isEqualTo("x");
    assertThat(at("x.d")).doesNotExist();
    assertThat(build()).isEmpty();
    write("../a", "2");
    assertThat(build() + read("x")).isEqualTo("x2");
  }

  @Test
  void aStampPassesOnThatItsInputsWereBuilt() throws Exception {
    manifest(
        "build s1: run ../a\n line = touch s1\nbuild s2: run s1\n line = touch s2\nbuild s3: run s2\n line = touch s3\n pool = console\n");
    build();
    write("../a", "2");
    assertThat(build()).isEqualTo("s1 s2* s3");
  }

  @Test
  void aStepWithNoOutputOrAnInputThatNeverExistsAlwaysRuns() throws Exception {
    manifest(
        "build always: phony\nbuild x: run always\n line = echo . >> x\nbuild none: run\n line = echo hello\n");
    build();
    assertThat(build() + printed).isEqualTo("x nonehello\n");
    assertThat(read("x")).isEqualTo(".\n.");
  }

  @Test
  void restatAndOrderOnlyInputsStopARebuild() throws Exception {
    manifest(
        "build x: run ../a\n line = wc -c < ../a > t; cmp -s t x || cp t x\n restat = 1\nbuild y: cat x\nbuild o: cat ../a\nbuild z: cat y || o\n");
    build();
    write("../a", "2");
    assertThat(build()).isEqualTo("x o");
  }

  @Test
  void phoniesDefaultsAndValidationsChooseTheSteps() throws Exception {
    manifest(
        "build x: cat ../a |@ check\nbuild check: cat x\nbuild g: phony x\nbuild y: run | g\n line = : > y\nbuild z: cat ../a\ndefault y\n");
    dryRun = true;
    assertThat(build().split(" ")).containsOnly("x", "check", "y");
    assertThat(at("").toFile().list()).containsOnly("build.ninja");
    dryRun = false;
    build();
    write("../a", "2");
    assertThat(build().split(" ")).containsOnly("x", "check", "y");
    assertThat(build("z")).isEqualTo("z");
  }

  @Test
  void aResponseFileIsWrittenCountsAndIsRemoved() throws Exception {
    String rule =
        "rule r\n command = cp $out.rsp $out\n rspfile = $out.rsp\n rspfile_content = $in $more\nbuild x: r ../a\n";
    manifest(rule);
    build();
    assertThat(at("x.rsp")).doesNotExist();
    assertThat(build()).isEmpty();
    manifest(rule + " more = b\n");
    assertThat(build() + read("x")).isEqualTo("x../a b");
  }

  @Test
  void aPoolLimitsItsStepsAndOthersRunTogether() throws Exception {
    jobs = 4;
    String alone =
        "rule alone\n command = mkdir ../lock && sleep 0.05 && rmdir ../lock && : > $out\n pool = one\n";
    String meet =
        "rule meet\n command = : > $out; timeout 20 sh -c 'until [ -e p ] && [ -e q ]; do sleep 0.01; done'\n";
    manifest(
        "pool one\n depth = 1\n"
            + alone
            + meet
            + "build x: alone\nbuild y: alone\nbuild p: meet\nbuild q: meet\n");
    assertThat(build().split(" ")).containsOnly("x", "y", "p", "q");
  }

  @Test
  void aFailureStopsItsDependantsAndIsNeverKept() throws Exception {
    manifest(
        "build x: run\n line = echo half > x; echo oh; grep -q 2 ../a\nbuild y: cat x\nbuild z: cat ../a\n");
    assertThat(build() + printed).isEqualTo("x!oh\n");
    failures = 9;
    assertThat(build()).isEqualTo("x! z");
    write("../a", "2");
    assertThat(build()).isEqualTo("x z y");
  }

  @Test
  void aDyndepFileOrdersStepsAndAddsOutputs() throws Exception {
    write(
        "../scan",
        "ninja_dyndep_version = 1\nbuild user: dyndep | mod\nbuild maker | mod: dyndep\n");
    manifest(
        """
        build dd: cat ../scan
        build user: run || dd
         line = cp mod user
         dyndep = dd
        build maker: run ../a || dd
         line = cp ../a mod; : > maker
         dyndep = dd
        """);
    assertThat(build("user")).isEqualTo("dd maker user");
    assertThat(build("user")).isEmpty();
    write("../a", "2");
    assertThat(build("user") + read("user")).isEqualTo("maker user2");
    write(
        "../scan",
        "ninja_dyndep_version = 1\nbuild user: dyndep | mod\nbuild maker | mod: dyndep | user\n");
    assertThatThrownBy(() -> build("user")).hasMessageContaining("form a cycle");
  }

  @Test
  void aStepWaitsForWhatItWasSeenToReadUnlessThatClosesACycle() throws Exception {
    manifest("build user: run\n line = cat made > user\nbuild made: cat ../a\n");
    build("made");
    build("user");
    write("../a", "2");
    assertThat(build() + read("user")).isEqualTo("made user2");
    manifest("build user: cat ../a\nbuild made: cat user\n");
    assertThat(build()).isEqualTo("user made");
  }

  @Test
  void theManifestIsRegeneratedAndReadAgain() throws Exception {
    String regenerate =
        RULES
            + "rule gen\n command = cp $in $out\n generator = 1\nbuild build.ninja: gen ../template\n";
    write("../template", regenerate + "build x: cat ../a\n");
    write("build.ninja", read("../template") + "\n");
    assertThat(build()).isEqualTo("x");
    write("../template", regenerate + "build y: cat ../a\n");
    assertThat(build("y")).isEqualTo("build.ninja y");
    assertThat(build("y")).isEmpty();
    NinjaTools tools = new NinjaBuild(at(""), "build.ninja").tools();
    assertThat(tools.deadFiles()).containsExactly("x");
  }

  @Test
  void theEnvironmentCountsButForTheSessionsVariables() throws Exception {
    manifest("build x: run\n line = printenv WORD > x\n");
    environment.put("WORD", "a secret");
    build();
    environment.put("OLDPWD", "/elsewhere");
    assertThat(build()).isEmpty();
    environment.put("WORD", "other");
    assertThat(build() + read("x")).isEqualTo("xother");
    assertThat(String.join("", notices)).contains("in WORD,");
    environment.put("WORD", "a secret");
    assertThat(build()).isEqualTo("x*");
    assertThat(Files.readString(at(".thunk_log"), ISO_8859_1)).doesNotContain("secret");
  }

  @Test
  void aMissingSourceOrACycleIsRefusedBeforeAnythingRuns() throws Exception {
    manifest("build x: cat ../a\nbuild y: cat x absent\nbuild p: cat x q\nbuild q: cat p\n");
    assertThatThrownBy(() -> build("y"))
        .hasMessage("build.ninja:6: 'y' needs 'absent', which does not exist and has no rule");
    assertThatThrownBy(() -> build("p")).hasMessageEndingWith("p -> q -> p");
    assertThat(at("x")).doesNotExist();
  }

  @Test
  void aLogThatIsCutOrDamagedAnywhereHidesNoChange() throws Exception {
    manifest("build x: run\n line = read -r v < ../a; echo $$v > x\n");
    build();
    byte[] log = Files.readAllBytes(at(".thunk_log"));
    write("../a", "2");
    dryRun = true;
    for (int at = 0; at < log.length; at += 7) {
      byte[] damaged = at % 2 == 0 ? Arrays.copyOf(log, at) : log.clone();
      if (at % 2 == 1) {
        damaged[at] ^= 0x55;
      }
      Files.write(at(".thunk_log"), damaged);
      assertThat(build()).isEqualTo("x");
    }
    dryRun = false;
    assertThat(build() + build() + read("x")).isEqualTo("x2");
  }

  @Test
  void theLogStaysSmall() throws Exception {
    BuildLog log = new BuildLog(at(""));
    for (int i = 0; i < 200; i++) {
      List<BuildLog.Read> reads = List.of(new BuildLog.Read("read a", "" + i));
      log.put(
          "x",
          new BuildLog.Entry(
              BuildLog.State.BUILT, i, 0, 0, reads, List.of("x"), List.of(), List.of()),
          Map.of());
    }
    log.compact();
    assertThat(Files.size(at(".thunk_log"))).isLessThan(100);
    assertThat(new BuildLog(at("")).steps.values())
        .singleElement()
        .matches(entry -> entry.reads().get(0).answer.equals("199"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"[ ! -e s ] || rm s; touch s", "echo done > s"})
  void aStampWithRestatStillStartsAStepThatIsNotObserved(String stamp) throws Exception {
    manifest(
        "build s: run ../a\n restat = 1\n line = cp ../a side; "
            + stamp
            + "\nbuild x: run s\n line = cp side x\n pool = console\n");
    build();
    write("../a", "2");
    assertThat(build() + read("x")).isEqualTo("s x2");
  }

  @Test
  void aCopyOfTheFolderGoesByItsOwnFiles() throws Exception {
    manifest("build x: run\n line = cat h > x\n");
    write("h", "1");
    build();
    Files.createDirectory(temp.resolve("copy"));
    for (String name : List.of("build.ninja", ".thunk_log", "x")) {
      Files.copy(at(name), temp.resolve("copy").resolve(name));
    }
    folder = "copy";
    write("h", "2");
    assertThat(build() + read("x")).isEqualTo("x2");
  }

  @Test
  void aGeneratorThatWritesAndThenFailsRunsAgainUnlessItWasRunByHand() throws Exception {
    manifest("build x: run ../a\n line = echo half > x; false\n generator = 1\n");
    Files.setLastModifiedTime(at("../a"), FileTime.fromMillis(0));
    assertThat(build() + build()).isEqualTo("x!x!");
    write("x", "by hand");
    assertThat(build()).isEmpty();
  }

  @Test
  void theOnlyCopyOfAFileThatAStepHasMovedIsKept() throws Exception {
    manifest("build x: run ../a\n line = [ ! -e new ] || mv new data; cat data > x\n");
    write("new", "mine");
    build();
    write("../a", "2");
    assertThat(build() + read("data")).isEqualTo("xmine");
  }

  @Test
  void theRemovalOfAFolderIsReplayedOnlyWhileThatIsEmpty() throws Exception {
    manifest("build x: run\n line = rmdir d; echo $$? > x\n");
    Files.createDirectory(at("d"));
    build();
    Files.delete(at("x"));
    write("d/mine", "");
    assertThat(build() + read("x")).isEqualTo("x1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", " pool = console\n"})
  void anInterruptedStepLosesWhatItHasBegunToWrite(String pool) throws Exception {
    manifest("build x y: run\n line = echo half > x; : > begun; exec sleep 600\n" + pool);
    write("y", "old");
    FutureTask<String> result = new FutureTask<>(this::build);
    Thread thread = new Thread(result);
    thread.start();
    while (!Files.exists(at("begun")) && !result.isDone()) {
      Thread.sleep(5);
    }
    thread.interrupt();
    assertThatThrownBy(result::get)
        .isInstanceOf(ExecutionException.class)
        .hasCauseInstanceOf(InterruptedException.class);
    assertThat(at("x")).doesNotExist();
    assertThat(read("y")).isEqualTo("old");
  }

  @Test
  void aBuildWaitsForAnotherInItsFolderUnlessAStepOfThatHasStartedIt() throws Exception {
    manifest("build x: run\n line = printenv THUNK_BUILDS > x\n");
    FutureTask<String> second = new FutureTask<>(this::build);
    try (BuildLock first = new BuildLock(at("").toRealPath(), Map.copyOf(environment))) {
      first.acquire(caller, line -> {});
      environment.putAll(first.environment);
      assertThat(build()).isEqualTo("x");
      assertThat(read("x").lines()).hasSize(2).containsOnly(at("").toRealPath().toString());
      environment.remove("THUNK_BUILDS");
      new Thread(second).start();
      assertThat(firstNotice.get(1, TimeUnit.MINUTES)).startsWith("waiting for another build");
      assertThat(second).isNotDone();
    }
    assertThat(second.get()).isEqualTo("x");
  }

  @Test
  void anOutputAmongTheSourcesOutlivesAFailure() throws Exception {
    manifest("build ../kept: run ../a\n line = grep -q 1 ../a && echo made > ../kept\n");
    build();
    write("../a", "2");
    assertThat(build() + read("../kept")).isEqualTo("../kept!made");
  }

  @Test
  void aBuildDoesNotWaitForItsAncestorThoughItHasLostTheVariables() throws Exception {
    manifest("build x: cat ../a\n");
    Process child = new ProcessBuilder("cat").start();
    try (BuildLock first = new BuildLock(at("").toRealPath(), Map.of())) {
      first.acquire(caller, line -> {});
      caller = child.pid();
      assertThat(build()).isEqualTo("x");
      assertThat(firstNotice).isNotDone();
    } finally {
      child.destroy();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "[ ../a -nt ../old ] && echo new || echo old",
        "date -r ../a",
        "ls -l ../a",
        "find .. -maxdepth 1 -name a -mtime -9",
        "diff -u ../old ../a || :",
        "date -r ../d",
        "[ ../d -nt ../old ] && echo new || echo old",
        "cd ../d && [ . -nt ../old ] && echo new || echo old",
        "touch -r ../a own && date -r own",
        "gzip < ../a | od -x",
        "perl -e 'print((stat STDIN)[9])' < ../a",
        "perl -e 'print((stat q(../d))[9])'",
        "cc -E -P -x c ../stamp"
      })
  void aTimeThatAStepHasAskedForCounts(String script) throws Exception {
    write("../script", script);
    write("../old", "");
    write("../d/f", "");
    write("../stamp", "__TIMESTAMP__");
    Files.setLastModifiedTime(at("../old"), FileTime.fromMillis(1_000_000));
    manifest("build x: run\n line = sh ../script > x\n");
    build();
    String first = read("x");
    assertThat(build()).isEmpty();
    for (String path : List.of("../a", "../d", "../stamp")) {
      Files.setLastModifiedTime(at(path), FileTime.fromMillis(1000));
    }
    assertThat(build()).isEqualTo("x");
    assertThat(read("x")).isNotEqualTo(first);
  }

  /** A shell asks for its working folder when it starts, and bash for each folder on a cd's way. */
  @ParameterizedTest
  @ValueSource(strings = {"sh ../script", "bash -c 'cd $$PWD && . ../script'"})
  void aScriptThatComparesTimesDoesNotDependOnItsWorkingFolder(String line) throws Exception {
    write("../script", "[ ../a -nt ../script ] || echo old");
    write("sub/other", "");
    manifest("build sub/x: run\n line = " + line + " > sub/x\n");
    build();
    write("late", "");
    write("../late", "");
    assertThat(build()).isEmpty();
  }

  /** Nobody may write a program that is running, not even root. */
  @Test
  void aFileThatAStepFailsToWriteIsNotItsOwn() throws Exception {
    Files.copy(Path.of("/bin/sh"), at("sh"));
    manifest("build x: run ../a\n line = (echo > sh) 2>/dev/null; wc -c < sh > x\n");
    Process running = new ProcessBuilder(at("sh").toString()).start();
    try {
      build();
      assertThat(String.join("", notices)).contains("fails to replace");
      write("../a", "2");
      assertThat(build() + read("x")).isEqualTo("x" + Files.size(Path.of("/bin/sh")));
    } finally {
      running.destroy();
    }
    write("other", "123");
    Files.move(at("other"), at("sh"), StandardCopyOption.REPLACE_EXISTING);
    assertThat(build()).isEqualTo("x");
  }

  @Test
  void aStampThatIsCopiedStartsAStepThatIsNotObservedAlsoWhenItIsReplayed() throws Exception {
    write("../stamp", "done");
    manifest(
        """
        build s: run ../a
         restat = 1
         line = cp ../a side; cp ../stamp s
        build t: cat s
        build x: run t
         line = cp side x
         pool = console
        """);
    build();
    write("../a", "2");
    assertThat(build() + read("x")).isEqualTo("s t* x2");
    write("../a", "1");
    assertThat(build() + read("x")).isEqualTo("s* t* x1");
  }

  @Test
  void aFileThatAppearsInAListedFolderWhileAStepRunsIsNotTakenAsSeen() throws Exception {
    manifest(
        "build x: run\n line = ls > x; echo listed >> x; until grep -q go ../a; do sleep 0.01; done\n");
    FutureTask<String> first = new FutureTask<>(this::build);
    new Thread(first).start();
    while (!first.isDone() && !(Files.exists(at("x")) && read("x").endsWith("listed"))) {
      Thread.sleep(5);
    }
    write("late", "");
    write("../a", "go");
    assertThat(first.get()).isEqualTo("x");
    assertThat(build()).isEqualTo("x");
    assertThat(read("x")).contains("late");
    assertThat(build()).isEmpty();
    Files.delete(at("x"));
    assertThat(build()).isEqualTo("x*");
  }

  @Test
  void aStepThatCannotStartFailsAlone() throws Exception {
    write("file", "");
    manifest("build file/x: cat ../a\nbuild y: cat ../a\n deps = none\nbuild z: cat ../a\n");
    failures = 9;
    assertThat(build()).isEqualTo("file/x! y! z");
    assertThat(printed.toString()).contains("b/file", "deps must be");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "printenv AWS_SECRET_ACCESS_KEY; : > x",
        "printenv DEPLOY_TOKEN | base64 > x",
        "printenv MIRROR > x",
        "printenv PLAIN > side; : > x",
        "cat /$$(printenv DEPLOY_TOKEN) 2>/dev/null; : > x",
        "echo $$AWS_SECRET_ACCESS_KEY | wc -c > x",
        ": hush-hush-2 > x"
      })
  void whatHoldsASecretIsNotStored(String line) throws Exception {
    environment.putAll(
        Map.of(
            "AWS_SECRET_ACCESS_KEY", "hush-hush-1",
            "DEPLOY_TOKEN", "hush-hush-2",
            "MIRROR", "https://me:hush-hush-3@mirror.invalid/",
            "PLAIN", "hush-hush-4",
            "THUNK_SECRET_ENV", "PL*"));
    manifest("build x: run\n line = " + line + "\n");
    assertThat(build()).isEqualTo("x");
    assertThat(String.join("", notices)).contains("secret").doesNotContain("hush");
    Files.delete(at("x"));
    assertThat(build()).isEqualTo("x");
    assertThatStoreHasNoSecret();
    assertThat(Files.readString(at(".thunk_log"), ISO_8859_1)).doesNotContain("hush");
  }

  private void assertThatStoreHasNoSecret() throws IOException {
    close();
    engine = null;
    try (Stream<Path> files = Files.walk(temp.resolve("store"))) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        assertThat(Files.readString(file, ISO_8859_1).contains("hush")).as("%s", file).isFalse();
      }
    }
  }

  @Test
  void aSecretInTheNameOfAFileIsNotRecorded() throws Exception {
    environment.put("DEPLOY_TOKEN", "hush-hush-2");
    Files.createSymbolicLink(at("link"), Path.of("hush-hush-2.x"));
    manifest(
        """
        build hush-hush-2.x: cat ../a
        build y: run hush-hush-2.x
          line = : > y
        build z: run || hush-hush-2.x y
          line = readlink link | wc -c > z
        build w: run || hush-hush-2.x z
          line = : > w
        """);
    assertThat(build()).isEqualTo("hush-hush-2.x y z w");
    assertThat(notices).filteredOn(line -> line.contains("secret")).hasSize(3);
    assertThatStoreHasNoSecret();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "sh ../script",
        "sh ../long.sh",
        "printenv DESTDIR",
        "perl -e 'print $$ENV{ \"DESTDIR\" }'",
        "env printenv DESTDIR"
      })
  void aVariableOfTheSessionThatAStepUsesIsNotReplayedStale(String line) throws Exception {
    write("../script", "echo ${DESTDIR}");
    write("../long.sh", "#".repeat(300_000) + "\necho $DESTDIR");
    manifest("build x: run\n line = " + line + " > x\n");
    for (String value : List.of("one", "two")) {
      environment.put("DESTDIR", value);
      assertThat(build() + read("x")).isEqualTo("x" + value);
      Files.delete(at("x"));
    }
  }

  @Test
  void aStepThatCompilesIsSearchedForVariablesInAllButItsSources() throws Exception {
    Tools.require("cc");
    write("../gen.awk", "BEGIN { print ENVIRON[\"DESTDIR\"] }");
    write("../a.c", "/* getenv(\"DESTDIR\") */ int a;");
    manifest(
        """
        build x: run
         line = awk -f ../gen.awk > x && cc -c ../a.c -o x.o
        build a.o: run
         line = cc -c ../a.c
        """);
    environment.put("DESTDIR", "one");
    build();
    Files.delete(at("x"));
    Files.delete(at("a.o"));
    environment.put("DESTDIR", "two");

    assertThat(build()).contains("a.o*");
    assertThat(read("x")).isEqualTo("two");
  }

  @Test
  void theCredentialsOfACacheAreInNoKey() throws Exception {
    manifest("build x: cat ../a\n");
    build();
    environment.putAll(Map.of("AWS_ACCESS_KEY_ID", "another-id", "AWS_SESSION_TOKEN", "this-hour"));
    assertThat(build()).isEmpty();
    Files.delete(at("x"));
    assertThat(build()).isEqualTo("x*");
  }

  @Test
  void aStepSeesWhatAnEarlierOneHasWrittenOutsideTheBuildFolder() throws Exception {
    manifest(
        """
        build early: run
         line = cat ../made > early
        build ../made: cat ../a || early
        build late: run || ../made
         line = cat ../made > late
        """);
    write("../made", "0");
    for (String text : List.of("1", "2", "1")) {
      write("../a", text);
      build();
      assertThat(read("late")).isEqualTo(text);
    }
  }
}
