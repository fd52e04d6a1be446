package dev.thunkgraph.properties;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.graph.ComputationId;
import dev.thunkgraph.graph.ExecutionGraph;
import dev.thunkgraph.graph.Memo;
import dev.thunkgraph.graph.State;
import dev.thunkgraph.graph.Task;
import dev.thunkgraph.hashing.Digest;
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
  void stackedDiamondsTakeLinearWork(@ForAll("stackedDiamonds") Program program) throws Exception {
    int size = program.definitions().size();
    Trace trace = new Trace();
    ExecutionGraph graph =
        new ExecutionGraph(Digest.SHA256, (operator, failed) -> true, Memo.NONE, () -> 0, trace);
    ComputationId root = graph.add(new Workload(program).thunk(program.root(0)));
    graph.untangle();
    assertThat(CountedDigests.during(() -> graph.hash(root))).isEqualTo(size);
    long digests = CountedDigests.soFar();

    for (Optional<Task> task = graph.next(); task.isPresent(); task = graph.next()) {
      graph.reduce(task.get(), task.get().run());
    }

    assertThat(graph.state(root)).isEqualTo(State.DONE);
    assertThat(CountedDigests.soFar()).isEqualTo(digests);
    assertThat(trace.ids).hasSize(size);
    assertThat(trace.resolved.size()).isLessThan(size);
    assertThat(trace.edges).isLessThan(2 * size);
  }
}
