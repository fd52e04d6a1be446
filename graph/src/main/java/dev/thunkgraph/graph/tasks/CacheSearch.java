package dev.thunkgraph.graph.tasks;

import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.Constant;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.basis.Basis;
import dev.thunkgraph.graph.basis.OutsideReads;
import dev.thunkgraph.graph.keys.KeyHasher;
import dev.thunkgraph.graph.memo.CandidateResults;
import dev.thunkgraph.graph.memo.Memo;
import dev.thunkgraph.graph.memo.Observed;
import dev.thunkgraph.graph.memo.SharedResults;
import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.store.cache.SharedCache;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One task's search of the shared cache, which holds no thread while it waits: each key in turn,
 * and each result under it, until one holds. An observed call is sought among its candidates.
 */
final class CacheSearch {
  final List<Hash> keys;

  /** The result, once the search has ended with one. For a candidate, with all its reads. */
  Memo.@Nullable Entry found;

  private final SharedResults shared;
  private final Application<?> thunk;
  private final Operator operator;
  private final boolean isCall;
  private final Queue<SharedCache.Result> results = new ArrayDeque<>();
  private int keysAsked;

  /** What {@link #step} will make {@link #found}, if it gives true. */
  private Memo.@Nullable Entry chosen;

  private CompletableFuture<Boolean> step = CompletableFuture.completedFuture(false);

  /** {@code key} is that of the task's call, or else of its thunk as built. */
  CacheSearch(SharedResults shared, RunnableTask task, Hash key) {
    this.shared = shared;
    this.thunk = task.thunk();
    this.operator = task.operator();
    this.isCall = task.call != null;
    Digest digest = task.environment.digest();
    List<Hash> all =
        isObserved()
            ? CandidateResults.keysOf(task.call(), new KeyHasher(digest), digest)
            : List.of(key);
    boolean isForgotten =
        shared.isForgotten(operator, key)
            || all.stream().anyMatch(each -> shared.isForgotten(operator, each));
    this.keys = isForgotten ? List.of() : all;
  }

  boolean isObserved() {
    return operator.body() instanceof Observed;
  }

  /**
   * Goes on as far as it can without waiting.
   *
   * @param ofArguments whether a candidate's read of the call's arguments holds
   * @return what to wait for before the next call; null once it has ended
   */
  @Nullable CompletableFuture<?> advance(
      Predicate<Basis> holds, Predicate<OutsideReads.Read> ofArguments) {
    while (step.isDone()) {
      if (step.join()) {
        found = chosen;
        return null;
      }
      SharedCache.Result next = results.poll();
      if (next != null) {
        chosen = shared.entryOf(next, thunk);
        if (chosen != null && isValid(chosen, holds, ofArguments)) {
          step = shared.secure(next.value());
        }
      } else if (keysAsked < keys.size()) {
        step = shared.find(operator, isCall, keys.get(keysAsked++)).thenApply(this::take);
      } else {
        return null;
      }
    }
    return step;
  }

  private boolean take(List<SharedCache.Result> answer) {
    results.addAll(answer);
    return false;
  }

  private boolean isValid(
      Memo.Entry entry, Predicate<Basis> holds, Predicate<OutsideReads.Read> ofArguments) {
    if (!isObserved()) {
      return holds.test(entry.basis());
    }
    OutsideReads reads = entry.basis().reads;
    Value value = ((Constant<?>) entry.thunk()).value();
    return reads != null
        && keys.stream().noneMatch(key -> shared.isForgotten(operator, key, value))
        && reads.reads.stream().allMatch(ofArguments)
        && holds.test(CandidateResults.outsideOf(entry.basis()));
  }
}
