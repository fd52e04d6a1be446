package dev.thunkgraph.store.rocks;

import dev.thunkgraph.store.StoreException;
import dev.thunkgraph.store.records.ColumnFamily;
import dev.thunkgraph.store.threads.BackgroundTasks;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.rocksdb.CompactionOptions;
import org.rocksdb.CompressionType;
import org.rocksdb.SstFileMetaData;

/**
 * Merges RocksDB's table files. It replaces RocksDB's automatic compaction, which would take a core
 * from a big run and start over in each short process.
 *
 * <ul>
 *   <li>While the store is open, a thread merges once records have stopped arriving in bursts, or
 *       when files are very many. Closing abandons that merge.
 *   <li>Closing makes one merge of its own, within a budget that is small until files pile up.
 * </ul>
 *
 * <p>A merge takes neighbours in age, none of which holds over half of their bytes. So a record is
 * rewritten only into a file of twice the size, and the number of files is logarithmic.
 */
public final class Compactor {
  private static final List<ColumnFamily> MERGED =
      List.of(ColumnFamily.RECORDS, ColumnFamily.REDUCTIONS);
  private static final int FEWEST_TO_MERGE = 6;
  private static final int CROWDED = 48;
  private static final int CROWDED_IN_BURST = 96;
  private static final long CLOSING_BUDGET = 2 << 20;
  private static final int MOST_DOUBLINGS = 6;
  private static final long BURST_BUDGET = 256 << 20;
  private static final long IDLE_NANOS = 1_000_000_000;

  /** With more than this in the log, closing costs less than every later reader's replay. */
  private static final long LONG_LOG = 256 << 10;

  private final Database database;
  private final BackgroundTasks background;
  private final Set<String> unmergeable = ConcurrentHashMap.newKeySet();
  private final ReentrantLock merging = new ReentrantLock();
  private final Map<ColumnFamily, Integer> bursts = new ConcurrentHashMap<>();
  private volatile long lastBurst = System.nanoTime();
  private volatile boolean mergingWhileIdle;
  private volatile boolean inBackground;
  private volatile boolean aborted;
  private @Nullable Future<?> lastMerge;

  public Compactor(Database database, BackgroundTasks background) {
    this.background = background;
    this.database = database;
  }

  /** Says that a burst of writes is under way, and aborts a merge that was begun while idle. */
  public void yieldToBurst(ColumnFamily family) {
    bursts.merge(family, 1, Integer::sum);
    lastBurst = System.nanoTime();
    synchronized (this) {
      if (mergingWhileIdle) {
        abort();
      }
    }
  }

  /** Runs {@code work} with no merge going on in the background. */
  public void exclusively(Runnable work) {
    synchronized (this) {
      abort();
    }
    merging.lock();
    try {
      work.run();
    } finally {
      merging.unlock();
    }
  }

  /**
   * Makes one file of each family, which leaves out all that has been removed or replaced.
   *
   * @param hasRoomForBoth whether the families may be copied at the same time
   */
  public void mergeAll(boolean hasRoomForBoth) {
    database.write(RocksConnection::flushTables);
    Future<?> reductions = background.run(() -> mergeWhole(ColumnFamily.REDUCTIONS));
    try {
      if (!hasRoomForBoth) {
        BackgroundTasks.await(reductions);
      }
      mergeWhole(ColumnFamily.RECORDS);
    } finally {
      BackgroundTasks.await(reductions);
    }
  }

  private void mergeWhole(ColumnFamily family) {
    List<String> names = files(family).stream().map(SstFileMetaData::fileName).toList();
    if (names.size() > 1) {
      database.write(merging(family, names));
    }
  }

  private void abort() {
    if (inBackground) {
      aborted = true;
      database.call(
          "write to",
          open -> {
            open.rocks.abortAllCompactions();
            open.rocks.resumeAllCompactions();
            return true;
          });
    }
  }

  /** Starts a merge in the background, if one is due that copies no more than {@code room}. */
  public void tick(long room) {
    boolean isIdle = System.nanoTime() - lastBurst > IDLE_NANOS;
    for (ColumnFamily family : MERGED) {
      List<SstFileMetaData> files = files(family);
      List<String> chosen =
          isIdle || files.size() >= CROWDED_IN_BURST
              ? choose(files, isIdle ? room : Math.min(room, BURST_BUDGET))
              : List.of();
      if (!chosen.isEmpty() && (lastMerge == null || lastMerge.isDone())) {
        lastMerge = background.run(() -> mergeUnlessBusy(family, chosen, isIdle));
      }
    }
  }

  private void mergeUnlessBusy(ColumnFamily family, List<String> names, boolean isIdle) {
    if (merging.tryLock()) {
      try {
        aborted = false;
        mergingWhileIdle = isIdle;
        inBackground = true;
        merge(family, names);
      } finally {
        synchronized (this) {
          inBackground = false;
        }
        merging.unlock();
      }
    }
  }

  /**
   * Flushes a long log and merges a little. All is in the log already, so a failure loses nothing.
   */
  public void beforeClose() {
    if (database.loggedBytes() > LONG_LOG) {
      attempt(RocksConnection::flushTables);
    }
    for (ColumnFamily family : MERGED) {
      List<SstFileMetaData> files = files(family);
      // A big run does not wait for its own files to be merged.
      int inherited = files.size() - bursts.getOrDefault(family, 0);
      int doublings = Math.min(MOST_DOUBLINGS, Math.max(0, inherited - CROWDED) / 8);
      long budget = CLOSING_BUDGET << doublings;
      List<String> chosen = choose(files, budget);
      while (!chosen.isEmpty() && !merge(family, chosen)) {
        chosen = choose(files, budget);
      }
    }
  }

  /** Newest first. */
  private List<SstFileMetaData> files(ColumnFamily family) {
    return database.call("read", open -> open.files(family));
  }

  /** The longest stretch of files that is worth merging and fits the budget; or none. */
  private List<String> choose(List<SstFileMetaData> files, long budget) {
    List<SstFileMetaData> best = List.of();
    for (int first = 0;
        first + Math.max(best.size() + 1, FEWEST_TO_MERGE) <= files.size();
        first++) {
      long total = 0;
      long largest = 0;
      for (int last = first; last < files.size(); last++) {
        SstFileMetaData file = files.get(last);
        total += file.size();
        largest = Math.max(largest, file.size());
        if (total > budget || file.beingCompacted() || unmergeable.contains(file.fileName())) {
          break;
        }
        int count = last - first + 1;
        if (count >= FEWEST_TO_MERGE && count > best.size() && 2 * largest <= total) {
          best = files.subList(first, last + 1);
        }
      }
    }
    List<String> names = new ArrayList<>();
    for (SstFileMetaData file : best) {
      names.add(file.fileName());
    }
    return names;
  }

  /** If it fails, one of the files may be damaged, and the next choice leaves the oldest out. */
  private boolean merge(ColumnFamily family, List<String> names) {
    boolean merged = attempt(merging(family, names));
    if (!merged && !aborted) {
      unmergeable.add(names.get(names.size() - 1));
    }
    aborted = false;
    return merged;
  }

  private static Database.Work<?> merging(ColumnFamily family, List<String> names) {
    return open -> {
      try (CompactionOptions options = new CompactionOptions()) {
        options.setCompression(CompressionType.NO_COMPRESSION);
        return open.rocks.compactFiles(options, open.handle(family), names, 0, 0, null);
      }
    };
  }

  private boolean attempt(Database.Work<?> work) {
    try {
      Object unused = database.call("tidy", work);
      return true;
    } catch (StoreException e) {
      return false;
    }
  }
}
