package dev.thunkgraph.store.storage;

import dev.thunkgraph.store.records.ColumnFamily;
import dev.thunkgraph.store.threads.BackgroundTasks;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Future;

/**
 * Reads ahead of a {@link RecordScan} on several threads, since RocksDB takes longer over a record
 * than most visitors do. Keys are mostly hashes and so evenly spread: it guesses the key ranges of
 * the next pages from the width of the last one.
 */
final class ScanPrefetcher {
  private static final int RANGES_AHEAD =
      Math.min(4, 1 + Runtime.getRuntime().availableProcessors());

  private final Storage storage;
  private final ColumnFamily family;
  private final byte[] end;
  private final Deque<Future<RecordScan.Page>> pages = new ArrayDeque<>();
  private byte[] from = {};
  private long width;
  private int limit;

  ScanPrefetcher(Storage storage, ColumnFamily family, byte[] end) {
    this.storage = storage;
    this.family = family;
    this.end = end;
  }

  /** Gives up what has been read ahead, and begins anew after a page. */
  void beginAfter(List<RecordScan.Entry> page) {
    byte[] last = page.get(page.size() - 1).key();
    pages.forEach(unwanted -> unwanted.cancel(false));
    pages.clear();
    from = RecordScan.after(last);
    // A little narrower, so that a range is seldom too large for a page.
    width = Long.divideUnsigned(startOf(last) - startOf(page.get(0).key()), 4) * 3;
    limit = 2 * page.size();
    readAhead();
  }

  /** The first page of the next range. The one after it follows on only if this one is whole. */
  RecordScan.Page next() {
    readAhead();
    return BackgroundTasks.await(pages.remove());
  }

  private void readAhead() {
    while (pages.isEmpty() || (pages.size() < RANGES_AHEAD && !Arrays.equals(from, end))) {
      byte[] first = from;
      byte[] after = ByteBuffer.allocate(Long.BYTES).putLong(startOf(first) + width).array();
      boolean isLast =
          Arrays.compareUnsigned(after, first) <= 0 || Arrays.compareUnsigned(after, end) > 0;
      byte[] to = isLast ? end : after;
      int most = limit;
      pages.add(storage.background().submit(() -> storage.page(family, first, to, most)));
      from = to;
    }
  }

  private static long startOf(byte[] key) {
    return ByteBuffer.wrap(Arrays.copyOf(key, Long.BYTES)).getLong();
  }
}
