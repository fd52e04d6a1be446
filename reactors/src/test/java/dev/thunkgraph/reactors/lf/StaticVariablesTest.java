package dev.thunkgraph.reactors.lf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.reactors.Execution;
import dev.thunkgraph.reactors.Launch;
import dev.thunkgraph.reactors.ProgramException;
import dev.thunkgraph.reactors.ReactorHistory;
import dev.thunkgraph.reactors.Tag;
import dev.thunkgraph.strategies.Engine;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The static variables of preambles across checkpoints. Each compilation loads its own classes. */
class StaticVariablesTest extends Workbench {
  private static final String PROGRAM =
      """
      preamble {=
        record Entry(int count) {}
        enum Kind { ONLY; int uses; }
        class Late { static final int ID = ++count; static String text; }
        int count;
        int step = 1;
        Entry last;
        final int[] SUMS = new int[2];
        final Map<Integer, List<Entry>> SEEN = new HashMap<>(256);
        final java.util.regex.Pattern WORD = java.util.regex.Pattern.compile("a+");
        final Comparator<Entry> ORDER = Comparator.comparing(Entry::count);
        final java.text.DecimalFormat FORMAT = new java.text.DecimalFormat("0");
        final java.io.PrintStream OUT = System.out;
        @dev.thunkgraph.hashing.NotInput final Random NOISE = new Random();
      =}
      main reactor {
        output out: String
        timer t(0, 1 s)
        state sums: int[] = {= SUMS =}
        reaction(t) -> out {=
          Late.text += "+";
          count += step;
          NOISE.nextInt();
          sums[0] += count;
          SEEN.put(count * 7, new ArrayList<>(List.of(new Entry(count))));
          out.set(FORMAT.format(count) + " " + last + SUMS[0] + SEEN + Kind.ONLY.uses++ + Late.ID + Late.text);
          last = new Entry(count);
        =}
      }
      """;

  private final List<Object> outputs = new ArrayList<>();

  private Launch launch(LfProgram compiled) {
    return compiled
        .load()
        .program(Map.of())
        .on(engine)
        .fast()
        .timeout(Duration.ofSeconds(3))
        .onOutput(it -> outputs.add(it.value()));
  }

  private Tree pause(Launch launch) {
    try (Execution execution = launch.start()) {
      execution.advanceTo(Tag.endOf(Duration.ofSeconds(1)));
      return execution.checkpoint();
    }
  }

  private List<Object> finish(Execution execution) {
    try (execution) {
      outputs.clear();
      execution.run();
      return List.copyOf(outputs);
    }
  }

  private List<Object> unbrokenEnd() throws IOException {
    return finish(launch(compile(PROGRAM)).start()).subList(2, 4);
  }

  @Test
  void aResumedRunEqualsAnUnbrokenOne() throws IOException {
    Launch launch = launch(compile(PROGRAM));
    Tree checkpoint = pause(launch);
    List<Object> expected = unbrokenEnd();

    assertThat(finish(launch(compile(PROGRAM)).resume(checkpoint))).isEqualTo(expected);
    assertThat(finish(launch.resume(checkpoint))).isEqualTo(expected);
    assertThat(finish(launch.resume(checkpoint))).isEqualTo(expected);
  }

  @Test
  void aFieldOfARecordThatIsNoInputIsLeftOutOfACheckpoint() throws IOException {
    String program =
        """
        preamble {=
          record Visits(@dev.thunkgraph.hashing.NotInput Thread by, List<Integer> all) {}
        =}
        main reactor {
          output out: String
          timer t(0, 1 s)
          state visits: Visits = {= new Visits(Thread.currentThread(), new ArrayList<>()) =}
          reaction(t) -> out {=
            visits.all().add(visits.all().size());
            out.set(visits.all() + " " + visits.by());
          =}
        }
        """;
    Launch launch = launch(compile(program));

    assertThat(finish(launch.resume(pause(launch))))
        .containsExactly("[0, 1, 2] null", "[0, 1, 2, 3] null");
  }

  @Test
  void soDoesThatOfAnObject() throws IOException {
    var jar = Files.write(folder.resolve("main.jar"), compile(PROGRAM).toObject());
    Tree checkpoint = pause(launch(compile(jar)));

    assertThat(finish(launch(compile(jar)).resume(checkpoint))).isEqualTo(unbrokenEnd());
  }

  @Test
  void anExecutionAndItsForkEachHaveTheirOwn() throws IOException {
    List<Object> expected = unbrokenEnd();
    try (Execution first = launch(compile(PROGRAM)).start()) {
      first.advanceTo(Tag.endOf(Duration.ofSeconds(1)));
      try (Execution second = first.fork()) {
        outputs.clear();
        List.of(first, second, second, first).forEach(Execution::step);
      }
    }
    assertThat(outputs)
        .containsExactly(expected.get(0), expected.get(0), expected.get(1), expected.get(1));
  }

  @Test
  void aThirdExecutionDoesNotMixUpTheirValues() throws IOException {
    List<Object> expected = unbrokenEnd();
    Launch launch = launch(compile(PROGRAM));
    try (Execution first = launch.start()) {
      first.advanceTo(Tag.endOf(Duration.ofSeconds(1)));
      try (Execution second = first.fork();
          Execution third = launch.start()) {
        third.step();
        outputs.clear();
        List.of(first, second, second, first).forEach(Execution::step);
      }
    }
    assertThat(outputs)
        .containsExactly(expected.get(0), expected.get(0), expected.get(1), expected.get(1));
  }

  @Test
  void theArgumentsOfAForkDoNotChangeTheValuesOfItsOriginal() throws IOException {
    String text =
        """
        preamble {= int count; =}
        reactor Child(id: int = 0) {}
        main reactor(other: int = 0) {
          output out: int
          timer t(0, 1 s)
          child = new Child(id = {= other + ++count =})
          reaction(t) -> out {= out.set(count); =}
        }
        """;
    var loaded = compile(text).load();
    Launch changed = loaded.program(Map.of("other", 1)).on(engine).allowChanges(change -> {});
    Launch launch = loaded.program(Map.of()).on(engine).fast();
    try (Execution first = launch.onOutput(it -> outputs.add(it.value())).start()) {
      first.step();
      changed.resume(first.checkpoint()).close();
      first.step();
    }
    assertThat(outputs).containsExactly(outputs.get(0), outputs.get(0));
  }

  @Test
  void afterAnEditOnlyWhatHadChangedKeepsItsValue() throws IOException {
    Tree checkpoint = pause(launch(compile(PROGRAM)));
    Launch edited =
        launch(compile(PROGRAM.replace("step = 1", "step = 100"))).allowChanges(change -> {});

    assertThat(finish(edited.resume(checkpoint)).get(0))
        .asString()
        .startsWith("103 Entry[count=3]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          final Random it = new Random(1);                   | it.nextInt(); | Main.it cannot be restored
          class Box { int n; } final Box it = new Box();     | it.n++;       | Main.it cannot be restored
          final int[] all = {0}; int[] it;                   | it = all;     | also held elsewhere
          final List<int[]> it = List.of(new int[1]);        | it.get(0)[0]++; | it is final
          final UUID it = UUID.randomUUID();                 | it.version(); | another initial value
          """)
  void whatCannotBeRestoredIsRefusedByName(String members, String body, String message)
      throws IOException {
    String text =
        "preamble {= %s =} main reactor { timer t(0, 1 s) reaction(t) {= %s =} }"
            .formatted(members, body);
    Tree checkpoint = pause(launch(compile(text)));
    Launch again = launch(compile(text));

    assertThatThrownBy(() -> again.resume(checkpoint))
        .isInstanceOf(ProgramException.class)
        .hasMessageContaining(message);
  }

  @Test
  void aReplayOfAResumedRunDoesNotTakeTheInitialValue() throws IOException {
    String text =
        """
        preamble {= int count; =}
        main reactor { reaction(startup) {= count = 7; =} reader = new Reader() }
        @pure reactor Reader {
          timer t(2 s)
          state seen: int[] = {0}
          reaction(t) {= seen[0] = count; =}
        }
        """;
    try (Engine recording = Engine.open(folder.resolve("store"))) {
      Tree checkpoint = pause(compile(text).load().program(Map.of()).on(recording).fast());
      try (Execution resumed =
          compile(text).load().program(Map.of()).on(recording).fast().resume(checkpoint)) {
        resumed.run();
        resumed.checkpoint();
      }
      var fresh = compile(text).load().program(Map.of());
      ReactorHistory history = ReactorHistory.latest(recording.store()).replayingWith(() -> fresh);
      assertThat(history.at(ReactorHistory.END, "main.reader").instances().get(0).variables())
          .hasToString("[seen: not recorded]");
    }
  }
}
