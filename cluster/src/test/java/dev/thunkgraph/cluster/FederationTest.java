package dev.thunkgraph.cluster;

import static dev.thunkgraph.reactors.Lifecycle.SHUTDOWN;
import static dev.thunkgraph.reactors.Lifecycle.STARTUP;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.reactors.Action;
import dev.thunkgraph.reactors.Child;
import dev.thunkgraph.reactors.Context;
import dev.thunkgraph.reactors.Execution;
import dev.thunkgraph.reactors.Inlet;
import dev.thunkgraph.reactors.Launch;
import dev.thunkgraph.reactors.Port;
import dev.thunkgraph.reactors.PortEvent;
import dev.thunkgraph.reactors.Program;
import dev.thunkgraph.reactors.ReactionException;
import dev.thunkgraph.reactors.ReactorClass;
import dev.thunkgraph.reactors.State;
import dev.thunkgraph.reactors.Tag;
import dev.thunkgraph.reactors.json.ProgramFile;
import dev.thunkgraph.strategies.Engine;
import dev.thunkgraph.testing.Jvm;
import dev.thunkgraph.testing.Tools;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@org.junit.jupiter.api.Tag("slow")
class FederationTest {
  record Reading(int count, long pid) {}

  private Lab lab;

  @BeforeEach
  void findWorkers() throws Exception {
    lab = Lab.shared();
  }

  private static Duration ms(long count) {
    return Duration.ofMillis(count);
  }

  private static void see(Context r, String what) {
    System.out.println("(" + r.elapsed().toMillis() + "," + r.microstep() + ") " + what);
  }

  /** The lines that reactions print. */
  private static List<String> traceOf(Launch launch, long timeout) {
    PrintStream standard = System.out;
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    System.setOut(new PrintStream(printed, true, UTF_8));
    try {
      launch.fast().parallelism(Launch.Parallelism.NEVER).timeout(ms(timeout)).run();
    } finally {
      System.setOut(standard);
    }
    return printed.toString(UTF_8).lines().toList();
  }

  private static ReactorClass sink() {
    ReactorClass type = new ReactorClass("Sink");
    Port<Object> in = type.input("in", Object.class);
    type.reaction(in)
        .runs(
            r ->
                see(
                    r,
                    "got " + (r.get(in) instanceof Reading reading ? reading.count() : r.get(in))));
    type.reaction(SHUTDOWN).runs(r -> see(r, "shutdown"));
    return type;
  }

  private static ReactorClass counter() {
    ReactorClass type = new ReactorClass("Counter");
    Port<Object> out = type.output("out", Object.class);
    State<Reading> last = type.state("last", Reading.class, new Reading(0, 0));
    type.reaction(type.timer("tick", ms(0), ms(10)))
        .writes(out)
        .runs(
            r -> {
              r.set(last, new Reading(r.get(last).count() + 1, Work.pid()));
              r.set(out, r.get(last));
            });
    return type;
  }

  private static Port<Object> port(Child child, String name) {
    return child.port(name, Object.class);
  }

  /** Each of two children feeds the other, on lanes that are independent within it. */
  private static Program crossedLanes() {
    ReactorClass pass = new ReactorClass("Pass");
    Port<Object> in = pass.input("in", Object.class);
    Port<Object> out = pass.output("out", Object.class);
    pass.reaction(in).writes(out).runs(r -> r.set(out, r.get(in)));
    ReactorClass lanes = new ReactorClass("Lanes");
    for (int lane = 0; lane < 2; lane++) {
      Child child = lanes.child("pass" + lane, pass);
      lanes.connect(lanes.input("in" + lane, Object.class), port(child, "in"));
      lanes.connect(port(child, "out"), lanes.output("out" + lane, Object.class));
    }
    ReactorClass main = new ReactorClass("Main");
    Child t0 = main.child("t0", lanes);
    Child t1 = main.child("t1", lanes);
    main.connect(port(t0, "out1"), port(t1, "in0"));
    main.connect(port(t1, "out1"), port(t0, "in0"));
    main.connect(port(t1, "out0"), port(main.child("check", sink()), "in"));
    Port<Object> first = port(t0, "in1");
    main.reaction(STARTUP).writes(first).runs(r -> r.set(first, 0));
    return Program.of(main);
  }

  @Test
  void aZeroDelayPathThroughTwoFederatesGivesTheSingleProcessTrace() throws Exception {
    try (Engine engine = Engine.inMemory();
        Federation federation =
            Federation.of(lab.on("a", "b"), engine, FederationTest::crossedLanes)) {
      assertThat(traceOf(federation.launch(), 1000))
          .containsExactly("(0,0) got 0", "(1000,0) shutdown")
          .isEqualTo(traceOf(crossedLanes().on(engine), 1000));
      try (Execution execution = federation.launch().fast().timeout(ms(1)).start()) {
        execution.step();
        assertThat(federation.federates().get("main.t0"))
            .isNotNull()
            .isNotEqualTo(federation.federates().get("main.t1"));
      }
    }
  }

  /** A listener comes at 10 and goes at 30. */
  private static Program comingAndGoing() {
    ReactorClass sink = sink();
    ReactorClass main = new ReactorClass("Main");
    Child source = main.child("source", counter());
    main.mutation(main.timer("turn", ms(10), ms(20)))
        .creates(sink)
        .runs(
            m ->
                m.child("sink")
                    .ifPresentOrElse(
                        m::delete,
                        () -> m.connect(port(source, "out"), port(m.create("sink", sink), "in"))));
    return Program.of(main);
  }

  @Test
  void aMutationAddsAndRemovesAFederate() throws Exception {
    try (Engine engine = Engine.inMemory();
        Federation federation =
            Federation.of(lab.on("a", "b"), engine, FederationTest::comingAndGoing)) {
      assertThat(traceOf(federation.launch(), 45))
          .containsExactly("(10,0) got 2", "(20,0) got 3", "(30,0) shutdown")
          .isEqualTo(traceOf(comingAndGoing().on(engine), 45));
      try (Execution execution = federation.launch().fast().start()) {
        execution.advanceTo(Tag.at(ms(20)));
        assertThat(federation.federates()).containsOnlyKeys("main.source", "main.sink");
        execution.advanceTo(Tag.at(ms(40)));
        assertThat(federation.federates()).containsOnlyKeys("main.source");
      }
    }
    Lab.until(() -> lab.load("a").residents() + lab.load("b").residents() == 0);
  }

  private static Program exposing(ReactorClass type) {
    ReactorClass main = new ReactorClass("Main");
    main.connect(port(main.child("source", type), "out"), main.output("out", Object.class));
    return Program.of(main);
  }

  /** A part of {@link FailuresTest}, in which the worker "guest" dies. */
  static void aCheckpointOutlivesItsWorker(Lab lab, Lab.Event death) throws Exception {
    List<Object> seen = new ArrayList<>();
    Federation.Source source = () -> exposing(counter());
    try (Engine engine = Engine.inMemory()) {
      Tree checkpoint;
      try (Federation federation = Federation.of(lab.on("guest"), engine, source);
          Execution execution =
              federation.launch().fast().onOutput(event -> seen.add(event.value())).start()) {
        execution.advanceTo(Tag.at(ms(10)));
        checkpoint = execution.checkpoint();
        death.happen();
        assertThatThrownBy(execution::step)
            .isInstanceOf(ReactionException.class)
            .hasRootCauseMessage(
                "the federate main.source is lost: its worker guest has left the cluster");
      }
      try (Federation federation = Federation.of(lab.on("b"), engine, source);
          Execution execution =
              federation
                  .launch()
                  .fast()
                  .onOutput(event -> seen.add(event.value()))
                  .resume(checkpoint)) {
        execution.step();
      }
    }
    assertThat(seen)
        .containsExactly(
            new Reading(1, lab.pid("guest")),
            new Reading(2, lab.pid("guest")),
            new Reading(3, lab.pid("b")));
  }

  /** Another thread schedules a physical action; its reaction sends an ordered map, and stops. */
  private static ReactorClass sensor() {
    ReactorClass type = new ReactorClass("Sensor");
    Port<Object> out = type.output("out", Object.class);
    Action<String> sensed = type.physicalAction("sensed", String.class);
    type.reaction(STARTUP)
        .schedules(sensed)
        .runs(
            r -> {
              Inlet<String> inlet = r.inlet(sensed);
              CompletableFuture.delayedExecutor(50, TimeUnit.MILLISECONDS)
                  .execute(() -> inlet.schedule("z"));
            });
    type.reaction(sensed)
        .writes(out)
        .runs(
            r -> {
              Map<String, Integer> ordered = new LinkedHashMap<>();
              List.of(r.get(sensed), "m", "a").forEach(key -> ordered.put(key, ordered.size()));
              r.set(out, ordered);
              r.requestStop();
            });
    return type;
  }

  @Test
  void aPhysicalActionWakesTheCoordinator() throws Exception {
    List<PortEvent> events = new ArrayList<>();
    try (Engine engine = Engine.inMemory();
        Federation federation = Federation.of(lab.on("a"), engine, () -> exposing(sensor()))) {
      federation.launch().onOutput(events::add).run();
    }
    assertThat(events)
        .singleElement()
        .satisfies(
            event -> {
              assertThat(event.value()).hasToString("{z=0, m=1, a=2}");
              assertThat(event.tag()).isGreaterThan(Tag.at(ms(50)));
            });
  }

  @Test
  void aProgramFileTakesItsClassPathAlong(@TempDir Path folder) throws Exception {
    Path example = Tools.projectRoot().resolve("examples/reactors/json");
    Path classes = folder.resolve("classes");
    Jvm.compile(classes, Map.of("Primes.java", Files.readString(example.resolve("Primes.java"))));
    ProgramFile file = ProgramFile.read(example.resolve("sieve.json"), List.of(classes));
    try (Engine engine = Engine.inMemory();
        Federation federation = Federation.of(lab.on("a"), engine, file, Map.of())) {
      List<PortEvent> federated = new ArrayList<>();
      List<PortEvent> alone = new ArrayList<>();
      traceOf(federation.launch().onOutput(federated::add), 2000);
      traceOf(file.program(Map.of()).on(engine).onOutput(alone::add), 2000);
      assertThat(federated)
          .anyMatch(event -> event.value().toString().equals("19"))
          .isEqualTo(alone);
    }
  }

  @Test
  void aFailingReactionIsNamedAtTheCoordinator() throws Exception {
    Federation.Source source =
        () -> {
          ReactorClass type = new ReactorClass("Broken");
          type.output("out", Object.class);
          type.reaction(STARTUP).runs(r -> see(r, "" + Integer.parseInt("seven")));
          return exposing(type);
        };
    try (Engine engine = Engine.inMemory();
        Federation federation = Federation.of(lab.on("a"), engine, source)) {
      assertThatThrownBy(federation.launch().fast()::run)
          .isInstanceOf(ReactionException.class)
          .hasMessageContaining("main.source")
          .hasRootCauseInstanceOf(NumberFormatException.class);
    }
  }
}
