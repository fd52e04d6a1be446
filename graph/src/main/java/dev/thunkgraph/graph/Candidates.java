package dev.thunkgraph.graph;

import com.google.common.cache.CacheBuilder;
import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Value;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The latest results of the {@link Observed} calls that have one first argument. A candidate's
 * reads are what it asked of the other arguments, and their one part is what it read of the
 * outside.
 *
 * <p>In a memo they lie in numbered slots of one key, and are never moved, so that each is
 * collected by its own last use. A graph whose memo keeps nothing has them here.
 */
final class Candidates {
  static final int MOST = 8;

  /** In the place of a sensor, for a question about the arguments. */
  static final String ARGUMENTS = "arguments";

  private static final int MOST_KEYS_IN_MEMORY = 100_000;

  private final Memo memo;
  private volatile @Nullable Map<Hash, List<Memo.Entry>> inMemory;

  Candidates(Memo memo) {
    this.memo = memo;
  }

  static Hash keyOf(Hash key, int slot) {
    return slot == 0 ? key : new Hash(key.word0() ^ slot, key.word1(), key.word2(), key.word3());
  }

  /**
   * The keys of a call's lists. With three arguments or more it has a narrower one first, by all
   * but the last, so that many calls with one first argument do not push each other out.
   */
  static List<Hash> keysOf(Application<?> call, KeyHasher keys, Digest digest) {
    Hash wide = keys.ofTraces(call.operator(), call.valueAt(0));
    if (call.arity() < 3) {
      return List.of(wide);
    }
    List<String> hashes = new ArrayList<>();
    for (int i = 0; i < call.arity() - 1; i++) {
      hashes.add(call.valueAt(i).hash(digest.newHasher()).toString());
    }
    return List.of(keys.ofTraces(call.operator(), Value.of(hashes)), wide);
  }

  /** False if no call of this operator can be answered by the trace of another. */
  boolean mayHaveTraces(Operator operator) {
    return operator.body() instanceof Observed
        && (inMemory != null || memo.mayHave(operator, true));
  }

  /** The result of a candidate that holds. The others go to {@code rejected}, newest first. */
  Memo.@Nullable Entry find(
      Application<?> call,
      Hash key,
      UnaryOperator<String> answers,
      Predicate<Basis> holds,
      List<Memo.Entry> rejected) {
    Map<Hash, List<Memo.Entry>> kept = inMemory;
    List<Memo.Entry> own = kept == null ? List.of() : listIn(kept, key);
    for (int slot = 0; slot < (kept == null ? MOST : own.size()); slot++) {
      Memo.Entry entry = kept == null ? memo.peek(call, keyOf(key, slot)) : own.get(slot);
      OutsideReads reads = entry == null ? null : entry.basis().reads;
      if (entry == null || reads == null) {
        continue;
      }
      if (reads.reads.stream().allMatch(read -> holds(read, answers))
          && holds.test(outsideOf(entry.basis()))) {
        if (kept == null) {
          // This counts as its use.
          memo.find(call, keyOf(key, slot));
        }
        return new Memo.Entry(
            entry.thunk(), outsideOf(entry.basis()), entry.run(), entry.computation());
      }
      rejected.add(entry);
    }
    rejected.sort(
        Comparator.comparing(Memo.Entry::run, Long::compareUnsigned)
            .thenComparingLong(Memo.Entry::computation)
            .reversed());
    return null;
  }

  static boolean holds(OutsideReads.Read read, UnaryOperator<String> answers) {
    return Outside.hashOf(answers.apply(read.question())).equals(read.answer());
  }

  private static Basis outsideOf(Basis candidate) {
    Set<OutsideReads> parts = Objects.requireNonNull(candidate.reads).parts;
    return Basis.of(candidate.classes, candidate.expiry, parts.stream().findAny().orElse(null));
  }

  /** Adds the result of an observed run. For the graph's owner. */
  void add(Task task, Hash key, Value value, List<OutsideReads.Read> ofArguments) {
    Basis own = task.basis();
    OutsideReads reads =
        new OutsideReads(ofArguments, own.reads == null ? Set.of() : Set.of(own.reads));
    Basis basis = Basis.ofCandidate(own.expiry, reads);
    if (memo.keepsResults()) {
      task.graph.rewriter.emit(
          new Rewrite.Memoized(task.node.id(), task.operator(), null, key, value, basis));
      return;
    }
    Map<Hash, List<Memo.Entry>> kept = inMemory;
    if (kept == null) {
      kept =
          CacheBuilder.newBuilder()
              .maximumSize(MOST_KEYS_IN_MEMORY)
              .softValues()
              .<Hash, List<Memo.Entry>>build()
              .asMap();
      inMemory = kept;
    }
    List<Memo.Entry> entries = new ArrayList<>();
    entries.add(
        new Memo.Entry(new Constant<>(value), basis, Memo.Entry.THIS_RUN, task.node.number()));
    listIn(kept, key).stream().limit(MOST - 1).forEach(entries::add);
    kept.put(key, entries);
  }

  void dropFromMemory() {
    inMemory = null;
  }

  private static List<Memo.Entry> listIn(Map<Hash, List<Memo.Entry>> kept, Hash key) {
    return kept.getOrDefault(key, List.of());
  }
}
