package dev.thunkgraph.graph.tasks;

import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.graph.nodes.GraphNode;

/** One try of a function or an expanding operator on values. */
public final class OperatorTask extends RunnableTask {
  public OperatorTask(
      TaskEnvironment environment, GraphNode node, Application<?> call, int retried) {
    super(environment, node, call, retried);
  }

  @Override
  public Thunk<?> perform(TaskRunner runner) throws Exception {
    return runner.prepared(BodyCall.reduce(call()), environment.memo());
  }

  @Override
  public RunnableTask nextTry() {
    return new OperatorTask(environment, node, call(), retried() + 1);
  }
}
