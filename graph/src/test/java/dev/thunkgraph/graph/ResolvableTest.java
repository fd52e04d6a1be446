package dev.thunkgraph.graph;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Value;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;

class ResolvableTest {
  private static final int ITEMS = 1 << 15;
  private static final Operator2<Long, Long, Long> ADD =
      Operator.of("add", (Long a, Long b) -> a + b).version("1");

  /** The sum of the running totals in a range, each of which needs the one before it. */
  private static final Operator2<Long, Long, Long> TOTALS =
      Operator.expanding("totals", ResolvableTest::totals).version("1");

  private static Thunk<Long> totals(Long from, Long count) {
    if (count > 1) {
      return ADD.apply(TOTALS.call(from, count / 2), TOTALS.call(from + count / 2, count / 2));
    }
    return from == 0 ? Thunk.value(0L) : ADD.apply(TOTALS.call(from - 1, 1L), Thunk.value(from));
  }

  private static final class Census implements Observer {
    private final Set<ComputationId> unfinished = new HashSet<>();
    private int most;

    @Override
    public void became(ComputationId id, Application<?> thunk, Hash key) {
      unfinished.add(id);
      most = Math.max(most, unfinished.size());
    }

    @Override
    public void done(ComputationId id, Value value) {
      unfinished.remove(id);
    }
  }

  @Test
  void aBodyThatKeepsAskingDoesNotHoldUpAWaitingLookUp() throws Exception {
    ExecutionGraph graph = new ExecutionGraph();
    ComputationId sum = graph.add(ADD.apply(ADD.call(1L, 2L), Thunk.value(100L)));
    Task inner = graph.next().orElseThrow();
    graph.add(ADD.call(0L, 0L));
    Task asker = graph.next().orElseThrow();
    graph.setDriven(true);
    graph.reduce(inner, inner.run());
    assertThat(graph.state(sum)).isEqualTo(State.WAITING);
    asker.inquiry = new Inquiry();
    for (long n = 1; n <= 40; n++) {
      asker.inquiry.firstPosition += asker.inquiry.pending.length;
      asker.inquiry.pending =
          new Inquiry.Question[] {new Inquiry.Question((Application<?>) ADD.call(n, n))};
      graph.ask(asker);
      Task question = graph.nextQuestionTask(asker.id());
      graph.start(question);
      graph.reduce(question, question.run());
      asker = graph.readyTask(asker.id());
      graph.start(asker);
    }
    assertThat(graph.state(sum)).isEqualTo(State.READY);
  }

  @Test
  void waitingForCompanyDoesNotOpenAllThatHangsOnOneChain() throws Exception {
    Census census = new Census();
    ExecutionGraph graph =
        new ExecutionGraph(Digest.SHA256, (operator, failed) -> true, Memo.NONE, census);
    graph.setDriven(true);
    ComputationId root = graph.add(TOTALS.call(0L, (long) ITEMS));
    for (Optional<Task> task = graph.next(); task.isPresent(); task = graph.next()) {
      graph.reduce(task.get(), task.get().run());
    }
    assertThat(graph.value(root)).contains(Value.of((ITEMS - 1L) * ITEMS * (ITEMS + 1) / 6));
    assertThat(census.most).isLessThan(20_000);
  }
}
