package dev.thunkgraph.strategies;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.graph.Asking;
import dev.thunkgraph.graph.ComputationId;
import dev.thunkgraph.graph.Context;
import dev.thunkgraph.graph.ExecutionGraph;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator1;
import dev.thunkgraph.graph.Task;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.hashing.NotInput;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConcurrencyTest {
  static final Operator1<Integer, Integer> ONE_AT_A_TIME =
      Operator.of("limited", (Integer n) -> n).concurrency(1);
  static final Asking<Integer, Integer> DEPTH =
      Operator.asking("depth", ConcurrencyTest::depth).concurrency(1);

  final Server server = new Server();
  @NotInput final AtomicInteger starts = new AtomicInteger();

  static int depth(Context context, int n) {
    return n == 0 ? 0 : 1 + context.get(DEPTH, n - 1);
  }

  @Test
  void theGraphHandsOutTheNextCallOnlyWhenOneEndsHoweverItEnds() throws Exception {
    ExecutionGraph graph = new ExecutionGraph();
    List<ComputationId> roots =
        IntStream.range(0, 5).mapToObj(n -> graph.add(ONE_AT_A_TIME.call(n))).toList();

    Task first = onlyTaskOf(graph);
    graph.reduce(first, first.run());
    Task second = onlyTaskOf(graph);
    graph.fail(second, new IOException());
    Task third = onlyTaskOf(graph);
    graph.release(third.id());
    Task fourth = onlyTaskOf(graph);
    ComputationId waiting =
        roots.stream()
            .filter(id -> !graph.state(id).isFinished() && !id.equals(fourth.id()))
            .findAny()
            .orElseThrow();
    graph.release(waiting);
    graph.reduce(fourth, fourth.run());

    assertThat(graph.next()).isEmpty();
    graph.add(ONE_AT_A_TIME.call(9));
    assertThat(graph.next()).isPresent();
  }

  private static Task onlyTaskOf(ExecutionGraph graph) {
    Task task = graph.next().orElseThrow();
    assertThat(graph.next()).isEmpty();
    return task;
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aServerNeverHasMoreRequestsThanTheLimitFromAllRoots(boolean blocks) throws Exception {
    try (Engine engine = Engine.inMemory()) {
      List<Computation<Integer>> roots = new ArrayList<>();
      for (int i = 0; i < 30; i++) {
        Operator1<Integer, Integer> client =
            blocks
                ? Operator.of("request", (Integer n) -> server.send(n).get())
                    .version("1")
                    .blocking()
                : server.client();
        roots.add(engine.submit(client.concurrency(3).call(i)));
      }
      Deque<Server.Request> open = new ArrayDeque<>(List.of(server.next(), server.next()));
      for (int i = 2; i < 30; i++) {
        open.add(server.next());
        assertThat(server.waiting()).isZero();
        open.remove().answer();
      }
      open.forEach(Server.Request::answer);

      assertThat(roots.stream().mapToInt(root -> root.future().join()).sum()).isEqualTo(4350);
    }
  }

  @Test
  void aBodyThatWaitsForItsOwnOperatorDoesNotCount() {
    try (Engine engine = Engine.inMemory()) {
      assertThat(engine.force(DEPTH.call(engine.content().putTree(Map.of()), 100))).isEqualTo(100);
    }
  }

  @Test
  void anEndlessArmCannotStarveTheCallThatTheWinnerIsQueuedBehind() throws Exception {
    Gate endless = new Gate("endless");
    Thunk<String> limited = Operator.of("text", (Integer n) -> "won").apply(ONE_AT_A_TIME.call(1));
    Thunk<Integer> ahead = ONE_AT_A_TIME.priority(-1).call(2);
    Thunk<String> race = Thunk.any(List.of(endless.thunk(), limited));
    try (Engine engine = Engine.builder().threads(1).build()) {
      assertThat(engine.submit(Thunk.<Object>all(List.of(ahead, race))).future().get(60, SECONDS))
          .containsExactly(2, "won");
    }
  }

  @Test
  void aThrottledCallThatIsCancelledHoldsUpNoOther() {
    ExecutionGraph graph = new ExecutionGraph();
    graph.add(ONE_AT_A_TIME.call(1));
    onlyTaskOf(graph);
    ComputationId throttled = graph.add(ONE_AT_A_TIME.call(2));
    assertThat(graph.next()).isEmpty();
    ComputationId behind = graph.add(ONE_AT_A_TIME.concurrency(2).call(3));
    assertThat(graph.next()).isEmpty();

    graph.release(throttled);

    assertThat(onlyTaskOf(graph).id()).isEqualTo(behind);
  }

  private int sumOfRequests(Context context, int count) {
    starts.incrementAndGet();
    return IntStream.range(0, count).map(n -> context.get(server.client().call(n))).sum();
  }

  @Test
  void aBodyThatHasItsAnswersAndIsThrottledIsNotStartedAgain() throws Exception {
    Asking<Integer, Integer> series =
        Operator.asking("series", this::sumOfRequests).version("1").concurrency(1);
    try (Engine engine = Engine.builder().threads(1).build()) {
      Computation<Integer> root = engine.submit(series.call(engine.content().putTree(Map.of()), 5));
      for (int i = 0; i < 5; i++) {
        Server.Request request = server.next();
        Gate rival = new Gate("rival");
        engine.submit(
            Operator.of("series", (Integer n) -> rival.pass(n))
                .version("rival")
                .blocking()
                .concurrency(1)
                .call(i));
        rival.awaitEntry();
        request.answer();
        // Long enough for a waiting body to look whether it is still wanted.
        Thread.sleep(40);
        rival.open();
      }

      assertThat(root.future().get()).isEqualTo(100);
      assertThat(starts).hasValueLessThanOrEqualTo(3);
    }
  }
}
