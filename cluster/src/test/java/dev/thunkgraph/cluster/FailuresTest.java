package dev.thunkgraph.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thunkgraph.cluster.ignite.Grid;
import dev.thunkgraph.graph.Attempt;
import dev.thunkgraph.graph.Content;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator1;
import dev.thunkgraph.graph.Operator2;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.strategies.Engine;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Workers that die, stop, lag and join. */
class FailuresTest {
  private static final Operator1<String, Long> HALT =
      Operator.of(
          "halt",
          (String gate) -> {
            Work.pass(gate);
            Runtime.getRuntime().halt(1);
            return 0L;
          });

  @TempDir Path folder;

  /** A worker takes seconds to start, so these checks share one, and its join and its death. */
  @Test
  @Tag("slow")
  void jobsFarmsAndFederatesFollowAWorkerThatJoinsAndDies() throws Exception {
    Lab lab = Lab.shared();
    Lab.Event death = () -> lab.kill("guest");
    Lab.Event underAFederate = () -> FederationTest.aCheckpointOutlivesItsWorker(lab, death);
    Lab.Event underAPool =
        () -> FarmTest.aFixedPoolHeals(lab, folder.resolve("pool"), underAFederate);
    try {
      FarmTest.aPoolOnEveryNodeFollows(
          lab,
          () -> aWorkerThatJoinsStealsQueuedJobsAndIsSentMore(lab),
          () -> aDeadWorkersJobAndResultsAreMadeElsewhere(lab, underAPool));
    } finally {
      death.happen();
    }
  }

  private void aDeadWorkersJobAndResultsAreMadeElsewhere(Lab lab, Lab.Event death)
      throws Exception {
    Operator1<String, Blob> make =
        Operator.of(
            "make",
            (String gate) -> {
              Work.pass(gate);
              return Content.current().put(Work.noise(gate.hashCode(), 50_000));
            });
    Operator2<Blob, String, List<Long>> use =
        Operator.of(
            "use",
            (Blob blob, String gate) ->
                List.of(Work.pass(gate), (long) Content.current().read(blob).length));
    Set<String> names = new CopyOnWriteArraySet<>(Set.of("guest"));
    Work.open(folder.resolve("make"));
    try (Engine engine =
        Engine.builder()
            .store(folder.resolve("store"))
            .cluster(lab.cluster().where(node -> names.contains(node.name())))
            .build()) {
      CompletableFuture<List<Long>> used =
          engine
              .submit(use.apply(make.call(folder + "/make"), Thunk.value(folder + "/use")))
              .future();
      Lab.until(() -> Work.entered(folder.resolve("use")).size() == 1);
      names.add("a");
      death.happen();
      Work.open(folder.resolve("use"));
      assertThat(used.get()).containsExactly(lab.pid("a"), 50_000L);
    }
    assertThat(Work.entered(folder.resolve("make")))
        .containsExactlyInAnyOrder(lab.pid("guest"), lab.pid("a"));
  }

  private void aWorkerThatJoinsStealsQueuedJobsAndIsSentMore(Lab lab) throws Exception {
    Path held = folder.resolve("held");
    try (Engine hog = lab.engine("a", "b");
        Engine engine = Engine.builder().cluster(lab.cluster()).build()) {
      hog.submit(
          Thunk.all(
              IntStream.range(0, 4).mapToObj(i -> Work.GATE.call(held + "/".repeat(i))).toList()));
      Lab.until(() -> Work.entered(held).size() == 4);
      CompletableFuture<List<Long>> pids =
          engine
              .submit(
                  Thunk.all(
                      IntStream.range(0, 4).mapToObj(i -> Work.PID.call(Work.unique())).toList()))
              .future();
      Lab.until(() -> lab.load("a").queued() + lab.load("b").queued() == 4);
      lab.start("guest");
      assertThat(pids.get()).containsOnly(lab.pid("guest"));
      assertThat(engine.force(Work.READ.call(engine.content().putText("x"))))
          .startsWith(lab.pid("guest"));
    }
  }

  @Test
  void aStragglerIsDuplicatedAndTheFirstResultWins() throws Exception {
    Lab lab = Lab.shared();
    Path slow = folder.resolve("slow");
    // An operator with a timeout is never batched, however quick its first call is.
    Operator1<String, Long> gate = Work.GATE.timeout(Duration.ofHours(1));
    Work.open(folder);
    try (Engine engine = Engine.builder().cluster(lab.on("a", "b").sendingQuickTasks()).build()) {
      engine.force(gate.call(folder.toString()));
      CompletableFuture<Long> result = engine.submit(gate.call(slow.toString())).future();
      Lab.until(() -> !Work.entered(slow).isEmpty());
      long other = lab.pid("a") + lab.pid("b") - Work.entered(slow).get(0);
      Files.writeString(slow.resolve("open-" + other), "");
      assertThat(result.get()).isEqualTo(other);
      Lab.until(() -> Files.exists(slow.resolve("interrupted")));
    }
  }

  /** It has a cluster of its own and mostly waits, so the others run meanwhile. */
  @Test
  @Tag("slow")
  @Execution(ExecutionMode.CONCURRENT)
  void aSilentWorkersJobRunsElsewhereAndTheLossOfAllKeepsFinishedWork() throws Exception {
    Path store = folder.resolve("store");
    Thunk<Long> finished = Work.GATE.call(folder + "/first");
    try (Lab lab = new Lab(Duration.ofSeconds(3), 2)) {
      lab.start("x", "y");
      try (Engine engine = Engine.builder().store(store).cluster(lab.cluster()).build()) {
        CompletableFuture<Long> first = engine.submit(finished).future();
        Lab.until(() -> !Work.entered(folder.resolve("first")).isEmpty());
        String silent = Work.entered(folder.resolve("first")).get(0) == lab.pid("x") ? "x" : "y";
        String other = silent.equals("x") ? "y" : "x";
        lab.signal(silent, "STOP");
        Work.open(folder.resolve("first"));
        assertThat(first.get()).isEqualTo(lab.pid(other));

        lab.signal(silent, "CONT");
        assertThat(lab.nextLine(silent)).contains("joining again");
        lab.awaitJoin(silent);
        lab.cluster().awaitWorkers(2, Duration.ofMinutes(2));

        CompletableFuture<Attempt<Long>> unserved =
            engine.submit(Thunk.<Long>attempt(Work.GATE.call(folder + "/second"))).future();
        Lab.until(() -> !Work.entered(folder.resolve("second")).isEmpty());
        lab.signal("x", "KILL");
        lab.signal("y", "KILL");
        // A new client waits in vain while the old one does.
        assertThatThrownBy(() -> Cluster.connect(lab.folder))
            .isInstanceOf(ClusterException.class)
            .hasMessageStartingWith("no worker answers at 127.0.0.1:" + lab.port + "..");
        assertThatThrownBy(unserved::get)
            .hasRootCauseInstanceOf(ClusterException.class)
            .hasMessageContaining("no worker is left at 127.0.0.1:" + lab.port);
      }
    }
    try (Engine engine = Engine.open(store)) {
      engine.force(finished);
      assertThat(engine.stats().executed()).isZero();
    }
  }

  @Test
  @Tag("slow")
  @Execution(ExecutionMode.CONCURRENT)
  void aSubmitterGoesOnAfterASuspensionInWhichTheWorkersDroppedIt() throws Exception {
    try (Lab lab = new Lab(Duration.ofSeconds(2), 1)) {
      lab.launch("x", 1, "127.0.0.1", List.of(), List.of());
      lab.awaitJoin("x");
      Process submitter =
          lab.launchSubmitter("submitter", List.of(), SubmitterMain.class, folder.toString());
      Lab.until(() -> !Work.entered(folder).isEmpty() || !submitter.isAlive());
      lab.signal("submitter", "STOP");
      Thread.sleep(Grid.NO_WORKER_TIMEOUT.toMillis());
      Lab.until(() -> Files.exists(folder.resolve("interrupted")));
      Work.open(folder);
      lab.signal("submitter", "CONT");
      assertThat(lab.nextLine("submitter")).isEqualTo(Long.toString(lab.pid("x")));
    }
  }

  @Test
  @EnabledIfSystemProperty(named = "thunkgraph.scale", matches = ".+")
  void aTaskThatKillsThreeWorkersGoesToNoMore() throws Exception {
    Work.open(folder);
    try (Lab lab = new Lab(Duration.ofSeconds(10), 4)) {
      lab.start("w", "x", "y", "z");
      try (Engine engine = Engine.builder().cluster(lab.cluster()).build()) {
        assertThatThrownBy(() -> engine.force(Thunk.attempt(HALT.call(folder.toString()))))
            .hasMessageContaining("3 workers have died while they had this task");
        assertThat(Work.entered(folder)).hasSize(3).doesNotHaveDuplicates();
        assertThat(engine.force(Work.PID.call("spared")))
            .isNotIn(Work.entered(folder))
            .isNotEqualTo(Work.pid());
      }
    }
  }
}
