package dev.thunkgraph.store.reductions;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.MalformedDataException;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.store.Item;
import dev.thunkgraph.store.content.Holds;
import dev.thunkgraph.store.content.ObjectStore;
import dev.thunkgraph.store.errors.DamagedFileException;
import dev.thunkgraph.store.records.ColumnFamily;
import dev.thunkgraph.store.records.OperatorSet;
import dev.thunkgraph.store.records.RecordKey;
import dev.thunkgraph.store.records.Reduction;
import dev.thunkgraph.store.records.ReductionRecord;
import dev.thunkgraph.store.storage.RecordScan;
import dev.thunkgraph.store.storage.Storage;
import java.lang.ref.Reference;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The results of thunks, by their keys: the store's memo table. */
@SuppressWarnings("ReachabilityFenceUsage") // After a throw, nothing needs the hold.
public final class Reductions {
  /** Roughly what a reduction takes beyond its value and note. */
  private static final int OVERHEAD = 56;

  private final ObjectStore objects;
  private final Storage storage;
  private final Holds holds;
  private final Winners winners;
  private final LongAdder lookups = new LongAdder();

  public Reductions(ObjectStore objects, Storage storage, Winners winners) {
    this.holds = objects.holds;
    this.winners = winners;
    this.objects = objects;
    this.storage = storage;
  }

  /**
   * The reduction under a key; null if it is absent or damaged, or its value is. The value is not
   * yet bound to its classes.
   *
   * @param operator the one that a {@link #put} of this key would give: knowing it, most misses
   *     need not go to the disk
   */
  public @Nullable Reduction get(Hash operator, Hash key) {
    lookups.increment();
    return storage.mayHaveReduction(operator, key) ? read(key, true) : null;
  }

  /** As {@link #get(Hash, Hash)}, but a collection does not take this for a use. */
  public @Nullable Reduction peek(Hash operator, Hash key) {
    return storage.mayHaveReduction(operator, key) ? read(key, false) : null;
  }

  /** As {@link #get(Hash, Hash)}, for those who do not know the operator. */
  public @Nullable Reduction get(Hash key) {
    lookups.increment();
    return read(key, true);
  }

  /**
   * False only if each reduction of this operator was given to {@link #put} since the store was
   * opened, or by another process since {@link #catchUp}. It waits for nothing, and reads no file.
   */
  public boolean mayHaveInherited(Hash operator) {
    return storage.mayHaveInherited(operator);
  }

  /** Whether another process may have written to the store since it was opened. It never waits. */
  public boolean isShared() {
    return storage.isShared();
  }

  /** How long the store's owner has held this process up, as by being suspended. It never waits. */
  public long stalledNanos() {
    return storage.stalledNanos();
  }

  /** Sees to it that look-ups find all that other processes have flushed, as a hold does too. */
  public void catchUp() {
    storage.catchUp();
  }

  /** Stores a reduction in the place of any under this key. It is durable after earlier content. */
  public void put(Hash operator, Hash key, Reduction reduction) {
    Hash object = prepare(reduction);
    if (reduction.basis() == Reduction.Basis.KEY) {
      storage.putReduction(operator, key, reduction, object);
    } else {
      // A collection must not take this for a dropped winner that had the same key.
      synchronized (holds) {
        storage.putReduction(operator, key, reduction, object);
      }
    }
    count(reduction, object);
  }

  /**
   * As {@link #put}, for the winner of a race. In one step for all processes, it looks whether
   * another process has stored one that {@code prevails}, and if so leaves that.
   *
   * @return whether it was stored
   */
  public boolean putWinner(
      Hash operator, Hash key, Reduction reduction, Predicate<Reduction> prevails) {
    Hash object = prepare(reduction);
    for (boolean isStored = false; !isStored; ) {
      synchronized (holds) {
        if (!isShared()) {
          storage.putReduction(operator, key, reduction, object);
          break;
        }
      }
      byte[] before = storage.getReduction(key);
      ReductionRecord stored = counted(before);
      Reduction rival = stored == null ? null : withValue(stored);
      if (rival != null && prevails.test(rival)) {
        return false;
      }
      OperatorSet operators = OperatorSet.empty();
      operators.add(operator);
      storage.admit(operators);
      byte[] record = ReductionRecord.toBytes(reduction, object, storage.uses().now());
      synchronized (holds) {
        isStored = storage.compareAndSet(ColumnFamily.REDUCTIONS, key.toBytes(), before, record);
      }
    }
    count(reduction, object);
    return true;
  }

  /**
   * Stores and holds what a reduction names. Returns the object that has its value, if one does.
   */
  private @Nullable Hash prepare(Reduction reduction) {
    Value value = reduction.value();
    Hash object = value.size() > ReductionRecord.INLINE_SIZE ? objects.putValue(value) : null;
    holds.addNamedBy(value);
    if (reduction.basis() != Reduction.Basis.KEY) {
      storage.uses().advanceTo(winners.since());
      boolean unused = winners.use(Long.MAX_VALUE);
    }
    return object;
  }

  private void count(Reduction reduction, @Nullable Hash object) {
    Value value = reduction.value();
    storage
        .throttle()
        .add(OVERHEAD + reduction.note().length + (object == null ? value.size() : 0));
    Reference.reachabilityFence(value);
  }

  public void remove(Hash key) {
    storage.removeReduction(key);
  }

  /** Is shown the key of a reduction, and what made it. */
  public interface Visitor {
    void visit(Hash key, long run, long computation);
  }

  /** Goes through all that are well formed, in time in proportion to their number. */
  public void forEach(Visitor visitor) {
    storage.flush();
    try {
      RecordScan.all(
          storage,
          ColumnFamily.REDUCTIONS,
          (key, record) -> {
            ReductionRecord stored = counted(record);
            if (stored != null) {
              visitor.visit(Hash.read(key, 0), stored.run, stored.computation);
            }
          });
    } catch (DamagedFileException e) {
      throw e.forUser();
    }
  }

  /** Bytes that say which reductions no longer count. No collection drops them. */
  public byte @Nullable [] forgetMarks() {
    return storage.get(RecordKey.FORGET_MARKS);
  }

  /** Replaces the marks if they are still {@code expected}, and returns whether they were. */
  public boolean replaceForgetMarks(byte @Nullable [] expected, byte[] marks) {
    synchronized (objects) {
      return storage.compareAndSet(ColumnFamily.RECORDS, RecordKey.FORGET_MARKS, expected, marks);
    }
  }

  /** How many times {@code get} has been called since the store was opened. */
  public long lookups() {
    return lookups.sum();
  }

  /**
   * Keeps every winner of a race until {@link #releaseWinners}, for work that may yet derive a
   * reduction from one.
   *
   * @return a number that changes when the winners have been dropped, after which the caller must
   *     not store anything that rests on one that it still remembers
   */
  public long holdWinners() {
    return winners.hold();
  }

  public void releaseWinners() {
    winners.release();
  }

  /** Drops every winner and all that rests on one, even while they are held. */
  public void dropWinners() {
    winners.dropNow(false);
  }

  /** As {@link #dropWinners}, since one of them is lost. */
  public void loseWinners() {
    winners.dropNow(true);
  }

  /**
   * How often any process has called {@link #loseWinners}, as of the latest flush. A race may then
   * go another way, so work that was under way may have results of both.
   */
  public long lostWinners() {
    return winners.losses();
  }

  /** The record under a key, with no use noted; null if it is absent or does not count. */
  public @Nullable ReductionRecord stored(Hash key) {
    return counted(storage.getReduction(key));
  }

  /** Null if the record is absent or malformed, or went with the winners. */
  public @Nullable ReductionRecord counted(byte @Nullable [] record) {
    ReductionRecord stored = ReductionRecord.parse(record);
    return stored == null || winners.isVoid(stored.basis, stored.time) ? null : stored;
  }

  private @Nullable Reduction read(Hash key, boolean isUse) {
    while (true) {
      int sweeps = holds.sweeps();
      ReductionRecord stored = stored(key);
      Reduction reduction = stored == null ? null : withValue(stored);
      if (stored == null || reduction == null) {
        if (storage.hasMetDamage() && holds.isEnabled()) {
          winners.distrust();
        }
        return null;
      }
      if (stored.basis != Reduction.Basis.KEY && !winners.use(stored.time)) {
        return null;
      }
      try {
        holds.addNamedBy(reduction.value());
      } catch (MalformedDataException damaged) {
        return null;
      }
      // Otherwise the reduction and its content may have gone before that was held.
      if (sweeps == holds.sweeps()) {
        if (isUse) {
          storage.uses().note(key);
        }
        return reduction;
      }
    }
  }

  /** Null if the object that holds its value is gone. */
  private @Nullable Reduction withValue(ReductionRecord stored) {
    byte[] value =
        stored.object == null ? stored.inlineValue() : objects.read(Item.Kind.VALUE, stored.object);
    return value == null ? null : stored.toReduction(value, objects.digest);
  }
}
