package dev.thunkgraph.store;

import dev.thunkgraph.store.content.ObjectStore;
import dev.thunkgraph.store.keptfolders.KeptFolders;
import dev.thunkgraph.store.owner.Maintenance;
import dev.thunkgraph.store.owner.StoreParts;
import dev.thunkgraph.store.protocol.CollectionGoal;
import dev.thunkgraph.store.records.RecordKey;
import dev.thunkgraph.store.rocks.ReservedSpace;
import dev.thunkgraph.store.storage.RecordScan;
import dev.thunkgraph.store.storage.Storage;
import dev.thunkgraph.store.threads.BackgroundTasks;
import dev.thunkgraph.store.threads.Threads;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Collects, verifies and repairs a store. One of these goes on at a time, while other threads and
 * processes read and write. An interrupt stops it with a {@code CancellationException}, and harms
 * nothing.
 *
 * <p>A collection never drops what is pinned, or what any process holds: see {@link Contents}.
 */
public final class Upkeep {
  /** The store, what is written meanwhile and the copy come to just over twice the limit. */
  private static final double SHARE_OF_ROOM = 0.4;

  private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(25);

  /** The clients of a new owner have all joined it long before, unless one is suspended. */
  private static final int PATIENT_POLLS = 80;

  private final Storage storage;
  private final ObjectStore objects;
  private final Maintenance maintenance;
  private final Consumer<String> onWait;
  private final KeptFolders folders;
  private final boolean inMemory;
  private @Nullable Thread capThread;

  Upkeep(StoreParts parts, KeptFolders folders, boolean inMemory, Consumer<String> onWait) {
    this.storage = parts.storage();
    this.objects = parts.objects();
    this.maintenance = parts.maintenance();
    this.onWait = onWait;
    this.folders = folders;
    this.inMemory = inMemory;
  }

  /** How many bytes the store takes on the disk; in memory, how many its records have. */
  public long size() {
    storage.flush();
    return storage.size();
  }

  /**
   * Drops only the content that no reduction names and no run on record has used, and each {@link
   * dev.thunkgraph.store.keptfolders.KeptFolder} that is not lent.
   */
  public Collected collect() {
    return collect(Long.MAX_VALUE);
  }

  /** As {@link #collect(long, int)}, with no more runs dropped than the size calls for. */
  public Collected collect(long maxSize) {
    return collect(maxSize, Integer.MAX_VALUE);
  }

  /**
   * Drops what {@link #collect()} does, and then what was used least recently, until the store
   * takes at most {@code maxSize} bytes or has only its roots left. The space comes back at once.
   *
   * @param keptRuns the records of all but this many of the latest runs are dropped first
   * @throws StoreException if the store is read-only, or in memory with no {@link #cap}; or, with
   *     nothing dropped, if a loss has not been {@linkplain #repair repaired} or a pin is not whole
   */
  public Collected collect(long maxSize, int keptRuns) {
    checkCollectable(Math.min(maxSize, keptRuns));
    CollectionGoal goal = new CollectionGoal(-1, maxSize, maxSize, keptRuns, folders.clear());
    Collected done = collectSoon(goal);
    if (done == null) {
      onWait.accept(
          "waiting to collect: another process is importing or exporting, or has been suspended"
              + " since the store had another owner");
    }
    while (done == null) {
      done = collectSoon(goal);
    }
    return done;
  }

  /** Null if other processes have not allowed it for a while. */
  private @Nullable Collected collectSoon(CollectionGoal goal) {
    Collected done = maintenance.collect(goal);
    for (int polls = 0; done == null && polls < PATIENT_POLLS; polls++) {
      Threads.pause(POLL_NANOS);
      RecordScan.checkInterrupt();
      done = maintenance.collect(goal);
    }
    return done;
  }

  /**
   * From now on, has a thread collect down to three quarters of {@code maxSize} whenever the store
   * has nearly reached it. Writers that get an eighth ahead of that thread wait. On a disk with no
   * room for twice the size, it begins earlier. Closing the store leaves it within the size, unless
   * more is pinned.
   *
   * <p>A store in memory tracks holds only from this call on, so it keeps all earlier content.
   *
   * @throws StoreException if the store is read-only
   */
  public synchronized void cap(long maxSize) {
    if (inMemory && maxSize >= 0 && !objects.holds.isEnabled()) {
      beginTracking();
    }
    checkCollectable(maxSize);
    if (maxSize == Long.MAX_VALUE || capThread != null) {
      throw new IllegalArgumentException("a store takes one size cap, below Long.MAX_VALUE");
    }
    folders.fitInto(maxSize - storage.size());
    storage.throttle().setCap(maxSize);
    try {
      capThread = storage.background().start("store-cap", () -> keepUnder(maxSize));
    } finally {
      if (capThread == null) {
        // Writers would wait for it for ever.
        storage.throttle().setCap(Long.MAX_VALUE);
      }
    }
  }

  private void beginTracking() {
    objects.holds.enable();
    storage.uses().beginJournal();
    storage.flush();
    for (Item.Kind kind : RecordKey.OBJECT_KINDS) {
      RecordScan.kind(
          storage,
          RecordKey.prefix(kind),
          (key, head) -> objects.holds.add(this, kind, RecordKey.hashIn(key)));
    }
  }

  public boolean hasCap() {
    return storage.throttle().cap() != Long.MAX_VALUE;
  }

  /** Checks every record, every digest, and that reductions and pins have their content. */
  public Verification verify() {
    return maintenance.verify();
  }

  /**
   * As {@link #verify}, and drops what is damaged, so that it will be made again. A loss that it
   * has reported is not reported again, but for a pin that is not whole.
   */
  public Verification repair() {
    return maintenance.repair();
  }

  /** Ends the cap with a last collection, in which nothing is held any more. */
  synchronized void close() {
    Thread thread = capThread;
    if (thread == null) {
      return;
    }
    capThread = null;
    long cap = storage.throttle().cap();
    storage.throttle().setCap(Long.MAX_VALUE);
    thread.interrupt();
    BackgroundTasks.join(thread);
    objects.holds.clear();
    folders.fitInto(cap - size());
    folders.close();
    long room = cap - Math.min(cap / 4, ReservedSpace.sizeFor(cap));
    if (!inMemory && !Thread.currentThread().isInterrupted() && size() > room) {
      Collected unused =
          collectSoon(new CollectionGoal(room, cap / 4 * 3, room, Integer.MAX_VALUE, 0));
    }
  }

  private void keepUnder(long cap) {
    long afterLast = 0;
    try {
      for (long written; (written = storage.throttle().awaitWrites()) > 0; ) {
        try {
          long size = size();
          long limit = limitOf(cap, size + storage.freeSpace());
          storage.throttle().setLimit(limit);
          folders.fitInto(limit - size);
          // Roots may take more than the limit, and collecting again at once would not help.
          long least = Math.max(limit - limit / 16, afterLast + Math.max(limit, afterLast) / 8);
          if (size > least) {
            Collected done =
                maintenance.collect(
                    new CollectionGoal(least, limit / 4 * 3, Long.MAX_VALUE, Integer.MAX_VALUE, 0));
            afterLast = done == null ? afterLast : done.sizeAfter();
          }
        } catch (RuntimeException | Error e) {
          storage.throttle().fail(e);
        }
        storage.throttle().release(written);
      }
    } catch (InterruptedException closing) {
      // The thread that closes the store makes the last collection.
    }
  }

  /** A collection copies what it keeps, so it must begin while the disk has room for that. */
  private static long limitOf(long cap, long room) {
    return Math.min(cap, (long) (SHARE_OF_ROOM * (double) Math.max(cap, room)));
  }

  private void checkCollectable(long limit) {
    if (limit < 0) {
      throw new IllegalArgumentException("a limit cannot be negative, but got " + limit);
    }
    if (!objects.holds.isEnabled()) {
      throw new StoreException(
          inMemory
              ? "a store in memory is collected only under a size cap: set one when you create it"
              : "only a store that is open for writing is collected");
    }
  }
}
