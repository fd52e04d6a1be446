package dev.thunkgraph.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.graph.Asking;
import dev.thunkgraph.graph.Content;
import dev.thunkgraph.graph.Context;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator1;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import dev.thunkgraph.strategies.Engine;
import dev.thunkgraph.strategies.Stats;
import dev.thunkgraph.testing.Exit;
import dev.thunkgraph.testing.Jvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WhyTest extends InspectedStoreTest {
  private static final String PIPELINE =
      """
      thunks:
        parts: {foreach: in/*, run: [head, -n1, "${item}"], stdout: "parts/${name}"}
        joined: {run: cat parts/*, needs: parts, stdout: joined, env: {MODE: plain}}
        sorted: {run: [sort, joined], needs: joined, stdout: sorted}
      """;

  private static final String PROGRAM =
      """
      import dev.thunkgraph.graph.*;
      import dev.thunkgraph.strategies.Engine;

      public class Shapes {
        record Square(int side) {
          int area() { return side * side; }
        }

        static int twice(int n) { return 2 * n; }

        static final Operator1<Integer, Square> MAKE = Operator.of("make", (Integer n) -> new Square(twice(n)));
        static final Operator1<Square, String> SHOW = Operator.of("show", (Square s) -> "" + s);

        public static void main(String[] arguments) {
          try (Engine engine = Engine.open(java.nio.file.Path.of(arguments[0]))) {
            engine.force(SHOW.apply(MAKE.call(3)));
          }
        }
      }
      """;

  /** The length of a file, with that of each file that a line of it names after a "#". */
  private static final Asking<String, Integer> SIZE =
      Operator.asking("size", WhyTest::size).version("1");

  private static final Asking<String, Integer> TOTAL =
      Operator.asking("total", WhyTest::total).version("1");

  private static int size(Context context, String path) {
    int size = 0;
    for (String line : context.readText(path).orElse("").lines().toList()) {
      size += line.startsWith("#") ? context.get(SIZE, line.substring(1)) : line.strip().length();
    }
    return size;
  }

  private static int total(Context context, String path) {
    List<String> paths =
        context.list(path).orElseThrow().stream().map(name -> path + "/" + name).toList();
    return context.getAll(SIZE, paths).stream().mapToInt(Integer::intValue).sum();
  }

  private void runPipeline() throws IOException {
    write("in/a", "a\n");
    write("in/b", "b\n");
    graph(PIPELINE);
    run().output();
  }

  @Test
  void thePathLeadsFromWhatRanToTheFile() throws Exception {
    runPipeline();
    write("in/b", "c\n");
    run().output();

    assertThat(text("why", "sorted"))
        .isEqualTo(
            """
            sorted ran in run 2. Since run 1:

            sorted
              needs joined
                needs parts
                  needs parts[in/b]
                    file in/b changed: blob # -> blob #""");
    assertThat(json("why").get("ran")).isEqualTo(3L);
    assertThat(json("why").each("causes", "changes.list.0.path")).containsExactly("in/b");
    assertThat(text("why", "parts[in/a]"))
        .contains(
            "did not run in run 2: it is cached",
            "made by " + json("show", "1:parts[in/a]").get("id"));
  }

  @Test
  void aChangeThatWasCutOffIsNoCause() throws Exception {
    runPipeline();
    write("in/a", "a\nsecond line\n");
    write("in/b", "c\n");
    run().output();

    assertThat(text("why", "sorted")).contains("in/b").doesNotContain("in/a");
    assertThat(text("why")).contains("file in/b changed", "file in/a changed");
    assertThat(text("diff")).contains("~ parts[in/a]: the same result\n    file in/a changed");
  }

  @Test
  void variablesArgumentsAndNewFilesAreNamed() throws Exception {
    runPipeline();
    graph(PIPELINE.replace("plain", "loud").replace("[sort,", "[sort, -r,"));
    run().output();
    assertThat(text("why", "joined")).endsWith("variable MODE changed: \"plain\" -> \"loud\"");
    assertThat(text("why", "sorted")).endsWith("argv[1] was added: \"-r\"");

    write("in/0", "0\n");
    run().output();
    assertThat(text("why", "joined"))
        .contains("was added: parts[in/0]")
        .doesNotContain("in/a", "in/b");
    assertThat(text("why", "parts[in/0]")).contains("is new");
    assertThat(text("diff", 2, 3))
        .contains("+ parts[in/0]", "output sorted changed", "1 added, 0 removed, 2 the same");
    assertThat(text("diff", 3, 2)).contains("- parts[in/0]");
  }

  @Test
  void theBaselineIsTheLatestRunThatHadTheThunk() throws Exception {
    write("a", "1");
    write("b", "1");
    graph("thunks: {x: {run: cat a, inputs: a}, y: {run: cat b, inputs: b}}");
    run().output();
    write("a", "2");
    run("x").output();
    force(FIB.call(3L));
    write("a", "3");
    write("b", "2");
    run().output();

    assertThat(json("why").each("causes", "since")).containsExactly(2L, 1L);
    assertThat(text("why")).contains("Since run 2:", "y, since run 1\n  file b changed");
    assertThat(json("why", "x", "--since", 1).get("since")).isEqualTo(1L);
    assertThat(json("why", "2:x").get("run")).isEqualTo(2L);
  }

  @Test
  void theBaselineMayHaveBeenOneHit() throws Exception {
    runPipeline();
    run().output();
    assertThat(text("why")).isEqualTo("nothing ran in run 2");
    assertThat(text("diff", 1, 2)).isEqualTo("no difference");
    write("in/a", "z\n");
    run().output();

    assertThat(text("why", "sorted")).contains("Since run 2", "file in/a changed");
  }

  @Test
  void anEditedMethodIsNamedWithoutTheClassesOfTheProgram() throws Exception {
    Path classes = folder.resolve("classes");
    for (String source : List.of(PROGRAM, PROGRAM.replace("2 * n", "3 * n"))) {
      Jvm.compile(classes, Map.of("Shapes.java", source));
      Exit.of(Jvm.java(List.of(classes), "-XX:TieredStopAtLevel=1", "Shapes", store().toString()))
          .output();
    }

    assertThat(text("why", "show"))
        .endsWith("show(_)\n  needs make(3)\n    operator make: method Shapes.twice(int) changed");
    assertThat(text("diff", "1:make", "2:make")).contains("result, Square.side changed: 6 -> 9");
  }

  @Test
  void oneEditThatReachesManyThunksIsOneCause() {
    for (String version : List.of("1", "2")) {
      Operator1<String, String> echo = ECHO.version(version);
      force(Thunk.all(IntStream.range(0, 5000).mapToObj(i -> echo.call("" + i)).toList()));
    }

    assertThat(text("why"))
        .endsWith("echo(\"0\")\n  operator echo: version changed\n  and the same in 4999 more");
  }

  @Test
  void aLongPathIsCutInTheMiddle() throws Exception {
    for (long seed = 1; seed <= 2; seed++) {
      Thunk<Long> chain = Thunk.value(seed);
      for (long i = 0; i < 20_000; i++) {
        chain = ADD.apply(chain, Thunk.value(i));
      }
      force(chain.named("top"));
    }

    assertThat(text("why", "top"))
        .contains("... 19990 more")
        .endsWith("argument 1 changed: 1 -> 2");
  }

  @Test
  void aBlobThatCameOutOfATreeIsNamedAsItsFile() throws Exception {
    Operator1<Blob, Long> length = Operator.of("length", Blob::size).version("1");
    Operator1<Tree, List<Long>> lengths =
        Operator.<Tree, List<Long>>expanding(
                "lengths",
                tree ->
                    Thunk.all(
                        Content.current().list(tree).values().stream()
                            .map(entry -> length.call(((TreeEntry.File) entry).blob()))
                            .toList()))
            .version("1");
    write("in/a", "a");
    write("in/b", "b");
    force(lengths.call(snapshot("in")));
    write("in/b", "bb");
    force(lengths.call(snapshot("in")));

    assertThat(text("why", "length")).endsWith("file b changed: blob # -> blob #");
  }

  @Test
  void aProgramThatForcesAgainIsComparedWithItsOwnEarlierRoot() {
    force(ADD.apply(FIB.call(5L), ADD.call(1L, 2L)), ADD.apply(FIB.call(5L), ADD.call(1L, 30L)));

    assertThat(text("why"))
        .contains("Since the root before")
        .endsWith("argument 2 changed: 2 -> 30");
  }

  @Test
  void theSameThunkThatRunsAgainSaysWhyNoResultServed() throws Exception {
    force(THROW.call("again"));
    force(THROW.call("again"));
    assertThat(json("why").each("causes", "reason")).containsExactly("no_result_before");

    force(ECHO.call("checked"));
    try (Engine engine = engine().check(true).build()) {
      engine.force(ECHO.call("checked"));
    }
    assertThat(json("why").each("causes", "reason")).containsExactly("result_not_used");

    Thunk<Long> now = Operator.of("now", (Long n) -> n + System.nanoTime()).call(0L);
    force(now);
    force(now);
    assertThat(json("why").each("causes", "reason")).containsExactly("uncached");
  }

  @Test
  void whatIsForgottenByItsTextOrItsOperatorRunsAgain() throws Exception {
    Thunk<Long> sum = ADD.apply(ADD.call(1L, 2L), ADD.call(3L, 4L));
    force(sum);
    text("pin", "add(1, 2)");
    text("forget", "add(1, 2)");
    assertThat(inspect("verify").code()).isZero();
    assertThat(force(sum).executed()).isEqualTo(1);
    assertThat(text("why", "add(1, 2)")).contains("forgotten");
    text("forget", "add");
    assertThat(force(sum).executed()).isEqualTo(3);
  }

  @Test
  void aBundleDoesNotBringBackWhatIsForgotten() {
    Thunk<Long> sum = ADD.apply(ADD.call(1L, 2L), ADD.call(3L, 4L));
    force(sum);
    text("export", "--all", folder.resolve("bundle"));
    text("forget", "add(1, 2)");
    text("import", folder.resolve("bundle"), "--trust");
    assertThat(force(sum).executed()).isEqualTo(1);
    assertThat(force(sum).executed()).isZero();
  }

  @Test
  void anExportLeavesOutWhatMayStandForAForgottenResult() {
    Thunk<Long> sum = ADD.apply(ADD.call(1L, 2L), ADD.call(3L, 4L));
    force(sum);
    text("gc", "--keep-runs", "0");
    try (Engine engine = engine().build()) {
      engine.forget(ADD.call(1L, 2L));
    }
    assertThat(text("export", "--all", folder.resolve("bundle"))).startsWith("wrote 0 reductions");
  }

  private void writeSources() throws IOException {
    write("src/c/a", "aa\n#h/x\n");
    write("src/c/b", "b\n#h/y\n#h/absent\n");
    write("src/h/x", "xx");
    write("src/h/y", "yy");
    force(TOTAL.call(snapshot("src"), "c"));
  }

  private Stats change(String path, String text) throws IOException {
    write("src/" + path, text);
    return force(TOTAL.call(snapshot("src"), "c"));
  }

  @Test
  void anAskingOperatorIsExplainedByItsAnswersAndNotByItsTree() throws Exception {
    writeSources();
    write("src/unread", "");
    Stats stats = change("h/x", "xxx");

    assertThat(text("why"))
        .isEqualTo(
            """
            3 computations ran in run 2. Since run 1:

            total("c")
              needs size("c/a")
                needs size("h/x")
                  file h/x changed: blob # -> blob #""");
    assertThat(text("diff"))
        .endsWith("3 changed, 0 added, 0 removed, 3 the same")
        .doesNotContain("unread");
    assertThat(json("stats").each("operators", "executed"))
        .containsExactlyInAnyOrder(1L, stats.executed() - 1);
    assertThat(text("show", "size(\"c/b\")"))
        .startsWith("size(\"c/b\"): cached")
        .contains("asked      for size(\"h/absent\"): cached, 0", "read       file c/b: blob #");
  }

  @Test
  void absenceAndListingsAreAnswersToo() throws Exception {
    writeSources();
    change("h/absent", "here");
    assertThat(text("why", "total"))
        .endsWith("needs size(\"h/absent\")\n      file h/absent was added: blob #");

    change("c/new", "n");
    assertThat(text("why", "total")).endsWith("total(\"c\")\n  file c/new was added");
  }

  @Test
  void questionsThatATraceSparedComeFromTheRunThatAskedThem() throws Exception {
    write("src/p/a", "#p/b");
    write("src/p/b", "b");
    for (String unread : List.of("one", "two")) {
      write("src/unread", unread);
      force(SIZE.call(snapshot("src"), "p/a"));
    }
    assertThat(json("show", "2:1").each("history", "rewrite")).doesNotContain("asked");
    assertThat(text("graph")).isEqualTo("size(\"p/a\")  cached\n  size(\"p/b\")  cached");

    write("src/p/b", "bb");
    force(SIZE.call(snapshot("src"), "p/a"));
    assertThat(text("why")).contains("Since run 2", "file p/b changed").doesNotContain("unread");
  }

  @Test
  void twoTreesDifferByTheirFiles() throws Exception {
    write("t/same", "");
    write("t/deep/edited", "1");
    Path gone = write("t/gone", "");
    Tree before = snapshot("t");
    Files.delete(gone);
    write("t/deep/edited", "22");
    write("t/new/file", "");
    Tree after = snapshot("t");

    assertThat(text("diff", before.hash(), after.hash()))
        .isEqualTo(
            "file deep/edited changed: blob # -> blob #\nfile gone was removed: blob #\nfile new/file was added: blob #");
    assertThat(text("diff", after.hash(), after.hash())).isEqualTo("no difference");
    force(FIB.call(1L));
    assertThat(refusal("diff", 1, after.hash())).contains("only with another run");
    assertThat(refusal("diff")).contains("has 1 run");
  }

  @Test
  void whatRestsOnCollectedRecordsIsShownInPartAndSaysSo() throws Exception {
    runPipeline();
    String made = (String) json("show", "sorted").get("hash");
    run().output();
    inspect("gc", "--keep-runs", 1).output();

    assertThat(json("log").each("runs", "run")).containsExactly(2L);
    assertThat(refusal("graph", 1))
        .contains("there is no run 1", "the oldest that the store keeps is 2");
    assertThat(inspect("graph").err()).contains("its record is gone");
    assertThat(text("show", made))
        .contains("whose run is not on record")
        .doesNotContain("CommandResult(");
    assertThat(text("trace")).isEqualTo("nothing ran in run 2");

    write("in/a", "z\n");
    run().output();
    Exit why = inspect("why");
    assertThat(why.output()).contains("file in/a changed").doesNotContain("is new");
    assertThat(why.err()).contains("on no record");
  }

  @Test
  void theSystemFileHeaderOrAbsentPathThatChangedIsNamed(@TempDir Path temp) throws Exception {
    Path system = Files.createDirectory(temp.resolve("system")).toRealPath();
    Path sources = Files.createDirectory(temp.resolve("sources"));
    Files.writeString(system.resolve("stdio.h"), "1");
    Files.writeString(sources.resolve("read.h"), "1");
    String graph =
        "thunks: {t: {run: 'cat read.h S/stdio.h; ls S/new.h || :', inputs: [.], tools: [S]}}";
    Files.writeString(sources.resolve("thunks.yaml"), graph.replace("S", system.toString()));
    Object[] run = {"run", sources, "--store", temp + "/s", "--out", temp + "/o"};
    Cli.thunk(run).output();
    for (List<Object> edit :
        List.of(
            List.<Object>of(system.resolve("stdio.h"), system + "/stdio.h changed"),
            List.<Object>of(
                system.resolve("new.h"), system + "/new.h was absent, and is there now"),
            List.<Object>of(sources.resolve("read.h"), "file read.h changed"))) {
      Files.writeString((Path) edit.get(0), "2");
      Files.writeString(sources.resolve("unread.h"), edit.toString());
      Cli.thunk(run).output();
      assertThat(Cli.thunk("why", "t", "--store", temp + "/s").output())
          .contains((String) edit.get(1))
          .doesNotContain("unread.h");
    }
  }
}
