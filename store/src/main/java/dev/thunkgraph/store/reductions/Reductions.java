package dev.thunkgraph.store.reductions;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.MalformedDataException;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.store.Item;
import dev.thunkgraph.store.content.Holds;
import dev.thunkgraph.store.content.ObjectStore;
import dev.thunkgraph.store.errors.DamagedFileException;
import dev.thunkgraph.store.records.ColumnFamily;
import dev.thunkgraph.store.records.RecordKey;
import dev.thunkgraph.store.records.Reduction;
import dev.thunkgraph.store.records.ReductionRecord;
import dev.thunkgraph.store.storage.RecordScan;
import dev.thunkgraph.store.storage.Storage;
import java.lang.ref.Reference;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** The results of thunks, by their keys: the store's memo table. */
@SuppressWarnings("ReachabilityFenceUsage") // After a throw, nothing needs the hold.
public final class Reductions {
  /** Roughly what a reduction takes beyond its value and note. */
  private static final int OVERHEAD = 56;

  private final ObjectStore objects;
  private final Storage storage;
  private final Holds holds;
  private final RaceWinners winners;
  private final LongAdder lookups = new LongAdder();

  public Reductions(ObjectStore objects, Storage storage, RaceWinners winners) {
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
   * opened. It waits for nothing, and reads no file.
   */
  public boolean mayHaveInherited(Hash operator) {
    return storage.mayHaveInherited(operator);
  }

  /** Stores a reduction in the place of any under this key. It is durable after earlier content. */
  public void put(Hash operator, Hash key, Reduction reduction) {
    Value value = reduction.value();
    Hash object = value.size() > ReductionRecord.INLINE_SIZE ? objects.putValue(value) : null;
    holds.addNamedBy(value);
    if (reduction.basis() == Reduction.Basis.KEY) {
      storage.putReduction(operator, key, reduction, object);
    } else {
      storage.uses().advanceTo(winners.since());
      boolean unused = winners.use(Long.MAX_VALUE);
      // A collection must not take this for a dropped winner that had the same key.
      synchronized (holds) {
        storage.putReduction(operator, key, reduction, object);
      }
    }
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

  public void setForgetMarks(byte[] marks) {
    storage.put(RecordKey.FORGET_MARKS, marks);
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

  /** Drops every winner and all that rests on one, even while they are held, since one is lost. */
  public void dropWinners() {
    winners.dropNow();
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
