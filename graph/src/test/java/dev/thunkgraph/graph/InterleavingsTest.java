package dev.thunkgraph.graph;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.graph.memo.Memo;
import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Value;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** Orders of events that are easy to get wrong. The test, not an operator, gives each result. */
class InterleavingsTest {
  private static final Operator1<String, Integer> STEP = Operator.of("step", (String name) -> 0);
  private static final Operator2<Integer, Integer, Integer> ADD =
      Operator.of("add", (Integer a, Integer b) -> a + b);

  private final Map<String, Task> running = new HashMap<>();
  private ExecutionGraph graph = new ExecutionGraph();

  @Test
  void aLinkOnACaughtCycleGivesItsTargetsValue() {
    Thunk<Attempt<Integer>> caught = Thunk.attempt(step("back"));
    ComputationId target = graph.add(caught);
    startAll();
    ComputationId link = running.get("back").id();
    graph.add(step("back"));

    reduce("back", caught);

    assertThat(graph.value(link)).isPresent().isEqualTo(graph.value(target));
  }

  @Test
  void aCopyOfACyclesMemberEndsAsTheMemberDoes() {
    ComputationId copy = graph.add(Thunk.all(List.of(Thunk.attempt(step("back")))));
    startAll();

    reduce("back", Thunk.all(List.of(Thunk.attempt(step("back")))));

    assertThat(graph.failure(copy).orElseThrow().firstThrown()).isInstanceOf(CycleException.class);
  }

  @Test
  void aLargeValueThatIsForgottenHasNoHash() {
    ComputationId root = graph.add(step("large"));
    startAll();
    reduce("large", Thunk.value("x".repeat(2000)));

    graph.release(root);
    graph.evictFinished();

    assertThat(graph.hash(root)).isEmpty();
  }

  @Test
  void aResultOutlivesARootThatLeavesWhileCheckingIt() {
    Operator1<String, Integer> fresh = STEP.freshFor(Duration.ofDays(1));
    graph.add(fresh.call("page").named("page"));
    startAll();
    reduce("page", Thunk.value(1));
    ComputationId impatient = graph.add(fresh.call("page"));
    graph.open();
    graph.release(impatient);

    ComputationId later = graph.add(fresh.call("page"));
    startAll();

    assertThat(graph.value(later)).contains(Value.of(1));
  }

  @Test
  void aLaterRootDoesNotWaitForWhatAnEarlierOneHasYetToOpen() throws Exception {
    Thunk<Integer> page = STEP.freshFor(Duration.ofDays(1)).call("page").named("page");
    Thunk<Integer> sum = ADD.apply(page, Thunk.value(1));
    Operator1<Integer, Integer> jump = Operator.expanding("jump", (Integer n) -> Thunk.value(n));
    graph.add(sum);
    startAll();
    reduce("page", Thunk.value(1));
    graph.add(jump.call(0).named("first"));
    startAll();
    graph.reduce(running.get("first"), sum);
    graph.open();
    Task check = graph.pollReady();
    graph.start(check);
    check.run();

    ComputationId later = graph.add(jump.call(0));
    startAll();

    assertThat(graph.state(later)).isEqualTo(ComputationState.RUNNING);
  }

  @Test
  void aRingWithAMemberThatHasFailedIsNoCycleWhenTheGraphKeepsGoing() {
    graph =
        new ExecutionGraph(Digest.SHA256, (operator, failed) -> false, Memo.NONE, () -> 0, null);
    Thunk<Integer> sum = ADD.apply(ADD.apply(step("broken"), step("back")), Thunk.value(1));
    ComputationId root = graph.add(sum);
    startAll();
    IllegalStateException thrown = new IllegalStateException();
    graph.fail(running.get("broken"), thrown);

    reduce("back", sum);

    assertThat(graph.failure(root).orElseThrow().firstThrown()).isSameAs(thrown);
  }

  @Test
  void aRingThatClosesAsItsLastRootLeavesIsCancelled() {
    Thunk<Integer> sum = ADD.apply(step("back"), step("slow"));
    ComputationId root = graph.add(sum);
    startAll();
    graph.reduce(running.get("back"), ADD.apply(sum, Thunk.value(2)));

    graph.release(root);

    assertThat(graph.state(running.get("slow").id())).isEqualTo(ComputationState.CANCELLED);
  }

  @Test
  void aRewoundRootLeavesItsValueWithThoseThatHaveTakenIt() {
    ComputationId root = graph.add(step("shared"));
    ComputationId sum = graph.add(ADD.apply(step("shared"), step("slow")));
    startAll();
    reduce("shared", Thunk.value(1));

    graph.rewind(root, step("shared"));
    reduce("slow", Thunk.value(2));

    assertThat(graph.value(sum)).contains(Value.of(3));
  }

  @Test
  void aRaceThatWasStartedAgainAfterAFailureKeepsOneWinner() {
    Thunk<Integer> race = Thunk.any(List.of(step("flaky"), step("slow")));
    Thunk<Integer> derived = ADD.apply(race, Thunk.value(10));
    graph.add(derived);
    startAll();
    graph.fail(running.get("flaky"), new IllegalStateException());
    ComputationId second = graph.add(race);
    startAll();
    reduce("flaky", Thunk.value(1));
    reduce("slow", Thunk.value(2));

    ComputationId later = graph.add(derived);
    startAll();

    assertThat(graph.value(second)).contains(Value.of(1));
    assertThat(graph.value(later)).contains(Value.of(11));
  }

  @Test
  void theResultOfAnEarlierTryIsNotTakenWhileTheNextRuns() {
    ComputationId root = graph.add(step("flaky"));
    startAll();
    Task first = running.get("flaky");
    graph.retry(first);
    startAll();

    assertThat(graph.reduce(first, Thunk.value(1))).isFalse();
    reduce("flaky", Thunk.value(2));

    assertThat(graph.value(root)).contains(Value.of(2));
  }

  private static Thunk<Integer> step(String name) {
    return STEP.call(name).named(name);
  }

  private void reduce(String name, Thunk<?> result) {
    assertThat(graph.reduce(running.get(name), result)).isTrue();
    startAll();
  }

  /** Starts every step that can start, and finishes all other work. */
  private void startAll() {
    for (Optional<Task> next = graph.next(); next.isPresent(); next = graph.next()) {
      Task task = next.get();
      if (task.operator().equals(ADD)) {
        int sum = task.arguments().stream().mapToInt(value -> (int) value.get()).sum();
        graph.reduce(task, Thunk.value(sum));
      } else {
        running.put(task.thunk().name(), task);
      }
    }
  }
}
