package dev.thunkgraph.properties;

import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.Constant;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Rewrite;
import dev.thunkgraph.graph.basis.Basis;
import dev.thunkgraph.graph.keys.KeyHasher;
import dev.thunkgraph.graph.memo.Memo;
import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Value;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** A memo that outlives its graphs, and loses results as a crash or a collection would. */
final class LosingMemo implements Memo {
  record Result(Operator operator, Hash key, Value value, Basis basis, int graph, int time) {
    boolean isWinner() {
      return operator.kind() == Operator.Kind.SHORT_CIRCUITING;
    }
  }

  private final IntSupplier clock;
  private final Map<Hash, Result> results = new LinkedHashMap<>();
  private final List<Result> unsaved = new ArrayList<>();

  /** The results that needed no check, and were given a second, different value. */
  final List<Result> overwritten = new ArrayList<>();

  int lookups;
  private int graph;

  LosingMemo(IntSupplier clock) {
    this.clock = clock;
  }

  Map<Hash, Result> results() {
    return Collections.unmodifiableMap(results);
  }

  /** A memo that has this one result from another graph. */
  static LosingMemo of(Result result) {
    LosingMemo memo = new LosingMemo(() -> 0);
    memo.graph = -1;
    memo.results.put(result.key(), result);
    return memo;
  }

  /** What it has so far is the work of other graphs than the next. */
  void onNewGraph() {
    graph++;
  }

  /** Loses all that was written from {@code time} on. */
  void crash(int time) {
    results.values().removeIf(result -> result.time() >= time);
  }

  /** Loses about half. A winner has to stay while anything derived from it does. */
  void collect(Random random) {
    results.values().removeIf(result -> !result.isWinner() && random.nextBoolean());
  }

  /** Takes a fact, which no look-up finds until the next {@link #save}. */
  void remember(Rewrite.Memoized fact) {
    Hash key = new KeyHasher(Digest.SHA256).keyOf(fact);
    unsaved.add(
        new Result(fact.operator(), key, fact.value(), fact.basis(), graph, clock.getAsInt()));
  }

  void save() {
    for (Result result : unsaved) {
      Result earlier = results.get(result.key());
      if (earlier == null || earlier.basis().needsCheck()) {
        results.put(result.key(), result);
      } else if (!earlier.value().equals(result.value())) {
        overwritten.add(earlier);
      }
    }
    unsaved.clear();
  }

  @Override
  public boolean mayHave(Operator operator, boolean ownToo) {
    return results.values().stream()
        .anyMatch(
            result ->
                result.operator().name().equals(operator.name())
                    && (ownToo || result.graph() != graph));
  }

  @Override
  public @Nullable Entry find(Application<?> thunk, Hash key) {
    lookups++;
    Result result = results.get(key);
    return result == null
        ? null
        : new Entry(
            new Constant<>(result.value()),
            result.basis(),
            result.graph() == graph ? Entry.THIS_RUN : result.graph(),
            1);
  }

  @Override
  public boolean keepsResults() {
    return true;
  }
}
