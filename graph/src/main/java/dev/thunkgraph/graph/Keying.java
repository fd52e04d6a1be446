package dev.thunkgraph.graph;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Value;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Works out the key of a call that is not its own: its digest, or for an asking operator its {@link
 * Question}, with how its source tree differs from the latest.
 */
final class Keying extends Task {
  private final QuestionIndex.@Nullable Comparison comparison;

  @Nullable Hash digest;
  private @Nullable Hash identity;
  private @Nullable Value questionKey;

  Keying(Reducer graph, Node node, Application<?> call) {
    super(graph, node, call, 0);
    boolean isAsking = operator().kind() == Operator.Kind.ASKING;
    comparison = isAsking ? graph.questions.compareWith(call.valueAt(0)) : null;
  }

  @Override
  public Kind kind() {
    return Kind.KEY;
  }

  @Override
  boolean isSearch() {
    return true;
  }

  @Override
  Thunk<?> perform(TaskRunner runner) {
    boolean isAsking = operator().kind() == Operator.Kind.ASKING;
    if (!isAsking || graph.memo.keepsResults()) {
      digest = runner.keys.hash(call());
    }
    if (isAsking) {
      identity = KeyHasher.identityOf(operator());
      questionKey = runner.keys.questionKey(operator(), call().valueAt(1));
    }
    if (comparison != null) {
      comparison.run(runner);
    }
    return NOTHING;
  }

  @Override
  void deliver(Thunk<?> nothing) {
    if (identity == null || questionKey == null) {
      graph.converge(node, call(), Objects.requireNonNull(digest, "the task has not run"), null);
      return;
    }
    if (comparison != null) {
      graph.questions.moveIfFree(comparison);
    }
    Object key = graph.questions.keyOf(identity, questionKey, call().valueAt(0));
    graph.converge(node, call(), key, this);
  }
}
