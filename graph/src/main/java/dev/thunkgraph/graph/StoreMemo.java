package dev.thunkgraph.graph;

import dev.thunkgraph.hashing.ByteReader;
import dev.thunkgraph.hashing.ByteWriter;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Ref;
import dev.thunkgraph.hashing.UnencodableException;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.hashing.code.FingerprintException;
import dev.thunkgraph.hashing.code.Fingerprints;
import dev.thunkgraph.store.Reduction;
import dev.thunkgraph.store.Store;
import dev.thunkgraph.store.StoreException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A store's reductions as the memo of one graph, for that graph's owner.
 *
 * <p>The note of a reduction says what its value is. With none, it is the result. Otherwise the
 * first byte is {@link #CONDITIONAL} for a result that is followed by its {@link UnkeyedCode}, or
 * {@link #EXPANSION} for the {@link ThunkEncoding} of the thunk to go on with, or {@link #TRACE}
 * for the result of a {@link Trace}.
 */
public final class StoreMemo implements Memo {
  private static final byte CONDITIONAL = 1;
  private static final byte EXPANSION = 2;
  static final byte TRACE = 3;

  private static final byte[] NO_NOTE = {};
  private static final byte[] EXPANSION_NOTE = {EXPANSION};

  /** An expansion is saved only if that takes about a tenth of the time that it took to make. */
  private static final long NANOS_PER_SAVED_BYTE = 200;

  private static final long LEAST_SAVED_NANOS = 20_000;
  private static final long MOST_SAVED_BYTES = 64 << 20;

  private final Store store;
  private final boolean onDisk;
  private final boolean isCapped;
  private final boolean hidden;
  private final Consumer<StoreException> onFailure;
  private long run;
  private long winnerDrops;
  private boolean hasSavedExpansion;
  private volatile boolean checksContent;
  private volatile Predicate<Ref> isElsewhere = ref -> false;

  // In memory, the graph keeps every untainted result. So traces are of use only for another tree.
  private volatile boolean hasTracesOutsideGraph;
  private volatile @Nullable Value onlyTracedTree;

  // One result is remembered under several keys in a row.
  private @Nullable Recalled lastResult;
  private @Nullable Reduction lastReduction;

  /**
   * A memo on {@code store}.
   *
   * @param hidden whether to hide what is stored, so that it runs again, and to leave it as it is
   * @param onFailure is told when the store fails, since a rewrite cannot be left half done
   */
  public StoreMemo(Store store, boolean hidden, Consumer<StoreException> onFailure) {
    this.hidden = hidden;
    this.store = store;
    this.onDisk = store.folder().isPresent();
    this.hasTracesOutsideGraph = onDisk;
    this.isCapped = store.upkeep().hasCap();
    this.onFailure = onFailure;
  }

  /** Whether the value of a reduction is a result, and not a thunk to go on with. */
  public static boolean isResult(Reduction stored) {
    return stored.note().length == 0 || stored.note()[0] != EXPANSION;
  }

  /** Sets the number of the run that new reductions are credited to. */
  public void setRun(long run) {
    this.run = run;
  }

  /** While this is on, a reduction that names absent content is dropped in place of being used. */
  public void setChecksContent(boolean checksContent) {
    this.checksContent = checksContent;
    hasTracesOutsideGraph = true;
  }

  /** Content that the store lacks does not count as absent if {@code isElsewhere} says so. */
  public void setElsewhere(Predicate<Ref> isElsewhere) {
    this.isElsewhere = isElsewhere;
  }

  /** Results in memory stay in the graph, which has them indexed already. */
  @Override
  public boolean keepsResults() {
    return onDisk;
  }

  /** Content cannot be collected while a value that names it is held. */
  @Override
  public boolean wantsBack(Value value) {
    return isCapped && !value.refs().isEmpty();
  }

  /**
   * Keeps the winners of races in the store until {@link #releaseWinners}.
   *
   * @return whether they were dropped since the last call, so that the graph must forget them too
   */
  public boolean holdWinners() {
    long before = winnerDrops;
    winnerDrops = store.reductions().holdWinners();
    return winnerDrops != before;
  }

  public void releaseWinners() {
    try {
      store.reductions().releaseWinners();
    } catch (StoreException e) {
      onFailure.accept(e);
    }
  }

  @Override
  public @Nullable Recalled recall(Application<?> thunk, Hash key) {
    return hidden || Asking.isQuestion(thunk.operator()) ? null : find(thunk, key);
  }

  @Override
  public boolean isOwn(Recalled recalled) {
    return recalled.run() == run;
  }

  /** What is stored under the key, even if it is hidden. */
  public @Nullable Recalled find(Application<?> thunk, Hash key) {
    if (!onDisk && !(hasSavedExpansion && thunk.operator().kind() == Operator.Kind.EXPANDING)) {
      return null;
    }
    try {
      Reduction stored = store.reductions().get(thunk.operator().fingerprint().hash(), key);
      if (stored == null) {
        return null;
      }
      if (!isUsable(stored.value())) {
        store.reductions().remove(key);
        return null;
      }
      return read(stored, thunk);
    } catch (FingerprintException changed) {
      // Running the operator reports this, as a failure of its own computation.
      return null;
    } catch (StoreException e) {
      onFailure.accept(e);
      return null;
    }
  }

  /**
   * False if a question about {@code tree} can have no trace, unless the graph has its result too.
   * Any thread may call this.
   */
  boolean mayHaveTraces(Value tree) {
    Value only = onlyTracedTree;
    return hasTracesOutsideGraph || (only != null && !only.equals(tree));
  }

  /** Any thread may call this. */
  @Nullable Reduction findTrace(Operator operator, Hash key) {
    return hidden ? null : store.reductions().get(operator.fingerprint().hash(), key);
  }

  /** Any thread may call this. */
  boolean isUsable(Value value) {
    for (Ref ref : checksContent ? value.refs() : List.<Ref>of()) {
      if (!store.contents().isComplete(ref) && !isElsewhere.test(ref)) {
        return false;
      }
    }
    return true;
  }

  private static @Nullable Recalled read(Reduction stored, Application<?> thunk) {
    byte[] note = stored.note();
    Set<Class<?>> unkeyedCode =
        note.length > 0 && note[0] == CONDITIONAL
            ? UnkeyedCode.read(new ByteReader(note, 1, note.length - 1), thunk)
            : Set.of();
    Optional<Value> value = stored.value().bind(new ClassFinder(thunk));
    if (unkeyedCode == null || value.isEmpty()) {
      return null;
    }
    for (Class<?> type : value.get().classes()) {
      Fingerprints.ofClass(type);
    }
    Object result = new Constant<>(value.get());
    if (note.length > 0 && note[0] == EXPANSION) {
      @Nullable Object[] made = ThunkEncoding.decode((List<?>) value.get().get());
      result = made[made.length - 1];
    }
    return result == null
        ? null
        : new Recalled(
            (Thunk<?>) result,
            UnkeyedCode.withBasis(unkeyedCode, stored),
            stored.run(),
            stored.computation());
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // Only the very same result is worth a check.
  public void remember(Operator operator, Hash key, Recalled result) {
    if (Asking.isQuestion(operator)) {
      return;
    }
    Reduction reduction = lastReduction;
    Reduction.Basis basis = basisOf(operator, result.unkeyedCode());
    if (reduction == null || result != lastResult || reduction.basis() != basis) {
      Value value = ((Constant<?>) result.thunk()).value();
      reduction =
          new Reduction(value, run, result.computation(), noteOf(result.unkeyedCode()), basis);
      lastResult = result;
      lastReduction = reduction;
    }
    put(operator, key, reduction);
  }

  private static Reduction.Basis basisOf(Operator operator, Set<Class<?>> unkeyedCode) {
    if (unkeyedCode.isEmpty() || !UnkeyedCode.hasRace(unkeyedCode)) {
      return Reduction.Basis.KEY;
    }
    return operator.kind() == Operator.Kind.SHORT_CIRCUITING
        ? Reduction.Basis.WINNER
        : Reduction.Basis.DERIVED;
  }

  private static byte[] noteOf(Set<Class<?>> unkeyedCode) {
    if (unkeyedCode.isEmpty() || !UnkeyedCode.hasCode(unkeyedCode)) {
      return NO_NOTE;
    }
    ByteWriter note = new ByteWriter(128);
    note.writeByte(CONDITIONAL);
    UnkeyedCode.write(unkeyedCode, note);
    return note.toBytes();
  }

  /**
   * Encodes what an expanding operator returned, if saving it costs much less than making it again
   * would. Any thread may call this.
   *
   * @param nanos how long the operator took
   */
  public static @Nullable Value encodeExpansion(Thunk<?> result, long nanos) {
    if (nanos < LEAST_SAVED_NANOS || !(result instanceof Application<?> thunk)) {
      return null;
    }
    ThunkEncoding encoding =
        new ThunkEncoding(Math.min(MOST_SAVED_BYTES, nanos / NANOS_PER_SAVED_BYTE));
    try {
      return encoding.add(thunk) < 0 ? null : Value.of(encoding.rows());
    } catch (UnencodableException nestedTooDeep) {
      return null;
    }
  }

  /** Saves an expansion, so that a run that does not reach its value need not repeat it. */
  public void rememberExpansion(Task task, Value encoded) {
    hasSavedExpansion = true;
    if (!hidden) {
      put(task, task.key(), encoded, EXPANSION_NOTE);
    }
  }

  /** Saves the trace of a task whose result the graph is about to take, if it has one. */
  public void rememberTrace(Task task) {
    if (task.inquiry != null && task.inquiry.update != null) {
      Value tree = task.arguments[0];
      if (task.node.isTainted() || mayHaveTraces(tree)) {
        hasTracesOutsideGraph = true;
      } else if (onlyTracedTree == null) {
        onlyTracedTree = tree;
      }
      task.inquiry.update.apply(this, task);
    }
  }

  void put(Task task, Hash key, Value value, byte[] note) {
    Reduction.Basis basis =
        basisOf(task.operator(), task.inquiry == null ? Set.of() : task.inquiry.unkeyedCode);
    put(task.operator(), key, new Reduction(value, run, task.id().number(), note, basis));
  }

  void put(Operator operator, Hash key, Reduction reduction) {
    Hash identity = operator.fingerprint().hash();
    try {
      if (!hidden || store.reductions().get(identity, key) == null) {
        store.reductions().put(identity, key, reduction);
      }
    } catch (StoreException e) {
      onFailure.accept(e);
    }
  }
}
