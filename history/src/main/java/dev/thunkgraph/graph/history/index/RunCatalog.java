package dev.thunkgraph.graph.history.index;

import dev.thunkgraph.graph.history.Address;
import dev.thunkgraph.graph.history.HistoryException;
import dev.thunkgraph.graph.history.record.RunRecord;
import dev.thunkgraph.hashing.MalformedDataException;
import dev.thunkgraph.store.StoreException;
import dev.thunkgraph.store.runs.Runs;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Gives the record and the index of each run in a store, and caches the indexes. Unless it indexes
 * lazily, it is safe for many threads, so that two graphs can be built at once.
 */
public final class RunCatalog {
  /** Bytes of heap for each step of an index, with the graphs that are built from it. */
  private static final int STEP_BYTES = 200;

  /**
   * A record is indexed lazily if it is over this size, and several times that of the run in the
   * query.
   */
  private static final long LONG_BYTES = 2 << 20;

  private static final int LONG_FACTOR = 4;

  private final Runs runs;

  /** A larger record is indexed on demand. */
  private final long mostBytes;

  private final Map<Long, Slot> slots = new ConcurrentHashMap<>();

  /** The cached index of one run. Its monitor is held while the index is built. */
  private static final class Slot {
    volatile @Nullable RunIndex index;
    boolean isRefused;
  }

  public RunCatalog(Runs runs) {
    this(runs, Long.MAX_VALUE);
  }

  private RunCatalog(Runs runs, long mostBytes) {
    this.runs = runs;
    this.mostBytes = mostBytes;
  }

  /**
   * The catalog to use for a query about one run. If some earlier run is far longer, it is one that
   * indexes such runs lazily.
   */
  public RunCatalog forQueryOf(long run) {
    long most = Math.max(LONG_BYTES, LONG_FACTOR * runs.size(run));
    for (long other : runs.numbers()) {
      if (other < run && runs.size(other) > most) {
        return new RunCatalog(runs, most);
      }
    }
    return this;
  }

  public boolean indexesLazily() {
    return mostBytes < Long.MAX_VALUE;
  }

  public boolean isKept(long run) {
    return runs.summary(run).isPresent();
  }

  public RunRecord record(long run) {
    if (!isKept(run)) {
      throw noRun(run, runs.numbers());
    }
    return new RunRecord(runs, run);
  }

  public RunIndex index(long run) {
    Slot slot = slotOf(run);
    synchronized (slot) {
      RunIndex index = slot.index;
      if (index == null) {
        RunRecord record = record(run);
        index =
            record.size() > mostBytes && record.hasDirectory()
                ? RunIndex.onDemand(record)
                : record.scan(new RunIndex(record));
        slot.index = index;
      }
      return index;
    }
  }

  /**
   * The index of a run that a query can do without: null if it is gone or damaged, or memory is
   * short.
   */
  public @Nullable RunIndex indexIfAvailable(long run) {
    Slot slot = slotOf(run);
    synchronized (slot) {
      if (slot.index == null && !slot.isRefused) {
        slot.isRefused = true;
        try {
          return isKept(run) && !isOverBudget() ? index(run) : null;
        } catch (StoreException | MalformedDataException damaged) {
          return null;
        }
      }
      return slot.index;
    }
  }

  /**
   * Builds the graph of a run on the common pool. The result is null if that fails, or if this
   * catalog is lazy.
   */
  public CompletableFuture<@Nullable RunGraph> graphAsync(long run) {
    if (indexesLazily()) {
      return CompletableFuture.<@Nullable RunGraph>completedFuture(null);
    }
    // The caller then builds the graph itself, which reports the failure.
    return CompletableFuture.<@Nullable RunGraph>supplyAsync(() -> new RunGraph(this, run))
        .exceptionally(failure -> null);
  }

  /** Drops every cached index but these, if the indexes take much of the heap. */
  public void evictAllBut(List<RunIndex> kept) {
    if (isOverBudget()) {
      slots.keySet().retainAll(kept.stream().map(index -> index.record.number).toList());
    }
  }

  /** The kept runs, newest first. */
  public List<Long> newestFirst() {
    List<Long> numbers = new ArrayList<>(runs.numbers());
    Collections.reverse(numbers);
    return numbers;
  }

  private Slot slotOf(long run) {
    Slot slot = slots.get(run);
    return slot != null ? slot : slots.computeIfAbsent(run, unused -> new Slot());
  }

  private boolean isOverBudget() {
    long steps = 0;
    for (Slot slot : slots.values()) {
      RunIndex index = slot.index;
      steps += index == null ? 0 : index.stepCount();
    }
    return steps * STEP_BYTES > Runtime.getRuntime().maxMemory() / 2;
  }

  public static HistoryException noComputation(Address address) {
    return new HistoryException("run " + address.run() + " has no computation " + address.id());
  }

  public static HistoryException noRuns() {
    return new HistoryException("the store has no runs yet");
  }

  private static HistoryException noRun(long run, List<Long> kept) {
    if (kept.isEmpty()) {
      return noRuns();
    }
    return new HistoryException(
        "there is no run "
            + run
            + ": the oldest that the store keeps is "
            + kept.get(0)
            + ", and the latest is "
            + kept.get(kept.size() - 1));
  }
}
