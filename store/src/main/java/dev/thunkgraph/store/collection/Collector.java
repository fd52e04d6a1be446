package dev.thunkgraph.store.collection;

import dev.thunkgraph.store.Collected;
import dev.thunkgraph.store.content.ObjectStore;
import dev.thunkgraph.store.errors.DamagedFileException;
import dev.thunkgraph.store.errors.StoreErrors;
import dev.thunkgraph.store.pins.PinTable;
import dev.thunkgraph.store.reductions.RaceWinners;
import dev.thunkgraph.store.runs.Runs;
import dev.thunkgraph.store.storage.LocalStorage;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Runs one garbage collection: a {@link MarkPhase}, the choice of {@link Cutoffs}, and a {@link
 * SweepPhase}. The caller holds the upkeep lock.
 */
public final class Collector {
  /** Held objects, or winners of races, are reconsidered once they take this part of the budget. */
  private static final int SHARE_OF_ROOTS = 4;

  private static final int MOST_ROUNDS = 3;

  private final LocalStorage storage;
  private final ObjectStore objects;
  private final RaceWinners winners;
  private final Runs runs;
  private final PinTable pins;
  private long sizeBefore;
  private long reductionsDropped;
  private long objectsDropped;
  private long runsDropped;
  private long pinned;
  private boolean isReclaimed;
  private boolean hasClearedHeap;
  private boolean hasDroppedWinners;

  public Collector(
      LocalStorage storage, ObjectStore objects, RaceWinners winners, Runs runs, PinTable pins) {
    this.storage = storage;
    this.objects = objects;
    this.winners = winners;
    this.runs = runs;
    this.pins = pins;
    storage.flush();
    pins.compareCopies(false);
    requireNoLoss();
    pins.restoreCopies();
    sizeBefore = storage.size();
  }

  /** For bytes beside the database, which the caller has just given back. */
  public void countAsFreed(long bytes) {
    sizeBefore += bytes;
  }

  public void keepRuns(int count) {
    List<Long> all = runs.numbers();
    if (all.size() > count) {
      pins.requireWhole();
      dropRuns(all.subList(0, all.size() - count));
    }
  }

  /**
   * Collects down to {@code aim}, and again with a lower aim while that leaves over {@code most}.
   */
  public Collected collect(long aim, long most) {
    Cutoffs cutoffs = collectWithin(aim - storage.overhead());
    for (int round = 1; round < MOST_ROUNDS && cutoffs.results() > AgeHistogram.WINNER; round++) {
      long excess = storage.size() - most;
      if (excess <= 0) {
        break;
      }
      cutoffs = collectWithin(cutoffs.bytes() - 2 * excess);
    }
    if (!isReclaimed && storage.size() > most) {
      throw StoreErrors.noRoomToCollect(sizeBefore - storage.size());
    }
    return new Collected(
        sizeBefore, storage.size(), reductionsDropped, objectsDropped, runsDropped, pinned);
  }

  private Cutoffs collectWithin(long budget) {
    while (true) {
      Cutoffs cutoffs = markAndSweep(Math.max(0, budget));
      if (cutoffs != null) {
        storage.losses().discardFiles();
        isReclaimed = storage.reclaim();
        return cutoffs;
      }
    }
  }

  /** After a loss, an object that seems unreferenced may belong to a record that cannot be read. */
  private void requireNoLoss() {
    List<String> losses = storage.losses().all();
    if (!losses.isEmpty()) {
      throw new DamagedFileException(losses.get(0));
    }
  }

  /** Null if marking has led to a change, and must be done again. */
  private @Nullable Cutoffs markAndSweep(long budget) {
    try {
      MarkPhase marked = new MarkPhase(storage, objects, winners, pins, startOfOldestRun());
      requireNoLoss();
      if (marked.marks.lacksPinned) {
        pins.requireWhole();
      }
      if (marked.latest > storage.uses().now()) {
        // The clock's record has been lost.
        storage.uses().advanceTo(marked.latest);
        return null;
      }
      Cutoffs cutoffs = Cutoffs.of(marked, runs, budget);
      if (cutoffs.isShort() && letsRootsGo(marked, cutoffs, budget / SHARE_OF_ROOTS)) {
        return null;
      }
      SweepPhase sweep = new SweepPhase(storage, objects.holds, marked, cutoffs);
      sweep.run();
      dropRuns(cutoffs.runs());
      reductionsDropped += sweep.reductionsDropped;
      objectsDropped += sweep.objectsDropped;
      pinned = marked.results.at(AgeHistogram.PINNED);
      return cutoffs;
    } finally {
      objects.holds.end();
    }
  }

  private boolean letsRootsGo(MarkPhase marked, Cutoffs cutoffs, long share) {
    if (!hasClearedHeap && marked.results.at(AgeHistogram.HELD) > share) {
      hasClearedHeap = true;
      objects.holds.clearHeap();
      return true;
    }
    long ofWinners = marked.results.at(AgeHistogram.WINNER);
    if (!hasDroppedWinners
        && ofWinners > 0
        && (ofWinners > share || marked.youngestOfRaces > cutoffs.results())) {
      hasDroppedWinners = true;
      return pins.dropWinners();
    }
    return false;
  }

  private long startOfOldestRun() {
    // A process that opened the store early may have begun its run late.
    return runs.numbers().stream()
        .map(runs::head)
        .filter(Objects::nonNull)
        .mapToLong(Runs.Head::time)
        .min()
        .orElse(storage.uses().opened());
  }

  private void dropRuns(List<Long> numbers) {
    for (long run : numbers) {
      runsDropped += runs.drop(run) ? 1 : 0;
    }
  }
}
