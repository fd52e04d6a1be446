package dev.thunkgraph.graph.asking;

import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.graph.keys.KeyHasher;
import dev.thunkgraph.graph.nodes.GraphNode;
import dev.thunkgraph.graph.tasks.RunnableTask;
import dev.thunkgraph.graph.tasks.TaskEnvironment;
import dev.thunkgraph.graph.tasks.TaskRunner;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Value;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Finds the {@link Question} of an asking operator's call, and how its source tree differs from the
 * latest one.
 */
public final class QuestionKeyTask extends RunnableTask {
  private final QuestionIndex.@Nullable Comparison comparison;

  /** The hash of the call, if results are stored. */
  public @Nullable Hash digest;

  private @Nullable Hash identity;
  private @Nullable Value questionKey;

  public QuestionKeyTask(
      TaskEnvironment environment, GraphNode node, Application<?> call, QuestionIndex questions) {
    super(environment, node, call, 0);
    comparison = questions.compareWith(call.valueAt(0));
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
    if (environment.memo().keepsResults()) {
      digest = runner.keys.hash(call());
    }
    identity = KeyHasher.identityOf(operator());
    questionKey = runner.keys.questionKey(operator(), call().valueAt(1));
    if (comparison != null) {
      comparison.run(runner);
    }
    return NOTHING;
  }

  /** Moves the index to its source tree if it may, and gives its key. For the graph's owner. */
  public Object keyIn(QuestionIndex questions) {
    if (comparison != null) {
      questions.moveIfFree(comparison);
    }
    return questions.keyOf(
        Objects.requireNonNull(identity, "the task has not run"),
        Objects.requireNonNull(questionKey),
        call().valueAt(0));
  }
}
