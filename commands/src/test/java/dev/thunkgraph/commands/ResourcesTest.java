package dev.thunkgraph.commands;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.strategies.Engine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each command writes to a shared file when it starts and when it ends. */
class ResourcesTest {
  @TempDir Path temp;

  private Command step(String name, String meanwhile) {
    return Command.shell(
        "echo +%s >> %s; %s; echo -%1$s >> %2$s"
            .formatted(name, temp.resolve("events"), meanwhile));
  }

  /** Goes on only once another command has started. */
  private String await(String name) {
    return "until grep -qx +%s %s; do sleep 0.01; done".formatted(name, temp.resolve("events"));
  }

  private List<Thunk<CommandResult>> thunks(Command... commands) throws Exception {
    Host host = Mode.UNOBSERVED_FOLDER.host();
    return Stream.of(commands).map(command -> command.on(host)).toList();
  }

  /** The most that ran at once, where a name's first character is its weight. */
  private int peakOf(Thunk<?> thunk) throws IOException {
    try (Engine engine = Engine.builder().threads(4).memory(4 << 20).build()) {
      engine.force(thunk);
    }
    int load = 0;
    int peak = 0;
    for (String event : Files.readAllLines(temp.resolve("events"))) {
      load += Integer.parseInt(event.substring(0, 2));
      peak = Math.max(peak, load);
    }
    return peak;
  }

  @Test
  void processorsAreNeverOverbookedAndMoreThanThereAreRunsAlone() throws Exception {
    String pause = "sleep 0.05";
    assertThat(
            peakOf(
                Thunk.all(
                    thunks(
                        step("3a", pause).cpus(3),
                        step("1b", pause),
                        step("2c", pause).cpus(2),
                        step("4d", pause).cpus(64),
                        step("1e", pause),
                        step("3f", pause).cpus(3)))))
        .isEqualTo(4);
  }

  @Test
  void whatDeclaresNoMemoryPassesWhatWaitsForIt() throws Exception {
    assertThat(
            peakOf(
                Thunk.all(
                    thunks(
                        step("3a", await("0c")).memory(3 << 20),
                        step("3b", await("0c")).memory(3 << 20),
                        step("0c", ":")))))
        .isEqualTo(3);
  }

  @Test
  void commandsThatFitRunTogether() throws Exception {
    assertThat(
            peakOf(
                Thunk.all(
                    thunks(
                        step("2a", await("2b")).cpus(2).memory(2 << 20),
                        step("2b", await("2a")).cpus(2).memory(2 << 20)))))
        .isEqualTo(4);
  }

  @Test
  void anArmThatTakesAllDoesNotStarveTheOther() throws Exception {
    try (Engine engine = Engine.builder().threads(2).build()) {
      CommandResult winner =
          engine.force(
              Thunk.any(
                  thunks(
                      Command.shell("sleep 600").cpus(2),
                      Command.shell("echo won").cpus(2),
                      Command.shell("sleep 601").cpus(2))));
      assertThat(engine.content().readText(winner.out())).isEqualTo("won\n");
    }
  }
}
