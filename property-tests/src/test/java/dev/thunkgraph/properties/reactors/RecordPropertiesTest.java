package dev.thunkgraph.properties.reactors;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.graph.history.Address;
import dev.thunkgraph.graph.history.History;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.properties.Seeded;
import dev.thunkgraph.reactors.Execution;
import dev.thunkgraph.reactors.Launch;
import dev.thunkgraph.reactors.ProgramState;
import dev.thunkgraph.reactors.ReactorHistory;
import dev.thunkgraph.reactors.Reading;
import dev.thunkgraph.reactors.RecordedStep;
import dev.thunkgraph.reactors.Tag;
import dev.thunkgraph.store.files.Removal;
import dev.thunkgraph.strategies.Engine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.lifecycle.AddLifecycleHook;
import net.jqwik.api.lifecycle.AfterContainer;
import net.jqwik.api.lifecycle.BeforeContainer;
import net.jqwik.api.statistics.Statistics;

/**
 * The record of random programs, and their reuse of stored steps, against the naive interpreter.
 */
@AddLifecycleHook(Seeded.class)
class RecordPropertiesTest {
  private static Path folder;

  /**
   * All tries share one store, so that a key which is too coarse has many steps to be confused
   * with.
   */
  private static Engine engine;

  @BeforeContainer
  static void open() throws IOException {
    folder = Files.createTempDirectory("record");
    engine = Engine.builder().store(folder).threads(3).build();
  }

  @AfterContainer
  static void close() throws IOException {
    engine.close();
    Removal.delete(folder);
  }

  @Provide
  Arbitrary<Blueprint> programs() {
    return Arbitraries.randomValue(random -> Blueprints.of(random.nextLong()))
        .filter(blueprint -> new Causality(blueprint).cycle() == null);
  }

  private record Finished(ReactorHistory history, Tree checkpoint) {}

  private static Finished run(Built built, Launch launch) {
    try (Execution execution = launch.start()) {
      built.step(execution, Blueprint.MOST_TAGS);
      Tree checkpoint = execution.checkpoint();
      Address main = new Address(new History(engine.store()).latestRun(), execution.id().number());
      return new Finished(
          ReactorHistory.find(engine.store(), main)
              .orElseThrow()
              .replayingWith(() -> built.program),
          checkpoint);
    }
  }

  private static void assertNaiveAtEveryTag(ReactorHistory history, Blueprint blueprint) {
    new Flat(blueprint)
        .states()
        .forEach(
            (tag, expected) -> {
              ProgramState state = history.at(tag, "main");
              assertThat(state.tag()).isEqualTo(tag);
              List<String> lines = new ArrayList<>();
              state.instances().stream()
                  .filter(instance -> !instance.isDeleted())
                  .forEach(instance -> describe(instance, expected, lines));
              assertThat(lines.stream().sorted())
                  .as("at " + tag)
                  .isEqualTo(expected.stream().sorted().toList());
            });
  }

  private static void describe(
      ProgramState.InstanceState instance, List<String> expected, List<String> lines) {
    String path = instance.path();
    lines.add(
        path + " is a " + instance.type() + instance.mode().map(mode -> " in " + mode).orElse(""));
    List<Reading> readings = new ArrayList<>(instance.variables());
    if (expected.contains(path + Flat.INACTIVE)) {
      lines.add(path + Flat.INACTIVE);
    } else {
      readings.addAll(instance.ports());
    }
    for (Reading reading : readings) {
      Object value = reading.value() instanceof long[] array ? array[0] : reading.value();
      if (reading.status() != Reading.Status.ABSENT) {
        lines.add(path + "." + reading.name() + " = " + value);
      }
    }
  }

  @Property(tries = 15)
  void atGivesTheNaiveValuesAtEveryTag(
      @ForAll("programs") Blueprint blueprint, @ForAll boolean isParallel) {
    Built built = new Built(blueprint);
    Launch launch =
        built
            .on(engine)
            .parallelism(isParallel ? Launch.Parallelism.ALWAYS : Launch.Parallelism.NEVER);
    ReactorHistory history = run(built, launch).history;
    int runs = built.runs.get();
    assertNaiveAtEveryTag(history, blueprint);
    List<RecordedStep> steps =
        history.lastSteps("main", Tag.ZERO, ReactorHistory.END, Integer.MAX_VALUE);
    assertThat(steps)
        .filteredOn(step -> step.kind() != RecordedStep.Kind.MODE_CHANGE)
        .hasSize(runs);
    assertThat(built.runs).as("no impure body runs again").hasValue(runs);
  }

  /** Each payload is a random number, so an event that was traced to another's cause would show. */
  @Property(tries = 6)
  void whyTracesEachActionToTheStepThatScheduledItsPayload(
      @ForAll("programs") Blueprint blueprint) {
    Built built = new Built(blueprint);
    ReactorHistory history = run(built, built.on(engine)).history;
    for (RecordedStep step : history.lastSteps("main", Tag.ZERO, ReactorHistory.END, 200)) {
      for (String action : step.on().stream().filter(name -> name.matches("a\\d+")).toList()) {
        List<RecordedStep> chain = history.why(step.path() + "." + action, step.tag(), 2);
        String scheduled = "schedules " + chain.get(0).set().get(0) + " in ";
        assertThat(chain.get(1).path()).isEqualTo(step.path());
        assertThat(chain.get(1).notes()).anyMatch(note -> note.startsWith(scheduled));
      }
    }
  }

  /** The variables are arrays, so {@code at} must replay to find them. */
  @Property(tries = 8)
  void aRunAfterAnEditEqualsARunOnAnEmptyStore(@ForAll("programs") Blueprint blueprint) {
    Built first = Built.pure(blueprint);
    run(first, first.on(engine));
    Blueprint edited = blueprint.edit(new SplittableRandom(blueprint.seed()));
    Built second = Built.pure(edited);
    Finished warm = run(second, second.on(engine));
    Built alone = Built.pure(edited);
    try (Engine empty = Engine.inMemory();
        Execution cold = alone.on(empty).start()) {
      alone.step(cold, Blueprint.MOST_TAGS);
      assertThat(warm.checkpoint).isEqualTo(cold.checkpoint());
    }
    Statistics.label("some were reused")
        .collect(second.runs.get() < alone.runs.get())
        .coverage(it -> it.check(true).percentage(share -> share > 30));
    assertNaiveAtEveryTag(warm.history, edited);
  }
}
