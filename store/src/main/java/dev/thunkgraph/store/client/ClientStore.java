package dev.thunkgraph.store.client;

import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.store.Collected;
import dev.thunkgraph.store.Item;
import dev.thunkgraph.store.StoreException;
import dev.thunkgraph.store.Verification;
import dev.thunkgraph.store.content.Holds;
import dev.thunkgraph.store.content.ObjectStore;
import dev.thunkgraph.store.errors.StoreErrors;
import dev.thunkgraph.store.layout.PinFiles;
import dev.thunkgraph.store.layout.StoreHeader;
import dev.thunkgraph.store.layout.WriterLock;
import dev.thunkgraph.store.owner.LocalStore;
import dev.thunkgraph.store.owner.Maintenance;
import dev.thunkgraph.store.owner.StoreParts;
import dev.thunkgraph.store.pins.PinTable;
import dev.thunkgraph.store.protocol.CollectionGoal;
import dev.thunkgraph.store.protocol.Fields;
import dev.thunkgraph.store.protocol.Request;
import dev.thunkgraph.store.reductions.Reductions;
import dev.thunkgraph.store.rocks.OpenMode;
import dev.thunkgraph.store.rocks.ReservedSpace;
import dev.thunkgraph.store.runs.Runs;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A store that another process owns. Its thread keeps in touch with the owner, so that a new one
 * soon learns what this process holds, and gives up the holds that it no longer needs.
 */
public final class ClientStore implements Maintenance {
  private static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
  private static final long LEAST_NANOS_BETWEEN_REVIEWS = TimeUnit.SECONDS.toNanos(1);

  /** A review of the holds is followed by this many times its length with none. */
  private static final int REST_PER_REVIEW = 50;

  private final OwnerLink link;
  private final ClientStorage storage;
  private final Holds holds;
  private final StoreParts parts;
  private final Object reviewing = new Object();
  private int heapClears;
  private volatile long nextReview = System.nanoTime() + LEAST_NANOS_BETWEEN_REVIEWS;
  private volatile boolean hasMovedPin;
  private volatile boolean closed;
  private @Nullable Thread thread;

  private ClientStore(Path folder, Digest digest, OwnerLink link) {
    this.link = link;
    storage = new ClientStorage(folder, link);
    holds = new Holds(link);
    ObjectStore objects = new ObjectStore(digest, storage, holds);
    Reductions reductions = new Reductions(objects, storage, new ClientWinners(link, storage));
    PinTable pins = new PinTable(storage, objects, reductions, null, new PinFiles(folder));
    parts =
        new StoreParts(storage, objects, reductions, new Runs(storage, link::beginRun), pins, this);
  }

  /** Opens a store whose lock another has: as a client, or as the owner if that ends first. */
  public static StoreParts open(
      Path folder, Optional<Digest> wanted, OpenMode access, Consumer<String> onWait) {
    StoreHeader.Found header;
    // The owner may only just be creating the store.
    OwnerWait wait = new OwnerWait(folder, onWait, false);
    for (; (header = StoreHeader.read(folder, wanted)) == null; wait.pause()) {
      WriterLock lock = WriterLock.tryAcquire(folder);
      if (lock != null) {
        return LocalStore.own(folder, wanted, access, lock).parts;
      }
      wait.checkInterrupt();
    }
    if (header.damage() != null && access != OpenMode.REPAIR) {
      throw StoreErrors.needsRepair(folder, header.damage());
    }
    if (access != OpenMode.WRITE) {
      new ReservedSpace(folder).release();
    }
    OwnerLink link = new OwnerLink(folder, header.digest(), access, onWait);
    WriterLock lock;
    try {
      lock = link.joinOrLock();
      if (lock == null) {
        if (header.damage() != null) {
          StoreHeader.write(folder, header.digest());
        }
        return new ClientStore(folder, header.digest(), link).start();
      }
    } catch (RuntimeException | Error e) {
      link.close();
      throw e;
    }
    link.close();
    return LocalStore.own(folder, wanted, access, lock).parts;
  }

  private StoreParts start() {
    storage.catchUp();
    thread = storage.background().start("store-lease", this::keepInTouch);
    return parts;
  }

  private void keepInTouch() {
    while (!closed) {
      LockSupport.parkNanos(TICK_NANOS);
      try {
        if (!closed) {
          link.call(Request.NOTHING, OwnerLink.NO_ARGUMENTS);
          if (!clearHeapIfAsked() && System.nanoTime() - nextReview >= 0) {
            reviewHolds();
          }
        }
      } catch (StoreException | OutOfMemoryError e) {
        // The next caller meets the same failure if it lasts.
      }
    }
  }

  private boolean clearHeapIfAsked() {
    synchronized (reviewing) {
      int asked = link.heapClears;
      if (asked == heapClears) {
        return false;
      }
      heapClears = asked;
      holds.clearHeap();
      reviewHolds();
      return true;
    }
  }

  /** Tells the owner what this process holds no more. */
  private void reviewHolds() {
    synchronized (reviewing) {
      locked(link.held::beginReview);
      long began = System.nanoTime();
      List<Item> used = holds.held();
      long rest = REST_PER_REVIEW * (System.nanoTime() - began);
      locked(() -> link.held.keep(used));
      // A write that is still here may be all that names such content.
      storage.flush();
      locked(link.held::releaseUnused);
      link.call(Request.NOTHING, OwnerLink.NO_ARGUMENTS);
      nextReview = System.nanoTime() + Math.max(LEAST_NANOS_BETWEEN_REVIEWS, rest);
    }
  }

  private void locked(Runnable step) {
    link.lock.lock();
    try {
      step.run();
    } finally {
      link.lock.unlock();
    }
  }

  @Override
  public void pin(String name, Item item) {
    changePin(Request.PIN, name, item);
  }

  @Override
  public void movePin(String name, Item item) {
    hasMovedPin = true;
    changePin(Request.MOVE_PIN, name, item);
  }

  private void changePin(Request request, String name, Item item) {
    storage.flush();
    link.callAside(
        request,
        out -> {
          Fields.writeText(out, name);
          Fields.writeItem(out, item);
        },
        false);
  }

  /** It looks first, since the owner would find no pin if the request had to be repeated. */
  @Override
  public boolean unpin(String name) {
    if (!parts.pins().has(name)) {
      return false;
    }
    link.callAside(Request.UNPIN, out -> Fields.writeText(out, name), false);
    return true;
  }

  @Override
  public @Nullable Collected collect(CollectionGoal goal) {
    int askedBefore = link.heapClears;
    Collected first = collectOnce(goal);
    if (first == null || link.heapClears == askedBefore || first.sizeAfter() <= goal.aim()) {
      return first;
    }
    // Held content was in the way, and some of that may be garbage on this heap.
    clearHeapIfAsked();
    Collected second = collectOnce(goal);
    return second == null
        ? first
        : new Collected(
            first.sizeBefore(),
            second.sizeAfter(),
            first.reductions() + second.reductions(),
            first.objects() + second.objects(),
            first.runs() + second.runs(),
            second.pinned());
  }

  private @Nullable Collected collectOnce(CollectionGoal goal) {
    // What has not been sent yet cannot be released.
    link.call(Request.NOTHING, OwnerLink.NO_ARGUMENTS);
    reviewHolds();
    Collected done = Fields.readCollected(link.callAside(Request.COLLECT, goal::writeTo, true));
    link.call(Request.NOTHING, OwnerLink.NO_ARGUMENTS);
    return done;
  }

  @Override
  public Verification verify() {
    return check(Request.VERIFY);
  }

  @Override
  public Verification repair() {
    return check(Request.REPAIR);
  }

  private Verification check(Request request) {
    storage.flush();
    return Fields.readVerification(link.callAside(request, OwnerLink.NO_ARGUMENTS, true));
  }

  @Override
  public void pauseCollections() {
    link.pauses.incrementAndGet();
    try {
      link.callAside(Request.AWAIT_COLLECTION, OwnerLink.NO_ARGUMENTS, false);
    } catch (RuntimeException | Error e) {
      resumeCollections();
      throw e;
    }
  }

  /** The owner learns of it with the next request. */
  @Override
  public void resumeCollections() {
    link.pauses.decrementAndGet();
  }

  @Override
  public void close() {
    closed = true;
    LockSupport.unpark(thread);
    try {
      if (hasMovedPin) {
        hasMovedPin = false;
        link.callAside(Request.SYNC_PINS, OwnerLink.NO_ARGUMENTS, false);
      }
    } finally {
      storage.close();
    }
  }
}
