package dev.thunkgraph.store.storage;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.store.errors.DamagedFileException;
import dev.thunkgraph.store.records.ColumnFamily;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/**
 * Iterates over stored records in key order, a page at a time, with no lock held between pages.
 * Other threads read the next pages meanwhile.
 */
public final class RecordScan {
  private static final int PAGE_RECORDS = 4096;
  private static final int WORTH_A_THREAD = 256;

  /** Past every key. */
  @SuppressWarnings("MutablePublicArray") // Keys are shared arrays, which nobody may change.
  public static final byte[] END = new byte[Hash.SIZE + 1];

  static {
    Arrays.fill(END, (byte) -1);
  }

  /** A record, whose value is null if it fails its checksum. */
  @SuppressWarnings("ArrayRecordComponent")
  public record Entry(byte[] key, byte @Nullable [] value) {}

  /**
   * Some records in order; none only at the end of their range.
   *
   * @param isWhole whether they are known to reach the end of their range
   * @param damage RocksDB's complaint, if a damaged file stopped the reading
   */
  public record Page(List<Entry> entries, boolean isWhole, @Nullable String damage) {}

  /** Receives records. */
  public interface Visitor {
    void visit(byte[] key, byte @Nullable [] value);
  }

  private RecordScan() {}

  public static void all(Storage storage, ColumnFamily family, Visitor visitor) {
    range(storage, family, new byte[0], END, visitor);
  }

  /** The records of {@link ColumnFamily#RECORDS} whose keys start with one byte. */
  public static void kind(Storage storage, int prefix, Visitor visitor) {
    byte[] end = {(byte) (prefix + 1)};
    range(storage, ColumnFamily.RECORDS, new byte[] {(byte) prefix}, end, visitor);
  }

  /** The first key after {@code key}. */
  public static byte[] after(byte[] key) {
    return Arrays.copyOf(key, key.length + 1);
  }

  /** Upkeep can take minutes, so an interrupt stops it. */
  public static void checkInterrupt() {
    if (Thread.currentThread().isInterrupted()) {
      throw new CancellationException("interrupted");
    }
  }

  private static void range(
      Storage storage, ColumnFamily family, byte[] first, byte[] end, Visitor visitor) {
    ScanPrefetcher ahead = new ScanPrefetcher(storage, family, end);
    for (byte[] from = first; ; ) {
      checkInterrupt();
      Page page = storage.page(family, from, end, PAGE_RECORDS);
      if (page.entries.isEmpty() && page.damage == null) {
        return;
      }
      boolean isDense = page.damage == null && page.entries.size() >= WORTH_A_THREAD;
      if (isDense) {
        ahead.beginAfter(page.entries);
      }
      visitAll(page.entries, visitor);
      if (page.damage != null) {
        throw new DamagedFileException(page.damage);
      }
      from = after(page.entries.get(page.entries.size() - 1).key);
      while (isDense) {
        checkInterrupt();
        Page stripe = ahead.next();
        visitAll(stripe.entries, visitor);
        if (!stripe.entries.isEmpty()) {
          from = after(stripe.entries.get(stripe.entries.size() - 1).key);
        }
        // Otherwise the next stripe may not follow on, or the keys have thinned out.
        isDense = stripe.isWhole && stripe.entries.size() >= WORTH_A_THREAD;
      }
    }
  }

  private static void visitAll(List<Entry> entries, Visitor visitor) {
    for (Entry entry : entries) {
      visitor.visit(entry.key, entry.value);
    }
  }
}
