package dev.thunkgraph.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thunkgraph.graph.Asking;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator1;
import dev.thunkgraph.graph.Operator2;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.strategies.Computation;
import dev.thunkgraph.strategies.ComputationException;
import dev.thunkgraph.strategies.Engine;
import dev.thunkgraph.strategies.TaskFamily;
import dev.thunkgraph.testing.Jvm;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.text.DecimalFormat;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringTokenizer;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Java operators on workers that do not have their classes. */
class OperatorsTest {
  record Circle(double radius) {
    double area() {
      return 3 * radius * radius;
    }
  }

  record Measured(double area, long pid) {}

  static final class BadShapeException extends Exception {
    BadShapeException(String message) {
      super(message);
    }
  }

  static final Operator2<Long, Long, Long> ADD = Operator.of("add", (Long a, Long b) -> a + b);
  static final Operator1<Long, Long> FIB = Operator.expanding("fib", OperatorsTest::fib);

  static Thunk<Long> fib(Long n) {
    return n < 2 ? Thunk.value(n) : ADD.apply(FIB.call(n - 1), FIB.call(n - 2));
  }

  /** State that a worker, which runs no test, would not have. */
  static final class Statics {
    static final Map<String, Integer> RATES = new HashMap<>();
    static final DecimalFormat FORMAT = new DecimalFormat("0");
    static int scale = 1;

    private Statics() {}

    static void setUpFormat() {
      FORMAT.applyPattern("0.000");
    }
  }

  @TempDir Path folder;
  private Lab lab;

  @BeforeEach
  void findWorkers() throws Exception {
    lab = Lab.shared();
  }

  @Test
  void recordsAndCapturesTravelWithTheirCode() throws Exception {
    Optional<Circle> hole = Optional.of(new Circle(1));
    Operator1<Circle, Measured> measure =
        Operator.of(
            "measure",
            (Circle circle) -> new Measured(circle.area() - hole.orElseThrow().area(), Work.pid()));
    try (Engine engine = lab.engine("b")) {
      assertThat(engine.force(measure.call(new Circle(2))))
          .isEqualTo(new Measured(9, lab.pid("b")));
    }
    assertThat(lab.warnings).isEmpty();
  }

  @Test
  void expansionsComeBackAsThunks() throws Exception {
    long before = lab.load("a").executed();
    try (Engine engine = Engine.builder().cluster(lab.on("a").sendingQuickTasks()).build()) {
      assertThat(engine.force(FIB.call(30L))).isEqualTo(832_040L);
      assertThat(lab.load("a").executed() - before)
          .isGreaterThanOrEqualTo(engine.stats().executed())
          .isGreaterThan(50);
    }
    assertThat(lab.warnings).isEmpty();
  }

  @Test
  void anExpansionToAnOperatorThatItMakesRunsAtHome() throws Exception {
    Operator1<Long, Long> outer =
        Operator.expanding("outer", (Long n) -> Operator.of("inner", (Long m) -> m * n).call(2L));
    try (Engine engine = lab.engine("a", "b")) {
      assertThat(engine.force(outer.call(21L))).isEqualTo(42L);
    }
    assertThat(lab.warnings).singleElement().asString().contains("'outer' runs here");
  }

  @Test
  void aFailureKeepsItsClassAndTraceAndIsRetried() throws Exception {
    Operator1<String, Long> failing =
        Operator.<String, Long>of(
                "failing",
                gate -> {
                  Work.pass(gate);
                  throw new BadShapeException("no corners");
                })
            .retries(2);
    Work.open(folder);
    try (Engine engine = lab.engine("a")) {
      assertThatThrownBy(() -> engine.force(failing.call(folder.toString())))
          .isInstanceOf(ComputationException.class)
          .cause()
          .isInstanceOf(BadShapeException.class)
          .hasMessage("no corners")
          .hasStackTraceContaining("OperatorsTest.lambda");
    }
    assertThat(Work.entered(folder)).containsExactly(lab.pid("a"), lab.pid("a"), lab.pid("a"));
  }

  @Test
  void aTimeoutEndsTheBodyOnItsWorker() throws Exception {
    Operator1<Long, Long> sleepy =
        Operator.<Long, Long>of(
                "sleepy",
                millis -> {
                  Thread.sleep(millis);
                  return millis;
                })
            .timeout(Duration.ofMillis(50));
    try (Engine engine = lab.engine("a")) {
      assertThatThrownBy(() -> engine.force(sleepy.call(3_600_000L)))
          .cause()
          .isInstanceOf(TimeoutException.class)
          .hasMessage("timed out after 50 ms");
    }
    Lab.until(() -> lab.load("a").running() == 0);
  }

  @Test
  void whatACancelledBodyReturnsIsNotKept() throws Exception {
    Operator1<String, Long> stubborn =
        Operator.of(
            "stubborn",
            (String gate) -> {
              try {
                return Work.pass(gate);
              } catch (InterruptedException e) {
                return -1L;
              }
            });
    try (Engine engine = lab.engine("a")) {
      Computation<Long> first = engine.submit(stubborn.call(folder.toString()));
      Lab.until(() -> Work.entered(folder).size() == 1);
      first.cancel();
      Lab.until(() -> Files.exists(folder.resolve("interrupted")));
      Work.open(folder);
      assertThat(engine.force(stubborn.call(folder.toString()))).isEqualTo(lab.pid("a"));
    }
  }

  @Test
  void aRaceIsNotStarvedByArmsThatFillTheWorkers() throws Exception {
    Operator1<String, Long> urgent = Work.GATE.priority(1);
    try (Engine engine = lab.engine("a")) {
      Thunk<Long> race =
          Thunk.any(
              List.of(
                  urgent.call(folder + "/1"),
                  urgent.call(folder + "/2"),
                  Work.PID.call(Work.unique())));
      assertThat(engine.force(race)).isIn(Work.pid(), lab.pid("a"));
      Lab.until(() -> lab.load("a").running() == 0);
    }
  }

  @Test
  void anOperatorThatNeedsWhatTheProgramSetUpRunsAtHome() throws Exception {
    Statics.RATES.put("vat", 20);
    Statics.setUpFormat();
    Statics.scale = 7;
    StringTokenizer unsendable = new StringTokenizer("a b c");
    try (Engine engine = lab.engine("a", "b")) {
      assertThat(
              engine.force(
                  Operator.of("rate", (String tax) -> Statics.RATES.getOrDefault(tax, 0))
                      .call("vat")))
          .isEqualTo(20);
      assertThat(
              engine.force(Operator.of("format", (Integer n) -> Statics.FORMAT.format(n)).call(1)))
          .isEqualTo("1.000");
      assertThat(
              engine.force(
                  Operator.of("scale", (Integer n) -> n * Statics.scale).version("1").call(6)))
          .isEqualTo(42);
      assertThat(
              engine.force(
                  Operator.of("pinned rate", (String tax) -> Statics.RATES.getOrDefault(tax, 0))
                      .version("1")
                      .call("vat")))
          .isEqualTo(20);
      assertThat(
              engine.force(
                  Operator.of("tokens", (Integer n) -> unsendable.countTokens())
                      .version("1")
                      .call(0)))
          .isEqualTo(3);
    }
    assertThat(String.join("\n", lab.warnings))
        .containsPattern("a is not given 'rate': .*static .*RATES")
        .containsPattern("is not given 'format': .*static .*FORMAT")
        .containsPattern("is not given 'scale': .*Statics.scale")
        .containsPattern("b is not given 'pinned rate': .*RATES")
        .contains("'tokens' runs here: it captures a java.util.StringTokenizer");
  }

  @Test
  @SuppressWarnings("unchecked")
  @Tag("slow")
  void editedCodeOfTheSameNameIsNeverTakenForTheOld() throws Exception {
    for (String edition : List.of("first", "second")) {
      Path classes = folder.resolve(edition);
      Jvm.compile(
          classes,
          Map.of(
              "Plugin.java",
              """
          import dev.thunkgraph.graph.*;
          public class Plugin {
            static String word() { return "%s "; }
            public static final Operator1<Integer, String> PINNED =
                Operator.of("say", (Integer n) -> word() + ProcessHandle.current().pid()).version("%s");
            public static final Operator1<Integer, String> PLAIN =
                Operator.of("tell", (Integer n) -> word() + ProcessHandle.current().pid()).pure();
          }
          """
                  .formatted(edition, edition)));
      try (URLClassLoader loader =
              new URLClassLoader(new URL[] {classes.toUri().toURL()}, getClass().getClassLoader());
          Engine engine = lab.engine("a")) {
        for (String name : List.of("PINNED", "PLAIN")) {
          Operator1<Integer, String> operator =
              (Operator1<Integer, String>) loader.loadClass("Plugin").getField(name).get(null);
          assertThat(engine.force(operator.call(1))).isEqualTo(edition + " " + lab.pid("a"));
        }
      }
    }
  }

  @Test
  void aWorkerTakesOnTheSubmittersLocale() throws Exception {
    Lab.until(() -> lab.load("a").running() + lab.load("a").residents() == 0);
    Locale before = Locale.getDefault();
    Locale.setDefault(Locale.GERMANY);
    try (Engine engine = lab.engine("a")) {
      Operator1<Double, String> print =
          Operator.of("print", (Double x) -> String.format("%.1f %s", x, Work.pid()));
      assertThat(engine.force(print.call(1.5))).isEqualTo("1,5 " + lab.pid("a"));
    } finally {
      Locale.setDefault(before);
    }
  }

  @Test
  void quickTasksStayAtHomeOrGoInBatches() throws Exception {
    Operator1<Long, Long> twice = Operator.of("twice", (Long n) -> 2 * n);
    List<Thunk<Long>> calls = LongStream.range(0, 20_000).mapToObj(twice::call).toList();
    List<Long> expected = LongStream.range(0, 20_000).map(n -> 2 * n).boxed().toList();
    Load before = lab.load("a");
    try (Engine engine = Engine.builder().cluster(lab.on("a").sendingQuickTasks()).build()) {
      assertThat(engine.force(Thunk.all(calls))).isEqualTo(expected);
    }
    Load after = lab.load("a");
    assertThat(after.executed() - before.executed()).isEqualTo(20_000);
    assertThat(after.jobs() - before.jobs()).isLessThan(2_000);
    try (Engine engine = lab.engine("a")) {
      assertThat(engine.force(Thunk.all(calls))).isEqualTo(expected);
    }
    assertThat(lab.load("a").executed() - after.executed()).isLessThan(15_000);
  }

  @Test
  void shortJobsThatAreStartedEarlyStillWaitForASlot() throws Exception {
    // An operator with a timeout is never batched.
    Operator1<String, Long> gate = Work.GATE.timeout(Duration.ofHours(1));
    Path held = folder.resolve("held");
    Work.open(folder);
    try (Engine engine = Engine.builder().cluster(lab.on("a").sendingQuickTasks()).build()) {
      IntStream.range(0, 10).forEach(i -> engine.force(gate.call(folder + "/".repeat(i))));
      Computation<List<Long>> all =
          engine.submit(
              Thunk.all(
                  IntStream.range(0, 4).mapToObj(i -> gate.call(held + "/".repeat(i))).toList()));
      Lab.until(() -> Work.entered(held).size() >= 2 && lab.load("a").queued() == 2);
      assertThat(Work.entered(held)).hasSize(2);
      Work.open(held);
      assertThat(all.future().get()).hasSize(4).containsOnly(lab.pid("a"));
    }
  }

  @Test
  void anAskingOperatorStaysAndItsQuestionsGo() throws Exception {
    Asking<String, List<Long>> asker =
        Operator.asking(
            "asker", (context, call) -> List.of(Work.pid(), context.get(Work.PID.call(call))));
    try (Engine engine = lab.engine("b")) {
      assertThat(engine.force(asker.call(engine.content().putTree(Map.of()), Work.unique())))
          .containsExactly(Work.pid(), lab.pid("b"));
    }
  }

  @Test
  void aFamilyRunsInsideARemoteOperator() throws Exception {
    Operator1<Integer, List<Long>> chain =
        Operator.of(
            "chain",
            (Integer length) ->
                List.of(
                    Work.pid(),
                    TaskFamily.<Integer>builder("chain")
                        .indegree(i -> i == 0 ? 0 : 1)
                        .task(i -> {})
                        .successors(
                            (i, fulfil) ->
                                IntStream.range(i + 1, length).limit(1).forEach(fulfil::accept))
                        .build()
                        .run(List.of(0))));
    try (Engine engine = lab.engine("b")) {
      assertThat(engine.force(chain.call(100))).containsExactly(lab.pid("b"), 100L);
    }
  }

  @Test
  void twoClientsShareOneExecution() throws Exception {
    Thunk<Long> thunk = Work.GATE.call(folder.toString());
    Set<UUID> members = lab.cluster().group.session().grid().members();
    long maker;
    String other;
    try (Engine first = Engine.builder().cluster(Cluster.at(lab.folder)).build()) {
      CompletableFuture<Long> one = first.submit(thunk).future();
      Lab.until(() -> Work.entered(folder).size() == 1);
      maker = Work.entered(folder).get(0);
      other = maker == lab.pid("a") ? "b" : "a";
      Cluster tagged = lab.cluster().where(node -> node.tags().contains("tag-" + other));
      try (Engine second = Engine.builder().cluster(tagged).build()) {
        CompletableFuture<Long> two = second.submit(thunk).future();
        Lab.until(() -> lab.load(other).running() == 1);
        Work.open(folder);
        assertThat(List.of(one.get(), two.get())).containsOnly(maker);
        assertThat(List.of(second.stats().executed(), second.stats().cached()))
            .containsExactly(0L, 1L);
      }
    }
    // The first engine's connection has ended with it.
    Lab.until(() -> members.containsAll(lab.cluster().group.session().grid().members()));
    try (Engine later = lab.engine(other)) {
      assertThat(later.force(thunk)).isEqualTo(maker);
    }
    assertThat(Work.entered(folder)).hasSize(1);
    try (Engine checking = Engine.builder().cluster(lab.on(other)).check(true).build()) {
      assertThat(checking.force(thunk)).isEqualTo(lab.pid(other));
    }
    try (Engine forgetful = lab.engine(other)) {
      forgetful.forget(thunk);
      assertThat(forgetful.force(thunk)).isEqualTo(lab.pid(other));
    }
  }

  @Test
  void aClientThatCancelsDoesNotFailTheOneThatSharesWithIt() throws Exception {
    Thunk<Long> thunk = Work.GATE.call(folder.toString());
    try (Engine first = lab.engine("a");
        Engine second = lab.engine("b")) {
      Computation<Long> one = first.submit(thunk);
      Lab.until(() -> Work.entered(folder).size() == 1);
      CompletableFuture<Long> two = second.submit(thunk).future();
      Lab.until(() -> lab.load("b").running() == 1);
      one.cancel();
      Lab.until(() -> Work.entered(folder).size() == 2);
      Work.open(folder);
      assertThat(two.get()).isEqualTo(lab.pid("b"));
    }
  }

  @Test
  void aWorkerWithAnotherDigestIsPassedOver() throws Exception {
    try (Engine engine = Engine.builder().digest(Digest.BLAKE3).cluster(lab.on("a")).build()) {
      assertThat(engine.force(Work.PID.call("blake3"))).isEqualTo(Work.pid());
    }
    assertThat(lab.warnings)
        .contains("the worker a is not given 'pid': its store uses sha256, not blake3");
  }
}
