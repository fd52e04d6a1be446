package dev.thunkgraph.strategies.scheduler;

import dev.thunkgraph.hashing.Ref;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.store.Store;
import dev.thunkgraph.store.StoreException;
import dev.thunkgraph.store.cache.SharedCache;
import dev.thunkgraph.store.threads.OwnedThreads;
import dev.thunkgraph.strategies.remote.Remote;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Hands results to callers. It first flushes the store, so that a result survives a kill, and it
 * completes futures on threads of its own. So neither a slow write nor a caller's callback holds up
 * a worker.
 */
public final class ResultDelivery implements AutoCloseable {
  /** Past this, being woken adds less than a tenth to a root's time. */
  private static final long LONE_SPIN_NANOS = 300_000;

  private final Store store;
  private final Remote.@Nullable Link link;
  private final @Nullable SharedCache cache;
  private final ReadWriteLock closing = new ReentrantReadWriteLock();
  private final OwnedThreads threads;
  private final SpinWait spin = new SpinWait();
  private final AtomicInteger callers = new AtomicInteger();
  private boolean closed;
  private @Nullable ForkJoinPool pool;

  public ResultDelivery(
      Store store, Remote.@Nullable Link link, @Nullable SharedCache cache, OwnedThreads threads) {
    this.cache = cache;
    this.threads = threads;
    this.link = link;
    this.store = store;
  }

  /** The pool makes up for a callback that joins another future, and its idle threads end. */
  synchronized void execute(Runnable delivery) {
    if (pool == null) {
      pool = new ForkJoinPool(4, this::newThread, null, true);
    }
    pool.execute(delivery);
  }

  private ForkJoinWorkerThread newThread(ForkJoinPool of) {
    ForkJoinWorkerThread thread = ForkJoinPool.defaultForkJoinWorkerThreadFactory.newThread(of);
    return threads.adopt("delivery", thread);
  }

  /**
   * Keeps the winners of races in the store until {@link #releaseWinners}.
   *
   * @return a number that changes when they have been dropped
   */
  long holdWinners() {
    return store.folder().isPresent() ? store.reductions().holdWinners() : 0;
  }

  void dropWinners() {
    store.reductions().dropWinners();
  }

  void releaseWinners() {
    closing.readLock().lock();
    try {
      if (!closed && store.folder().isPresent()) {
        store.reductions().releaseWinners();
      }
    } catch (StoreException e) {
      // They stay until the next collection, and the next flush reports the store.
    } finally {
      closing.readLock().unlock();
    }
  }

  /** Lets the threads end once they have made the deliveries so far. */
  public synchronized void shutDown() {
    if (pool != null) {
      pool.shutdown();
    }
  }

  /** Takes a permit. A small root ends sooner than a caller could fall asleep. */
  void await(Semaphore ended) throws InterruptedException {
    // Other callers have better use for the core.
    long nanos = callers.getAndIncrement() == 0 ? LONE_SPIN_NANOS : SpinWait.WAKE_NANOS;
    try {
      if (ended.availablePermits() == 0) {
        spin.until(() -> ended.availablePermits() > 0, nanos);
      }
      ended.acquire();
    } finally {
      callers.decrementAndGet();
    }
  }

  /** Makes all finished work safe from a kill, and lists what {@code value} names but is absent. */
  List<Ref> flushAndFindMissing(@Nullable Value value, Predicate<Ref> isAtHand) {
    List<Ref> absent = new ArrayList<>(0);
    closing.readLock().lock();
    try {
      if (!closed && (link != null || store.folder().isPresent())) {
        if (link != null && value != null) {
          link.fetch(value.refs(), true);
        }
        store.flush();
        for (Ref ref : value == null ? List.<Ref>of() : new HashSet<>(value.refs())) {
          if (!isAtHand.test(ref) && !store.contents().isComplete(ref)) {
            absent.add(ref);
          }
        }
        if (cache != null && !absent.isEmpty()) {
          cache.fetch(absent, true);
          store.flush();
          absent.removeIf(store.contents()::isComplete);
        }
      }
    } finally {
      closing.readLock().unlock();
    }
    return absent;
  }

  /** Closes the store, which writes out the results of any delivery that is still to come. */
  @Override
  public void close() {
    closing.writeLock().lock();
    try {
      if (!closed) {
        closed = true;
        store.close();
      }
    } finally {
      closing.writeLock().unlock();
    }
  }
}
