package dev.thunkgraph.store.owner;

import dev.thunkgraph.store.Item;
import dev.thunkgraph.store.StoreException;
import dev.thunkgraph.store.disk.DiskStorage;
import dev.thunkgraph.store.protocol.SessionChanges;
import dev.thunkgraph.store.records.OperatorSet;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * What the owner keeps for one client: the content that it holds, its runs, and whether it holds
 * the winners of races or has paused collections. Until the client has joined, it may hold
 * anything.
 */
final class ClientSession {
  /** Where the client writes large files. */
  final Path folder;

  private final LocalStore store;
  private final DiskStorage disk;
  private final Set<Item> held = new HashSet<>();
  private final Set<Long> runs = new HashSet<>();

  /** The operators of the reductions of other clients, and of those before it. It guards itself. */
  private final OperatorSet others = OperatorSet.empty();

  /** That of its latest connection, while that is open. */
  private volatile @Nullable RequestHandler handler;

  private volatile boolean isKnown;
  private volatile boolean pausesCollections;
  private boolean holdsWinners;

  /** How many reductions it has written, from a random start that tells one owner from the next. */
  private long ownWrites = ThreadLocalRandom.current().nextLong();

  ClientSession(LocalStore store, DiskStorage disk, Path folder) {
    this.store = store;
    this.disk = disk;
    this.folder = folder;
    store.runs.countUnknownWriters(1);
    setHoldsWinners(true);
  }

  /** The client says afresh all that it holds. */
  synchronized void join(RequestHandler by, SessionChanges all, List<Long> itsRuns) {
    handler = by;
    Set<Item> dropped = new HashSet<>(held);
    all.held().forEach(dropped::remove);
    apply(all);
    dropped.forEach(this::release);
    itsRuns.forEach(this::addRun);
  }

  /**
   * The first request after a join is the one that the last owner may have left half done. It has
   * now been made again, so no file of it is taken for garbage.
   */
  synchronized void markKnown() {
    if (!isKnown) {
      isKnown = true;
      store.runs.countUnknownWriters(-1);
    }
  }

  /** The caller holds this object's monitor. */
  void apply(SessionChanges changes) {
    disk.uses().advanceTo(changes.clock());
    changes.released().forEach(this::release);
    for (Item item : changes.held()) {
      if (item.kind() != Item.Kind.THUNK && held.add(item)) {
        store.objects.holds.lease(item);
      }
    }
    changes.uses().forEach(disk.uses()::note);
    pausesCollections = changes.pausesCollections();
    if (changes.usesWinners()) {
      boolean unused = store.winners.use(Long.MAX_VALUE);
    }
    setHoldsWinners(changes.holdsWinners());
  }

  synchronized void addRun(long run) {
    runs.add(run);
    store.runs.setLive(run, true);
  }

  void noteOperators(OperatorSet operators) {
    synchronized (others) {
      others.addAll(operators);
    }
  }

  /** The operators of the reductions that it has not written itself. */
  OperatorSet operatorsOfOthers() {
    OperatorSet operators = disk.written();
    synchronized (others) {
      operators.addAll(others);
    }
    return operators;
  }

  synchronized void countWrite() {
    ownWrites++;
  }

  /** A number that changes when any other process writes a reduction. */
  synchronized long writesOfOthers() {
    return disk.reductionWrites() - ownWrites;
  }

  boolean isServedBy(RequestHandler asker) {
    return asker.equals(handler);
  }

  synchronized void disconnect(RequestHandler by) {
    if (isServedBy(by)) {
      handler = null;
    }
  }

  boolean isConnected() {
    return handler != null;
  }

  boolean allowsCollection() {
    return isKnown && !pausesCollections;
  }

  /** Its lease has ended. */
  synchronized void end() {
    List.copyOf(held).forEach(this::release);
    runs.forEach(run -> store.runs.setLive(run, false));
    markKnown();
    setHoldsWinners(false);
  }

  private void release(Item item) {
    if (held.remove(item)) {
      store.objects.holds.endLease(item);
    }
  }

  private void setHoldsWinners(boolean holds) {
    if (holds == holdsWinners) {
      return;
    }
    holdsWinners = holds;
    try {
      if (holds) {
        long unused = store.winners.hold();
      } else {
        store.winners.release();
      }
    } catch (StoreException cannotDropThem) {
      // The next flush reports the store.
    }
  }
}
