package dev.thunkgraph.store;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** One collection: a {@link Survey}, a {@link Cut} and a {@link Sweep}. The caller has the lock. */
final class Collector {
  /** A root of a kind that can be let go is looked into once it takes this part of the budget. */
  private static final int SHARE_OF_ROOTS = 4;

  private static final int MOST_ROUNDS = 3;

  private final Storage storage;
  private final ObjectStore objects;
  private final Winners winners;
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

  Collector(Storage storage, ObjectStore objects, Winners winners, Runs runs, PinTable pins) {
    this.storage = storage;
    this.objects = objects;
    this.winners = winners;
    this.runs = runs;
    this.pins = pins;
    storage.flush();
    pins.compareCopies(false);
    requireNoLoss();
    pins.mend();
    sizeBefore = storage.size();
  }

  /** For bytes beside the database, which the caller has just given back. */
  void countAsFreed(long bytes) {
    sizeBefore += bytes;
  }

  void keepRuns(int count) {
    List<Long> all = runs.numbers();
    if (all.size() > count) {
      pins.requireWhole();
      dropRuns(all.subList(0, all.size() - count));
    }
  }

  /**
   * Collects down to {@code aim}, and again with a lower aim while that leaves over {@code most}.
   */
  Collected collect(long aim, long most) {
    Cut cut = collectWithin(aim - storage.overhead());
    for (int round = 1; round < MOST_ROUNDS && cut.results() > Ages.WINNER; round++) {
      long excess = storage.size() - most;
      if (excess <= 0) {
        break;
      }
      cut = collectWithin(cut.bytes() - 2 * excess);
    }
    if (!isReclaimed && storage.size() > most) {
      throw StoreErrors.noRoomToCollect(sizeBefore - storage.size());
    }
    return new Collected(
        sizeBefore, storage.size(), reductionsDropped, objectsDropped, runsDropped, pinned);
  }

  private Cut collectWithin(long budget) {
    while (true) {
      Cut cut = surveyAndSweep(Math.max(0, budget));
      if (cut != null) {
        storage.losses().discardFiles();
        isReclaimed = storage.reclaim();
        return cut;
      }
    }
  }

  /** After a loss, what seems to be of no use may belong to something that is not seen. */
  private void requireNoLoss() {
    List<String> losses = storage.losses().all();
    if (!losses.isEmpty()) {
      throw new DamagedFileException(losses.get(0));
    }
  }

  /** Null if the survey has led to a change, and must be made again. */
  private @Nullable Cut surveyAndSweep(long budget) {
    try {
      Survey survey = new Survey(storage, objects, winners, pins, startOfOldestRun());
      requireNoLoss();
      if (survey.marks.lacksPinned) {
        pins.requireWhole();
      }
      if (survey.latest > storage.uses().now()) {
        // The clock's record has been lost.
        storage.uses().advanceTo(survey.latest);
        return null;
      }
      Cut cut = Cut.of(survey, runs, budget);
      if (cut.isShort() && letsRootsGo(survey, cut, budget / SHARE_OF_ROOTS)) {
        return null;
      }
      Sweep sweep = new Sweep(storage, objects.holds, survey, cut);
      sweep.run();
      dropRuns(cut.runs());
      reductionsDropped += sweep.reductionsDropped;
      objectsDropped += sweep.objectsDropped;
      pinned = survey.results.at(Ages.PINNED);
      return cut;
    } finally {
      objects.holds.end();
    }
  }

  private boolean letsRootsGo(Survey survey, Cut cut, long share) {
    if (!hasClearedHeap && survey.results.at(Ages.HELD) > share) {
      hasClearedHeap = true;
      // A few bytes of garbage on the heap can hold gigabytes here, and only this shows which do.
      System.gc();
      return true;
    }
    long ofWinners = survey.results.at(Ages.WINNER);
    if (!hasDroppedWinners
        && ofWinners > 0
        && (ofWinners > share || survey.youngestOfRaces > cut.results())) {
      hasDroppedWinners = true;
      return pins.dropWinners();
    }
    return false;
  }

  private long startOfOldestRun() {
    List<Long> all = runs.numbers();
    Runs.Head oldest = all.isEmpty() ? null : runs.head(all.get(0));
    return oldest == null ? storage.uses().opened() : oldest.time();
  }

  private void dropRuns(List<Long> numbers) {
    for (long run : numbers) {
      runsDropped += runs.drop(run) ? 1 : 0;
    }
  }
}
