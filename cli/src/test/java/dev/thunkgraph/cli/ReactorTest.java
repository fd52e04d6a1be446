package dev.thunkgraph.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.reactors.snapshot.NamedCheckpoints;
import dev.thunkgraph.strategies.Engine;
import dev.thunkgraph.testing.Exit;
import dev.thunkgraph.testing.Jvm;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code thunk reactor}, the inspection of its runs, and the examples. */
class ReactorTest {
  private static final Path EXAMPLES =
      Path.of(System.getProperty("thunkgraph.root"), "examples", "reactors");
  private static final Path SIEVE = EXAMPLES.resolve("json/sieve.json");

  @TempDir static Path built;
  @TempDir Path folder;

  @BeforeAll
  static void compile() throws IOException {
    Map<String, String> sources = new HashMap<>();
    for (String name : List.of("Sieve", "ModalTree", "Controller", "json/Primes")) {
      sources.put(name + ".java", Files.readString(EXAMPLES.resolve(name + ".java")));
    }
    sources.put(
        "Faults.java",
        """
        import dev.thunkgraph.reactors.*;
        class Faults {
          static void divide(Context r) { System.out.println(6 / (3 - r.elapsed().toMillis())); }
          static void announce(Context r) { System.out.println(r.elapsed().toMillis()); }
        }
        """);
    sources.put(
        "Manual.java",
        """
        import dev.thunkgraph.graph.Thunk;
        import dev.thunkgraph.hashing.Tree;
        import dev.thunkgraph.reactors.*;
        import dev.thunkgraph.strategies.Engine;
        import java.time.Duration;
        import java.util.List;
        class Manual { public static void main(String[] arguments) { BODY } }
        """
            .replace("BODY", blocksOfTheManual("java")));
    Jvm.compile(classes(), sources);
  }

  private static String blocksOfTheManual(String language) throws IOException {
    return Pattern.compile("```" + language + "\n(.*?)```", Pattern.DOTALL)
        .matcher(Files.readString(EXAMPLES.resolve("../../docs/reactors.md")))
        .results()
        .map(block -> block.group(1))
        .collect(Collectors.joining());
  }

  private static Path classes() {
    return built.resolve("classes");
  }

  private Exit thunk(String words, Object... more) {
    List<Object> arguments = new ArrayList<>(List.of(words.split(" ", -1)));
    arguments.addAll(List.of(more));
    arguments.addAll(List.of("--store", folder.resolve("store")));
    if (words.matches("reactor (run|check).*")) {
      arguments.addAll(List.of("--class-path", classes()));
    }
    return Cli.thunk(arguments.toArray());
  }

  private Path ticking(String body) throws IOException {
    return Files.writeString(
        folder.resolve("ticks.json"),
        """
        {"main": "Main", "reactors": {"Main": {"children": {"clock": "Clock"}},
          "Clock": {"timers": {"t": {"period": "1 ms"}},
                    "reactions": [{"triggers": "t", "body": "Faults#BODY"}]}}}
        """
            .replace("BODY", body));
  }

  private static String checkpointOf(Exit exit) {
    Matcher hash = Pattern.compile("; checkpoint (\\w+)").matcher(exit.err());
    assertThat(hash.find()).as(exit.err()).isTrue();
    return hash.group(1);
  }

  @Test
  void checkPrintsInterfacesAndFailsOnACycle() throws IOException {
    Path ring =
        Files.writeString(
            folder.resolve("ring.json"),
            Files.readString(SIEVE)
                .replace(
                    "\"effects\": \"stage.in\"",
                    "\"sources\": \"stage.prime\", \"effects\": \"stage.in\""));

    assertThat(thunk("reactor check", SIEVE).output())
        .contains("Stage.prime depends on in")
        .endsWith("ok: 3 classes, 3 instances at the start");
    Exit refused = thunk("reactor check --json", ring);
    assertThat(refused.code()).isEqualTo(1);
    assertThat(refused.err())
        .contains("ring.json:5:14: Sieve: a causality cycle: stage.in -> stage.prime -> stage.in");
    assertThat(refused.out()).contains("\"ports\":[\"stage.in\",\"stage.prime\"]");
    assertThat(thunk("reactor run", ring).code()).isEqualTo(2);
  }

  @Test
  void aPausedRunIsResumedOrForkedAndInspected() {
    Exit first = thunk("reactor run --fast --until 300ms", SIEVE);
    assertThat(first.output().lines())
        .containsExactly("(0 s, 0) prime = 2", "(100 ms, 0) prime = 3", "(300 ms, 0) prime = 5");
    Exit resumed = thunk("reactor run --fast --timeout 600ms --resume", SIEVE);
    assertThat(resumed.output()).isEqualTo("(500 ms, 0) prime = 7");

    String mutation = "mutation at (100 ms, 0): create Stage stage, connect in -> stage.in";
    assertThat(thunk("show 1:main.stage.rest").output())
        .contains(mutation.replace("mutation ", "mutated    "));
    assertThat(thunk("show 2:main").output())
        .contains("state: {\"number\"")
        .doesNotContain("Origin(");
    assertThat(thunk("graph 1").output()).contains("* " + mutation);
    assertThat(thunk("graph 1 --format html").output()).contains("\"(100 ms, 0)\"", ": create ");
    assertThat(thunk("diff").output())
        .contains("state[\"number\"] changed: 6 -> 9", "was added: mutation at (500 ms, 0)")
        .doesNotContain("~ main.stage (");
    assertThat(thunk("diff", checkpointOf(first), checkpointOf(resumed)).output())
        .contains("state.value[\"number\"] changed: 6 -> 9");

    Exit forked = thunk("reactor run --fast --timeout 600ms --from", checkpointOf(first), SIEVE);
    assertThat(checkpointOf(forked)).isEqualTo(checkpointOf(resumed));
    assertThat(thunk("reactor run --fast --timeout 0 --resume", SIEVE).output())
        .as("a finished run starts again")
        .isEqualTo("(0 s, 0) prime = 2");
  }

  @Test
  void aForkTakesAnotherArgumentButNoTimeThatCannotBeHonoured() {
    String paused = checkpointOf(thunk("reactor run --fast --until 300ms", SIEVE));
    Exit forked =
        thunk("reactor run --fast --timeout 600ms --set period=50ms --from", paused, SIEVE);
    assertThat(forked.err()).contains("the checkpoint has period = ", "ended at (600 ms, 0)");

    for (String option : List.of("--until", "--timeout")) {
      Exit early = thunk("reactor run --fast " + option + " 100ms --from", paused, SIEVE);
      assertThat(early.code()).isEqualTo(2);
      assertThat(early.err()).contains(option + " 100 ms lies before the checkpoint");
      Exit late =
          thunk(
              "reactor run --fast --set period=50ms " + option + " 900ms --from",
              checkpointOf(forked),
              SIEVE);
      assertThat(late.code()).isEqualTo(2);
      assertThat(late.err())
          .contains("900 ms cannot be reached: the program shut down at (600 ms, 0)");
    }
  }

  @Test
  void theCommandsOfTheManualSucceed() throws IOException {
    List<String> lines = blocksOfTheManual("sh").lines().toList();
    // These are what compile() has done.
    assertThat(lines.subList(0, 2))
        .containsExactly(
            "cd examples/reactors/json", "javac -cp \"$(thunk classpath)\" -d classes Primes.java");

    assertThat(lines.subList(2, lines.size()))
        .isNotEmpty()
        .allSatisfy(
            line -> {
              String words =
                  line.replace("thunk ", "").replace(" sieve.json --class-path classes", "");
              assertThat(
                      (line.contains("sieve.json") ? thunk(words, SIEVE) : thunk(words)).output())
                  .isNotEmpty();
            });
  }

  @Test
  void aReplayComesFromTheStoreTheSecondTime() {
    Exit first = thunk("reactor run --replay --until 2s --set period=200ms", SIEVE);
    Exit second = thunk("reactor run --replay --until 2s --set period=200ms", SIEVE);

    assertThat(first.err()).contains("executed");
    assertThat(second.err()).contains("from the store");
    assertThat(second.output()).isEqualTo(first.output()).endsWith("(1800 ms, 0) prime = 11");
    assertThat(thunk("reactor run --replay --until 2s", SIEVE).output()).endsWith("= 19");
  }

  @Test
  void aReactionThatThrowsNamesItsInstanceAndLeavesTheCheckpoint() throws IOException {
    Path program = ticking("divide");
    String checkpoint = checkpointOf(thunk("reactor run --fast --until 1ms", program));

    for (int attempt = 0; attempt < 2; attempt++) {
      Exit failed = thunk("reactor run --fast --resume", program);
      assertThat(failed.code()).isEqualTo(1);
      assertThat(failed.out().strip()).isEqualTo("6");
      assertThat(failed.err())
          .contains(
              "reaction 1 of main.clock (Clock) failed at (3 ms, 0)", "Faults.divide", checkpoint)
          .doesNotContain("PlannedInstance");
    }
  }

  @Test
  void aKilledRunGoesOnFromItsLastCheckpoint() throws Exception {
    Path program = ticking("announce");
    Path store = folder.resolve("store");
    Process process =
        Jvm.java(
                Main.class.getName(),
                "reactor",
                "run",
                program.toString(),
                "--store",
                store.toString(),
                "--class-path",
                classes().toString(),
                "--checkpoint-every",
                "5ms")
            .redirectError(ProcessBuilder.Redirect.DISCARD)
            .start();
    try (BufferedReader lines = process.inputReader(StandardCharsets.UTF_8)) {
      // The record of the run shows a checkpoint only once it is stored.
      do {
        assertThat(lines.readLine()).isNotNull();
      } while (thunk("show main.clock").out().split("the steps up to", -1).length < 3);
    } finally {
      process.destroyForcibly().waitFor();
    }
    try (Engine engine = Engine.open(store)) {
      assertThat(NamedCheckpoints.latest(engine, program.toRealPath().toString())).isPresent();
    }

    assertThat(thunk("reactor history --to 0").output())
        .isEqualTo("(0 s, 0) main.clock reaction 1 on t");
    assertThat(thunk("reactor at 1h").err()).contains("the run may have gone further");

    Exit resumed = thunk("reactor run --fast --resume --timeout 200s", program);

    Matcher tag = Pattern.compile("going on from \\((\\d+) (m?)s, 0\\)").matcher(resumed.err());
    assertThat(tag.find()).as(resumed.err()).isTrue();
    long millis = Long.parseLong(tag.group(1)) * (tag.group(2).isEmpty() ? 1000 : 1);
    assertThat(resumed.output().lines().findFirst()).contains(String.valueOf(millis + 1));

    Exit forked = thunk("reactor run --fast --from 1 --until " + (millis + 5000) + "ms", program);
    assertThat(forked.output()).doesNotStartWith("0").endsWith(String.valueOf(millis + 5000));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --timeout 5 | needs a unit
          --timeout 5years | is not a time
          --checkpoint-every 0 | must be more than 0
          --set speed=3 | Sieve has no parameter speed
          --set period=soon | the parameter period: 'soon' is not a time
          --replay | needs --until
          --resume --from 1 | give one of them
          """)
  void badUsageIsNamed(String options, String message) {
    Exit exit = thunk("reactor run " + options, SIEVE);

    assertThat(exit.code()).isEqualTo(2);
    assertThat(exit.err()).contains(message).doesNotContain("\tat ");
  }

  private static List<String> example(String name) throws Exception {
    return Exit.of(Jvm.java(List.of(classes()), "-XX:TieredStopAtLevel=1", name))
        .output()
        .lines()
        .toList();
  }

  @Test
  void theManualPrintsWhatItSays() throws Exception {
    assertThat(example("Manual"))
        .isNotEmpty()
        .isEqualTo(blocksOfTheManual("text").lines().toList());
  }

  @Test
  void theExamplesRun() throws Exception {
    assertThat(example("Sieve"))
        .containsExactly("2", "3", "5", "7", "11", "13", "17", "19", "23", "29");
    assertThat(example("ModalTree"))
        .containsSubsequence("SPLIT: 15 instances", "8 leaves", "FOLD: 1 instances", "2 leaves");
    // On a loaded machine other rounds may be late too.
    assertThat(example("Controller")).hasSize(5).contains("400 ms: too late, heater off");
  }
}
