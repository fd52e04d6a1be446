package dev.thunkgraph.store.pins;

import dev.thunkgraph.store.layout.PinFiles;
import dev.thunkgraph.store.layout.PinGeneration;
import dev.thunkgraph.store.records.RecordKey;
import dev.thunkgraph.store.storage.LocalStorage;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Writes a change of a pin to both its record and its second copy. The {@link PinGeneration} marks
 * the change as under way until both are on the disk, so at any other time they must agree. The
 * caller holds the upkeep lock.
 */
final class PinChanges {
  private final LocalStorage storage;
  private final PinFiles files;

  /** The pins whose copies were overwritten and are not synced yet. */
  private final Set<String> replaced = new HashSet<>();

  private volatile boolean hasUnconfirmed;

  /** While there are unconfirmed changes, the count that is known to be synced. */
  private long synced;

  /** Whether an earlier change failed or was killed, so that its pin's copies may still differ. */
  private boolean hasUnfinished;

  /** Stays set if a change throws between writing the two copies. */
  private boolean isWriting;

  PinChanges(LocalStorage storage, PinFiles files) {
    this.storage = storage;
    this.files = files;
  }

  /** The change survives a kill; and a loss of power if it syncs, or after {@link #confirm}. */
  void put(String name, byte[] record, boolean syncs) {
    long count = count();
    begin(count);
    byte[] earlier = files.get(name);
    if (earlier != null && !Arrays.equals(earlier, record)) {
      if (replaced.isEmpty()) {
        PinGeneration.sync(files.store);
      }
      replaced.add(name);
    }
    files.put(name, record);
    write(name, record, count + 1);
    hasUnconfirmed = true;
    isWriting = false;
    if (syncs) {
      confirm();
    } else {
      PinGeneration.write(files.store, count + 1, synced, true);
    }
  }

  void remove(String name) {
    long count = count();
    begin(count);
    write(name, null, count + 1);
    storage.sync();
    files.remove(name);
    isWriting = false;
    finish();
  }

  /** Makes the changes so far survive a loss of power. */
  void confirm() {
    if (hasUnconfirmed) {
      storage.sync();
      finish();
    }
  }

  /** Ends a change that an earlier writer began, once the copies have been made to agree. */
  void settle() {
    // A reader then knows that its records are older than the copies.
    storage.put(RecordKey.GENERATION, PinGeneration.recordOf(count() + 1));
    storage.sync();
    hasUnfinished = false;
    isWriting = false;
    finish();
  }

  boolean hasUnconfirmed() {
    return hasUnconfirmed;
  }

  private long count() {
    return PinGeneration.countIn(storage.get(RecordKey.GENERATION));
  }

  private void begin(long count) {
    hasUnfinished |= isWriting;
    isWriting = true;
    if (!hasUnconfirmed) {
      PinGeneration earlier = PinGeneration.read(files.store);
      synced = Math.min(count, earlier.synced());
      hasUnfinished = earlier.isChanging();
      storage.flush();
      PinGeneration.write(files.store, count, synced, true);
    }
  }

  private void write(String name, byte @Nullable [] record, long count) {
    Map<RecordKey, byte @Nullable []> records = new HashMap<>();
    records.put(new RecordKey(RecordKey.pin(name)), record);
    records.put(new RecordKey(RecordKey.GENERATION), PinGeneration.recordOf(count));
    storage.putAll(records);
    storage.flush();
  }

  /** A new copy that a loss of power takes is written again, and so needs no sync. */
  private void finish() {
    replaced.forEach(files::sync);
    replaced.clear();
    long count = count();
    PinGeneration.write(files.store, count, count, hasUnfinished || isWriting);
    hasUnconfirmed = false;
  }
}
