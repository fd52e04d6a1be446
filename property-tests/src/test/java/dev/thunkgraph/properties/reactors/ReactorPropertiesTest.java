package dev.thunkgraph.properties.reactors;

import static dev.thunkgraph.properties.reactors.Blueprint.MOST_TAGS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.properties.Seeded;
import dev.thunkgraph.reactors.CausalityException;
import dev.thunkgraph.reactors.Execution;
import dev.thunkgraph.reactors.Launch;
import dev.thunkgraph.strategies.Engine;
import dev.thunkgraph.testing.Exit;
import dev.thunkgraph.testing.Jvm;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.TreeSet;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Assume;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.Tag;
import net.jqwik.api.lifecycle.AddLifecycleHook;
import net.jqwik.api.statistics.Statistics;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Random hierarchical programs with modes and mutations, against the naive interpreter. */
@AddLifecycleHook(Seeded.class)
class ReactorPropertiesTest {
  @Provide
  Arbitrary<Blueprint> programs() {
    return Arbitraries.randomValue(random -> Blueprints.of(random.nextLong()));
  }

  private static Flat accepted(Blueprint blueprint) {
    Flat flat = new Flat(blueprint);
    Assume.that(flat.causality.cycle() == null);
    return flat;
  }

  /** Shows the lines around the first difference, since traces are long. */
  private static void assertSame(List<String> actual, List<String> expected) {
    int same = 0;
    while (same < Math.min(actual.size(), expected.size())
        && actual.get(same).equals(expected.get(same))) {
      same++;
    }
    int from = Math.max(0, same - 8);
    assertThat(actual.subList(from, Math.min(actual.size(), same + 4)))
        .isEqualTo(expected.subList(from, Math.min(expected.size(), same + 4)));
  }

  @Property(tries = 200)
  void checkFindsTheCyclesAndInterfacesThatASearchDoes(@ForAll("programs") Blueprint blueprint) {
    Causality causality = new Causality(blueprint);
    Statistics.collect(causality.cycle() != null);
    Statistics.coverage(coverage -> coverage.check(true).percentage(share -> share > 2));
    if (causality.cycle() != null) {
      assertThatThrownBy(() -> new Built(blueprint)).isInstanceOf(CausalityException.class);
      return;
    }
    Built built = new Built(blueprint);
    for (int kind : causality.reachedFrom(0)) {
      SetMultimap<String, String> byPort = HashMultimap.create();
      causality
          .interfaces
          .get(kind)
          .forEach((output, input) -> byPort.put(Blueprint.whole(output), Blueprint.whole(input)));
      built
          .program
          .causality(built.classes.get(kind))
          .forEach(
              (output, inputs) -> assertThat(inputs).isEqualTo(new TreeSet<>(byPort.get(output))));
    }
  }

  /** The naive interpreter fails on a deadlock, and the runtime would leave reactions out. */
  @Property(tries = 200)
  @Tag("slow")
  void anAcceptedProgramGivesTheNaiveTraceOnOneThreadAndOnSeveral(
      @ForAll("programs") Blueprint blueprint) {
    Flat flat = accepted(blueprint);
    List<String> expected = flat.trace();
    Built built = new Built(blueprint);
    try (Engine engine = Engine.builder().threads(4).build()) {
      for (Launch.Parallelism parallelism :
          List.of(Launch.Parallelism.NEVER, Launch.Parallelism.ALWAYS)) {
        try (Execution execution = built.on(engine).parallelism(parallelism).start()) {
          assertSame(built.step(execution, MOST_TAGS), expected);
        }
      }
    }
    for (Flat.Case each : Flat.Case.values()) {
      Statistics.label(each.name())
          .collect(flat.reached.contains(each))
          .coverage(it -> it.check(true).percentage(share -> share > 1));
    }
  }

  @Property(tries = 60)
  void soItDoesWithEachChildOfTheMainReactorBehindTheAbi(@ForAll("programs") Blueprint blueprint) {
    List<String> expected = accepted(blueprint).trace();
    Built built = new Built(blueprint);
    try (Engine engine = Engine.inMemory();
        Execution execution =
            built.on(engine).childrenBy(host -> built.program.host(engine, host)).start()) {
      assertSame(built.step(execution, MOST_TAGS), expected);
    }
  }

  @Property(tries = 25)
  void resumingAtEveryTagChangesNeitherTheTraceNorTheLastSnapshot(
      @ForAll("programs") Blueprint blueprint) {
    List<String> expected = accepted(blueprint).trace();
    Built built = new Built(blueprint);
    try (Engine engine = Engine.inMemory();
        Execution straight = built.on(engine).start()) {
      List<String> trace = new ArrayList<>();
      Tree checkpoint = straight.checkpoint();
      for (int tags = 0; tags < MOST_TAGS; tags++) {
        try (Execution resumed = built.on(engine).resume(checkpoint)) {
          trace.addAll(built.step(resumed, 1));
          checkpoint = resumed.checkpoint();
        }
      }
      assertSame(trace, expected);
      built.step(straight, MOST_TAGS);
      assertThat(checkpoint).isEqualTo(straight.checkpoint());
    }
  }

  @Property(tries = 15)
  void anEditThatKeepsTheShapeIsTakenAtEveryTag(@ForAll("programs") Blueprint blueprint) {
    List<String> expected = accepted(blueprint).trace();
    List<Built> editions = List.of(new Built(blueprint, 0), new Built(blueprint, 1));
    try (Engine engine = Engine.inMemory();
        Execution unstarted = editions.get(1).on(engine).start()) {
      List<String> trace = new ArrayList<>();
      List<String> changes = new ArrayList<>();
      Tree checkpoint = unstarted.checkpoint();
      for (int tags = 0; tags < MOST_TAGS; tags++) {
        Built built = editions.get(tags % 2);
        try (Execution fork = built.on(engine).allowChanges(changes::add).resume(checkpoint)) {
          trace.addAll(built.step(fork, 1));
          checkpoint = fork.checkpoint();
        }
      }
      assertSame(trace, expected);
      assertThat(changes).hasSize(MOST_TAGS);
    }
  }

  @Test
  @org.junit.jupiter.api.Tag("slow")
  void aNewJvmGoesOnFromAnyCheckpoint(@TempDir Path folder) throws Exception {
    SplittableRandom random = new SplittableRandom(Long.getLong("thunkgraph.seed", 1));
    List<String> jobs = new ArrayList<>();
    List<String> expected = new ArrayList<>();
    try (Engine engine = Engine.open(folder.resolve("store"))) {
      while (jobs.size() < 100 * Integer.getInteger("thunkgraph.scale", 1)) {
        Blueprint blueprint = Blueprints.of(random.nextLong());
        Flat flat = new Flat(blueprint);
        if (flat.causality.cycle() != null) {
          continue;
        }
        List<String> trace = flat.trace();
        Built built = new Built(blueprint);
        try (Execution execution = built.on(engine).start()) {
          int lines = 0;
          for (int tags = 0, stride; tags < MOST_TAGS && !execution.hasEnded(); tags += stride) {
            jobs.add(
                blueprint.seed() + " " + execution.checkpoint().hash() + " " + (MOST_TAGS - tags));
            expected.addAll(trace.subList(lines, trace.size()));
            stride = 1 + random.nextInt(25);
            lines += built.step(execution, stride).size();
          }
        }
      }
    }
    Files.write(folder.resolve("jobs"), jobs);

    Exit exit =
        Exit.of(Jvm.java("-XX:TieredStopAtLevel=1", getClass().getName(), folder.toString()));

    assertSame(exit.output().lines().toList(), expected);
  }

  /** Resumes each checkpoint of a folder's list, and prints the rest of its trace. */
  public static void main(String[] arguments) throws Exception {
    Path folder = Path.of(arguments[0]);
    try (Engine engine = Engine.open(folder.resolve("store"))) {
      for (String job : Files.readAllLines(folder.resolve("jobs"))) {
        String[] words = job.split(" ", -1);
        Built built = new Built(Blueprints.of(Long.parseLong(words[0])));
        try (Execution execution = built.on(engine).resume(new Tree(Hash.parse(words[1])))) {
          built.step(execution, Integer.parseInt(words[2])).forEach(System.out::println);
        }
      }
    }
  }
}
