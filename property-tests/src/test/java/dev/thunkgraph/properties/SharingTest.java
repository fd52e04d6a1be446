package dev.thunkgraph.properties;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.ComputationId;
import dev.thunkgraph.graph.ComputationState;
import dev.thunkgraph.graph.ExecutionGraph;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Task;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.graph.basis.Basis;
import dev.thunkgraph.graph.keys.KeyHasher;
import dev.thunkgraph.graph.memo.Memo;
import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.properties.Program.Definition;
import dev.thunkgraph.properties.Program.Form;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.lifecycle.AddLifecycleHook;

/** Invariant 3 where it matters: in graphs with far more paths than edges. */
@AddLifecycleHook(Seeded.class)
class SharingTest {
  @Provide
  Arbitrary<Program> stackedDiamonds() {
    return Picks.list(Picks.below(Program.VALUES), 60, 300)
        .map(
            salts -> {
              List<Definition> definitions = new ArrayList<>();
              for (int salt : salts) {
                int last = Program.VALUES + definitions.size() - 1;
                definitions.add(new Definition(Form.MIX, salt, List.of(last, last - 1), List.of()));
              }
              return new Program(definitions);
            });
  }

  @Property(tries = 20)
  void stackedDiamondsTakeLinearWorkAndNoDigest(@ForAll("stackedDiamonds") Program program) {
    int size = program.definitions().size();
    Trace trace = new Trace();
    ExecutionGraph graph = graphOf(Memo.NONE, trace);
    Thunk<?> thunk = thunkOf(program);

    assertThat(CountedDigests.during(() -> finish(graph, graph.add(thunk)))).isZero();

    assertThat(trace.ids).hasSize(size);
    assertThat(trace.resolved.size()).isLessThan(size);
    assertThat(trace.edges).isLessThan(2 * size);
  }

  @Property(tries = 20)
  void aHashTakesOneDigestForEachComputationThatHasChanged(
      @ForAll("stackedDiamonds") Program program) {
    int size = program.definitions().size();
    ExecutionGraph graph = new ExecutionGraph();
    ComputationId root = graph.add(thunkOf(program));
    while (graph.hasUnopened()) {
      graph.open();
    }
    Task lowest = graph.next().orElseThrow();

    assertThat(CountedDigests.during(() -> graph.hash(root))).isEqualTo(size);
    assertThat(CountedDigests.during(() -> graph.hash(root))).isZero();
    assertThat(CountedDigests.during(() -> run(graph, lowest))).isZero();
    assertThat(CountedDigests.during(() -> graph.hash(root))).isBetween(1L, (long) size);
    assertThat(CountedDigests.during(() -> finish(graph, root))).isZero();
  }

  @Property(tries = 20)
  void aConsumerThatAsksForEveryKeyTakesTwoDigestsForEachThunk(
      @ForAll("stackedDiamonds") Program program) {
    long size = program.definitions().size();
    Trace trace = new Trace();
    ExecutionGraph graph = graphOf(Memo.NONE, trace);
    finish(graph, graph.add(thunkOf(program)));

    Runnable ask = () -> Iterables.concat(trace.thunks, trace.resolved).forEach(Trace.Borne::key);

    assertThat(CountedDigests.during(ask)).isBetween(size, 2 * size);
  }

  @Property(tries = 20)
  void lookUpsThatMissTakeTwoDigestsForEachThunk(@ForAll("stackedDiamonds") Program program) {
    long size = program.definitions().size();
    Thunk<?> thunk = thunkOf(program);
    Operator mix = ((Application<?>) thunk).operator();
    Hash unrelated = Digest.SHA256.hash(new byte[0]);
    LosingMemo memo =
        LosingMemo.of(new LosingMemo.Result(mix, unrelated, Value.of(0), Basis.NONE, 0, 0));
    ExecutionGraph graph = graphOf(memo, new Trace());

    assertThat(CountedDigests.during(() -> finish(graph, graph.add(thunk))))
        .isBetween(size, 2 * size);
    assertThat((long) memo.lookups).isBetween(size, 2 * size);
  }

  private static Thunk<?> thunkOf(Program program) {
    Thunk<?> thunk = new Workload(program, World.create()).thunk(program.root(0));
    new KeyHasher(Digest.SHA256).prepare(thunk);
    return thunk;
  }

  private static ExecutionGraph graphOf(Memo memo, Trace trace) {
    return new ExecutionGraph(Digest.SHA256, (operator, failed) -> true, memo, () -> 0, trace);
  }

  private static void finish(ExecutionGraph graph, ComputationId root) {
    for (Optional<Task> task = graph.next(); task.isPresent(); task = graph.next()) {
      run(graph, task.get());
    }
    assertThat(graph.state(root)).isEqualTo(ComputationState.DONE);
  }

  private static void run(ExecutionGraph graph, Task task) {
    try {
      graph.reduce(task, task.run());
    } catch (Exception e) {
      throw new AssertionError(task + " has thrown", e);
    }
  }
}
