package dev.thunkgraph.strategies.journal;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.thunkgraph.graph.ExecutionGraph;
import dev.thunkgraph.graph.Rewrite;
import dev.thunkgraph.graph.history.RunSummary;
import dev.thunkgraph.graph.history.record.RunRecorder;
import dev.thunkgraph.graph.keys.KeyHasher;
import dev.thunkgraph.graph.memo.StoreMemo;
import dev.thunkgraph.graph.tasks.StateCheck;
import dev.thunkgraph.hashing.code.FingerprintException;
import dev.thunkgraph.store.Store;
import dev.thunkgraph.store.StoreException;
import dev.thunkgraph.store.threads.OwnedThreads;
import dev.thunkgraph.strategies.Listener;
import dev.thunkgraph.strategies.Stats;
import dev.thunkgraph.strategies.queues.MemoryBudget;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The stream of a graph's rewrites, on its way to the store, the history and the listener. The
 * graph's owner only appends to it, in batches. Those are consumed in order by a thread of their
 * own, or by a caller who needs them to have been, and never by the owner.
 */
public final class Journal implements Consumer<Rewrite> {
  private static final int FIRST_SIZE = 32;
  private static final int BATCH_SIZE = 4096;
  private static final int MOST_BATCHES = 64;
  private static final long BATCH_BYTES = 1 << 20;
  private static final long PATIENCE_NANOS = TimeUnit.MICROSECONDS.toNanos(500);

  /**
   * Some rewrites, in the first {@code size} places.
   *
   * @param bytes those of the large values in them
   * @param lateChanges see {@link StateCheck#lateChanges}, as of the first
   * @param whenSaved is for the graph's owner to run once they are consumed
   * @param stats the engine's as of the last, if the record of the run is to be published
   * @param then is for the consumer to run once they are consumed
   */
  @SuppressWarnings("ArrayRecordComponent")
  private record Batch(
      Rewrite[] rewrites,
      int size,
      long bytes,
      int lateChanges,
      Runnable whenSaved,
      @Nullable Stats stats,
      @Nullable Runnable then) {}

  /** What the journal needs of its engine. */
  public interface Host {
    /** See {@link ExecutionGraph#whenSaved}. The graph's owner calls it. */
    Runnable whenSaved();

    StateCheck stateCheck();

    /** The store or the listener has thrown. The caller does not own the graph. */
    void onFault(RuntimeException fault);

    /** Anything else was thrown, and the stream has a gap. */
    void onBroken(Throwable cause);
  }

  private final Store store;
  private final StoreMemo memo;

  /** What the record calls the run; null if there is to be no record. */
  private final @Nullable String title;

  private final @Nullable ListenerCalls listener;
  private final Host host;
  private final boolean isRecording;
  private final ThreadPoolExecutor thread;
  private final ConcurrentLinkedQueue<Batch> batches = new ConcurrentLinkedQueue<>();
  private final AtomicInteger waitingBatches = new AtomicInteger();
  private final AtomicLong waitingBytes = new AtomicLong();
  private final AtomicBoolean isScheduled = new AtomicBoolean();
  private volatile @Nullable Runnable saved;
  private volatile boolean isBroken;
  private volatile long sealedBatches;
  private volatile long consumedBatches;

  // The owner's side.
  private final RewriteSizes sizes = new RewriteSizes();
  private Rewrite[] filling = new Rewrite[FIRST_SIZE];
  private int size;
  private long bytes;
  private int lateChanges;
  private boolean isBehind;
  private boolean hasUnpublished;
  private @Nullable Runnable lastSaved;

  // The consumer's side.
  private final ReentrantLock consuming = new ReentrantLock();
  private final KeyHasher keys;
  private volatile @Nullable RunRecorder recorder;

  /** A store that has just failed would fail again, and slowly, for each result in the queue. */
  private @Nullable RuntimeException storeFailure;

  public Journal(
      Store store,
      StoreMemo memo,
      @Nullable Listener listener,
      @Nullable String title,
      OwnedThreads threads,
      Host host) {
    this.store = store;
    this.memo = memo;
    this.title = title;
    this.host = host;
    this.listener = listener == null ? null : new ListenerCalls(listener);
    this.isRecording = store.folder().isPresent() && title != null;
    this.keys = new KeyHasher(store.digest());
    this.thread = threads.newSingleThread("journal");
  }

  /** Whether anything takes all the rewrites of the graph. */
  public boolean isConsumed() {
    return listener != null || memo.keepsResults();
  }

  public boolean isRecording() {
    return isRecording;
  }

  /** Whether this thread is in a call of the listener. */
  public boolean isConsuming() {
    return consuming.isHeldByCurrentThread();
  }

  /** Begins the record of the run, unless it has begun. Call it ahead of any rewrite. */
  public void beginRecord() {
    if (isRecording && recorder == null) {
      synchronized (this) {
        if (recorder == null) {
          RunRecorder begun = new RunRecorder(store, Objects.requireNonNull(title));
          memo.setRun(begun.number());
          recorder = begun;
        }
      }
    }
  }

  /** Begins the record, and returns how many bytes it may take; 0 if there is to be none. */
  public long recordLimit() {
    beginRecord();
    RunRecorder record = recorder;
    return record == null ? 0 : record.limit();
  }

  // The owner's side.

  @Override
  public void accept(Rewrite rewrite) {
    if (size == 0) {
      lateChanges = host.stateCheck().lateChanges();
    } else if (size == filling.length) {
      filling = Arrays.copyOf(filling, BATCH_SIZE);
    }
    filling[size++] = rewrite;
    bytes += sizes.of(rewrite);
    if (size == BATCH_SIZE || bytes >= BATCH_BYTES) {
      passOn();
    }
  }

  /** Has the journal's thread consume all that has come so far. */
  public void passOn() {
    seal(null, null);
    wake();
  }

  /** As {@link #passOn()}, and the consumer then runs {@code then}. */
  public void passOn(Runnable then) {
    seal(null, then);
    wake();
  }

  /** A listener is told at once. */
  public void passOnToListener() {
    if (listener != null && size > 0) {
      passOn();
    }
  }

  /**
   * As {@link #passOn}, and hands the store the record of the run, so that other processes can
   * inspect it.
   */
  public void publish(Stats stats) {
    if (isRecording && (hasUnpublished || size > 0)) {
      seal(stats, null);
      hasUnpublished = false;
      wake();
    }
  }

  /** Leaves all that has come so far to the next {@link #drain}. */
  public void seal() {
    seal(null, null);
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // Only the graph's owner writes it.
  private void seal(@Nullable Stats stats, @Nullable Runnable then) {
    if (size == 0 && stats == null && then == null) {
      return;
    }
    Batch batch = new Batch(filling, size, bytes, lateChanges, host.whenSaved(), stats, then);
    filling = new Rewrite[size == BATCH_SIZE ? BATCH_SIZE : FIRST_SIZE];
    waitingBatches.addAndGet(weightOf(batch));
    waitingBytes.addAndGet(bytes);
    batches.add(batch);
    sealedBatches = sealedBatches + 1;
    size = 0;
    bytes = 0;
    hasUnpublished = true;
    isBehind = isBehind(1);
  }

  private static int weightOf(Batch batch) {
    return batch.size + FIRST_SIZE;
  }

  private boolean isBehind(int divisor) {
    return waitingBatches.get() > MOST_BATCHES * BATCH_SIZE / divisor
        || waitingBytes.get() > MemoryBudget.UNSAVED_BYTES / divisor;
  }

  private void wake() {
    if (!batches.isEmpty() && !thread.isShutdown() && isScheduled.compareAndSet(false, true)) {
      thread.execute(this::consumeWhileDue);
    }
  }

  /** Tells the graph what has been saved, and returns whether workers should let it catch up. */
  public boolean checkProgress() {
    Runnable latest = saved;
    if (latest != lastSaved && latest != null) {
      lastSaved = latest;
      latest.run();
    }
    if (isBehind) {
      isBehind = isBehind(1) && !isBroken;
      wake();
    }
    return isBehind;
  }

  // Anyone but the owner.

  /** Waits until the consumer has caught up by half. */
  public void awaitConsumer() {
    while (isBehind(2) && !isBroken) {
      LockSupport.parkNanos(PATIENCE_NANOS);
    }
  }

  private void consumeWhileDue() {
    do {
      consumeSealed();
      isScheduled.set(false);
    } while (!batches.isEmpty() && !isBroken && isScheduled.compareAndSet(false, true));
  }

  /** Returns once all that was sealed before the call has been consumed. */
  public void drain() {
    host.stateCheck().checkRest();
    if (!isConsuming()) {
      consumeSealed();
    }
  }

  /**
   * A thread whose batches another has consumed meanwhile needs no turn at the lock. So many
   * callers do not each wait for the next to be woken.
   */
  private void consumeSealed() {
    try {
      for (long due = sealedBatches; consumedBatches < due && !isBroken; ) {
        if (consuming.tryLock()
            || Uninterruptibles.tryLockUninterruptibly(
                consuming, PATIENCE_NANOS, TimeUnit.NANOSECONDS)) {
          consumeOneAndUnlock();
        }
      }
    } catch (RuntimeException | Error e) {
      breakDown(e);
    }
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // It is written under the consumer's lock.
  private void consumeOneAndUnlock() {
    try {
      Batch batch = isBroken ? null : batches.poll();
      if (batch != null) {
        consume(batch);
        saved = batch.whenSaved;
        waitingBytes.addAndGet(-batch.bytes);
        waitingBatches.addAndGet(-weightOf(batch));
        storeFailure = batches.isEmpty() ? null : storeFailure;
        consumedBatches = consumedBatches + 1;
      }
    } catch (RuntimeException | Error e) {
      // Whoever drains next must learn of the gap.
      breakDown(e);
    } finally {
      consuming.unlock();
    }
  }

  private void breakDown(Throwable cause) {
    while (!batches.isEmpty()) {
      batches.poll();
    }
    try {
      host.onBroken(cause);
    } finally {
      isBroken = true;
    }
  }

  private void consume(Batch batch) {
    RunRecorder record = recorder;
    boolean hasLost = false;
    boolean isOfItsKeys = host.stateCheck().checkRest() == batch.lateChanges;
    for (int i = 0; i < batch.size; i++) {
      Rewrite rewrite = batch.rewrites[i];
      try {
        if (record != null) {
          record.record(rewrite, keys);
        }
        if (storeFailure == null && isOfItsKeys) {
          memo.save(rewrite, keys);
        } else if (storeFailure != null) {
          hasLost |= rewrite instanceof Rewrite.Memoized || rewrite instanceof Rewrite.Traced;
        }
      } catch (StoreException | FingerprintException e) {
        storeFailure = e;
        hasLost = true;
      }
      if (listener != null) {
        tell(listener, rewrite);
      }
    }
    if (hasLost && storeFailure != null) {
      host.onFault(storeFailure);
    }
    if (batch.stats != null) {
      publish(batch.stats, false);
    }
    if (batch.then != null) {
      batch.then.run();
    }
  }

  private void tell(ListenerCalls to, Rewrite rewrite) {
    try {
      to.tell(rewrite);
    } catch (RuntimeException e) {
      host.onFault(e);
    }
  }

  private void publish(Stats stats, boolean closed) {
    RunRecorder record = recorder;
    try {
      if (record != null) {
        long cached = listener == null ? stats.cached() : listener.countCached(stats);
        record.publish(
            new RunSummary.Counts(
                stats.executed(), cached, stats.linked(), stats.cancelled(), stats.failed()),
            closed);
      }
    } catch (StoreException e) {
      host.onFault(e);
    }
  }

  /** Consumes what has been sealed, and ends the record of the run. */
  public void close(Stats stats) {
    thread.shutdown();
    consumeSealed();
    consuming.lock();
    try {
      if (!isBroken) {
        publish(stats, true);
      }
    } finally {
      consuming.unlock();
    }
  }
}
