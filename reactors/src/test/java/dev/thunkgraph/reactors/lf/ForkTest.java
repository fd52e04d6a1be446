package dev.thunkgraph.reactors.lf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.reactors.Execution;
import dev.thunkgraph.reactors.Launch;
import dev.thunkgraph.reactors.Program;
import dev.thunkgraph.reactors.ProgramException;
import dev.thunkgraph.reactors.Tag;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Going on from a checkpoint with other arguments or edited code. */
class ForkTest extends Workbench {
  private static final String PROGRAM =
      """
      preamble {= record Entry(int sum) {} int scale() { return 1; } =}
      reactor Adder(step: int = 0) {
        output out: String
        timer t(0, 1 s)
        state sum: int
        state note: String = "unset"
        state log: ArrayList<Entry> = {}
        reaction(t) -> out {= note = null; sum += step * scale(); log.add(new Entry(sum)); out.set(log.get(0).sum() + ".." + sum); =}
        initial mode A {}
        mode B { state unborn: int = 1 }
      }
      reactor Spare {}
      main reactor(step: int = 1, width: int = 1, lag: time = 1500 ms) {
        output out: String
        adder = new Adder(step = step)
        spares = new[width] Spare()
        adder.out -> out after lag
      }
      """;

  private final List<Object> outputs = new ArrayList<>();
  private final List<String> changes = new ArrayList<>();

  private Launch launch(String text, Map<String, ?> arguments) throws IOException {
    return compile(text)
        .load()
        .program(arguments)
        .on(engine)
        .fast()
        .timeout(Duration.ofSeconds(4))
        .onOutput(it -> outputs.add(it.value()));
  }

  private Tree pause(String text) throws IOException {
    try (Execution execution = launch(text, Map.of()).start()) {
      execution.advanceTo(Tag.endOf(Duration.ofSeconds(1)));
      return execution.checkpoint();
    }
  }

  private List<Object> finish(Launch launch, Tree checkpoint) {
    try (Execution execution = launch.resume(checkpoint)) {
      execution.run();
    }
    return outputs;
  }

  @Test
  void anotherArgumentReachesTheChildrenAndTheNextCheckpoint() throws IOException {
    Tree checkpoint = pause(PROGRAM);
    Launch changed = launch(PROGRAM, Map.of("step", 10));
    assertThatThrownBy(() -> changed.resume(checkpoint))
        .hasMessageContaining("the checkpoint has step = 1, not 10");

    try (Execution fork =
        launch(PROGRAM, Map.of("step", 10)).allowChanges(changes::add).resume(checkpoint)) {
      assertThat(finish(changed, fork.checkpoint())).containsExactly("1..1", "1..2", "1..12");
    }
    assertThat(changes).containsExactly("the checkpoint has step = 1, not 10");
  }

  @Test
  void editedCodeGoesOnWithTheStateAlsoInTheRecordsOfAnEditedPreamble() throws IOException {
    Tree checkpoint = pause(PROGRAM);
    Launch edited = launch(PROGRAM.replace("return 1", "return 100"), Map.of());
    assertThatThrownBy(() -> edited.resume(checkpoint))
        .hasMessageContainingAll("has changed since the checkpoint", "--from");

    assertThat(finish(edited.allowChanges(changes::add), checkpoint))
        .containsExactly("1..1", "1..2", "1..102");
    assertThat(changes).singleElement().asString().contains("has been edited");
  }

  @Test
  void theEditMayBeInACopyOfTheFile() throws IOException {
    Tree checkpoint = pause(PROGRAM);
    Program copy =
        compile(write("Fixed.lf", PROGRAM.replace("return 1", "return 100")))
            .load()
            .program(Map.of());
    Launch launch =
        copy.on(engine)
            .fast()
            .timeout(Duration.ofSeconds(4))
            .onOutput(it -> outputs.add(it.value()));

    assertThat(finish(launch.allowChanges(changes::add), checkpoint)).endsWith("1..102");
  }

  @Test
  void aVersionStandsInForTheCode() throws IOException {
    String pinned = PROGRAM.replace("reactor Adder", "@version(\"1\") reactor Adder");
    Tree checkpoint = pause(pinned);
    String edited = pinned.replace("return 1", "return 100").replace("note = null;", "");

    assertThat(finish(launch(edited, Map.of()), checkpoint)).endsWith("1..102");
    assertThatThrownBy(
            () -> launch(edited.replace("(\"1\")", "(\"2\")"), Map.of()).resume(checkpoint))
        .hasMessageContaining("has changed");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          state sum: int         | state sum: int state more: int | no Integer for the state more
          state note: String     | state other: long = 1 state note: String | no Long for the state other
          mode B                 | mode C                   | the modes [A, B]
          width: int = 1         | width: int = 2           | no child spares[1]
          width: int = 1         | width: int = 0           | the child spares[0]
          reactor Spare {}       | reactor Spare { timer t(9 s) } | no event of the timer t
          after lag              | ''                       | events of [-> out]
          Entry(int sum) {}      | Entry(long total) { int sum() { return 0; } } | a class in the checkpoint is gone or has changed
          """)
  void anotherShapeIsRefused(String before, String after, String message) throws IOException {
    Tree checkpoint = pause(PROGRAM);
    Launch edited = launch(PROGRAM.replace(before, after), Map.of()).allowChanges(changes::add);

    assertThatThrownBy(() -> edited.resume(checkpoint))
        .isInstanceOf(ProgramException.class)
        .hasMessageContaining(message);
  }

  @Test
  void aMutatedInstanceKeepsWhatItMadeAndRefusesOtherDeclaredWires() throws IOException {
    String mutating =
        PROGRAM.replace(
            "after lag", "after lag mutation(startup) -> Adder {= Adder.create(\"more\", 5); =}");
    Tree checkpoint = pause(mutating);

    try (Execution fork =
        launch(mutating, Map.of("step", 10)).allowChanges(changes::add).resume(checkpoint)) {
      fork.run();
      assertThat(fork.instances()).isEqualTo(4);
      assertThat(outputs).endsWith("1..12");
    }
    assertThatThrownBy(
            () ->
                launch(mutating, Map.of("lag", "1 s"))
                    .allowChanges(changes::add)
                    .resume(checkpoint))
        .hasMessageContaining("other connections");
  }
}
