package dev.thunkgraph.graph.tasks;

import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.graph.nodes.GraphNode;
import dev.thunkgraph.hashing.Hash;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Works out the key of a call whose arguments are too large to compare directly. */
public final class DigestTask extends RunnableTask {
  private @Nullable Hash digest;

  public DigestTask(TaskEnvironment environment, GraphNode node, Application<?> call) {
    super(environment, node, call, 0);
  }

  @Override
  public Kind kind() {
    return Kind.KEY;
  }

  @Override
  public boolean isSearch() {
    return true;
  }

  @Override
  public Thunk<?> perform(TaskRunner runner) {
    digest = runner.keys.hash(call());
    return NOTHING;
  }

  public Hash digest() {
    return Objects.requireNonNull(digest, "the task has not run");
  }
}
