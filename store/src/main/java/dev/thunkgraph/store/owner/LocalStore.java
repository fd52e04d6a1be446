package dev.thunkgraph.store.owner;

import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.store.Collected;
import dev.thunkgraph.store.Item;
import dev.thunkgraph.store.Verification;
import dev.thunkgraph.store.collection.Collector;
import dev.thunkgraph.store.content.Holds;
import dev.thunkgraph.store.content.ObjectStore;
import dev.thunkgraph.store.disk.DiskStorage;
import dev.thunkgraph.store.errors.DamagedFileException;
import dev.thunkgraph.store.errors.StoreErrors;
import dev.thunkgraph.store.layout.PinFiles;
import dev.thunkgraph.store.layout.StoreHeader;
import dev.thunkgraph.store.layout.WriterLock;
import dev.thunkgraph.store.pins.PinTable;
import dev.thunkgraph.store.protocol.CollectionGoal;
import dev.thunkgraph.store.protocol.Exchange;
import dev.thunkgraph.store.reductions.RaceWinners;
import dev.thunkgraph.store.reductions.Reductions;
import dev.thunkgraph.store.rocks.DatabaseCheck;
import dev.thunkgraph.store.rocks.OpenMode;
import dev.thunkgraph.store.rocks.ReservedSpace;
import dev.thunkgraph.store.runs.Runs;
import dev.thunkgraph.store.storage.LocalStorage;
import dev.thunkgraph.store.storage.MemoryStorage;
import dev.thunkgraph.store.verification.Verifier;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A store whose records this process reaches itself: as their owner, as a reader, or on the heap.
 */
public final class LocalStore implements Maintenance {
  public final StoreParts parts;
  final LocalStorage storage;
  final ObjectStore objects;
  final RaceWinners winners;
  final Runs runs;
  final PinTable pins;

  /** Null but for the owner of a store on disk. */
  private volatile @Nullable StoreService service;

  /** {@code copies} is null for a store that keeps no second copies of its pins. */
  public LocalStore(Digest digest, LocalStorage storage, @Nullable PinFiles copies) {
    this.storage = storage;
    boolean canCollect = storage instanceof DiskStorage disk && disk.isWritable();
    objects = new ObjectStore(digest, storage, new Holds(canCollect));
    winners = new RaceWinners(storage);
    runs = new Runs(storage, null);
    Reductions reductions = new Reductions(objects, storage, winners);
    pins = new PinTable(storage, objects, reductions, winners, copies);
    parts = new StoreParts(storage, objects, reductions, runs, pins, this);
  }

  /** A view of a store as it is now. */
  public static LocalStore forReading(Path folder) {
    StoreHeader.Found header = StoreHeader.require(folder);
    // Its first owner may still be making the database, or have been killed at that.
    return DatabaseCheck.isBlank(folder)
        ? new LocalStore(header.digest(), new MemoryStorage(), null)
        : onDisk(folder, header, OpenMode.READ, null);
  }

  /** Opens or creates a store as its owner, and serves its clients. It takes over the lock. */
  public static LocalStore own(
      Path folder, Optional<Digest> digest, OpenMode access, WriterLock lock) {
    StoreHeader.Found header;
    LocalStore store;
    try {
      header = StoreHeader.readOrCreate(folder, digest);
      if (header.damage() != null && access != OpenMode.REPAIR) {
        throw StoreErrors.needsRepair(folder, header.damage());
      }
      store = onDisk(folder, header, access, lock);
    } catch (RuntimeException | Error e) {
      lock.close();
      throw e;
    }
    try {
      DiskStorage disk = (DiskStorage) store.storage;
      if (header.isLatest()) {
        store.pins.recover(disk.followsRestart());
      } else {
        store.upgrade(folder);
      }
      StoreService service = new StoreService(folder, store, disk);
      store.service = service;
      service.start();
      lock.onPoll(service);
      return store;
    } catch (RuntimeException | Error e) {
      store.close();
      throw e;
    }
  }

  private static LocalStore onDisk(
      Path folder, StoreHeader.Found header, OpenMode access, @Nullable WriterLock lock) {
    LocalStorage storage = new DiskStorage(folder, header.digest(), access, lock);
    if (header.damage() != null) {
      storage.losses().note(header.damage());
    }
    return new LocalStore(header.digest(), storage, new PinFiles(folder));
  }

  /**
   * The header comes last, so a kill leaves the older format. So does a full disk, and so does
   * damage, which may hide pins that have no copies yet.
   */
  private void upgrade(Path folder) {
    pins.restoreCopies();
    if (!ReservedSpace.isFull(folder) && !storage.hasMetDamage()) {
      storage.sync();
      StoreHeader.write(folder, objects.digest);
    }
  }

  /** A way in for a client that has taken the store over. */
  public Exchange connect() {
    return Objects.requireNonNull(service).connect();
  }

  @Override
  public void pin(String name, Item item) {
    pins.put(name, item);
  }

  @Override
  public void movePin(String name, Item item) {
    pins.move(name, item);
  }

  @Override
  public boolean unpin(String name) {
    return pins.remove(name);
  }

  @Override
  public @Nullable Collected collect(CollectionGoal goal) {
    return this.<@Nullable Collected>exclusively(
        () -> {
          StoreService served = service;
          return served == null || served.allowsCollection()
              ? storage.withReserve(() -> collectNow(goal))
              : null;
        });
  }

  private Collected collectNow(CollectionGoal goal) {
    storage.flush();
    long size = storage.size();
    if (size <= goal.least()) {
      // Another process's cap has just seen to it.
      return new Collected(size, size, 0, 0, 0, 0);
    }
    Collector collector = new Collector(storage, objects, winners, runs, pins);
    collector.countAsFreed(goal.freed());
    collector.keepRuns(goal.keptRuns());
    return collector.collect(goal.aim(), goal.most());
  }

  @Override
  public Verification verify() {
    return exclusively(() -> new Verifier(storage, objects, winners, runs, pins, false).run());
  }

  @Override
  public Verification repair() {
    return exclusively(
        () ->
            storage.withReserve(
                () -> new Verifier(storage, objects, winners, runs, pins, true).run()));
  }

  @Override
  public void pauseCollections() {
    storage.throttle().upkeepLock.lock();
  }

  @Override
  public void resumeCollections() {
    storage.throttle().upkeepLock.unlock();
  }

  private <T extends @Nullable Object> T exclusively(Supplier<T> work) {
    pauseCollections();
    try {
      return work.get();
    } catch (DamagedFileException e) {
      throw e.forUser();
    } finally {
      resumeCollections();
    }
  }

  @Override
  public void close() {
    try {
      StoreService served = service;
      if (served != null) {
        served.stop();
      }
      pins.syncMoves();
    } finally {
      storage.close();
    }
  }
}
