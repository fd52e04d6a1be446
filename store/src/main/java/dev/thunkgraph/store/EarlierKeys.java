package dev.thunkgraph.store;

import dev.thunkgraph.hashing.Hash;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Which objects or reductions may have been on the disk at some moment; at first, any. A miss in
 * RocksDB costs as much as reading dozens of keys in order, so once misses add up, a thread reads
 * all the keys into a filter.
 */
final class EarlierKeys {
  private static final int FEWEST_MISSES = 4096;
  private static final int KEYS_FOR_A_MISS = 256;
  private static final int BYTES_FOR_A_KEY = 48;

  private final Database database;
  private final Family family;
  private final Background background;
  private final AtomicLong misses = new AtomicLong();
  private final AtomicBoolean begun = new AtomicBoolean();
  private volatile @Nullable KeyFilter keys;

  EarlierKeys(Database database, Background background, Family family, boolean isEmpty) {
    this.background = background;
    this.database = database;
    this.family = family;
    if (isEmpty) {
      begun.set(true);
      keys = new KeyFilter(0);
    }
  }

  boolean mayContain(Hash key) {
    KeyFilter filter = keys;
    return filter == null || filter.mayContain(key);
  }

  void countMiss() {
    long count = misses.incrementAndGet();
    if (count % FEWEST_MISSES != 0 || begun.get()) {
      return;
    }
    long expected = database.bytes(family) / BYTES_FOR_A_KEY;
    if (count * KEYS_FOR_A_MISS >= expected
        && KeyFilter.canHold(expected)
        && !begun.getAndSet(true)) {
      background.start("thunkgraph-store-keys", () -> read(expected + FEWEST_MISSES));
    }
  }

  private void read(long expected) {
    try {
      KeyFilter filter = family == Family.REDUCTIONS ? readReductions(expected) : readObjects();
      if (filter != null) {
        keys = filter;
      }
    } catch (StoreException closedOrDamaged) {
      // Look-ups go on asking RocksDB.
    }
  }

  private @Nullable KeyFilter readReductions(long expected) {
    KeyFilter filter = new KeyFilter(expected);
    return database.scanHashes(family, new byte[0], filter::add) ? filter : null;
  }

  /** Their bytes say little of their number, so they are counted first. */
  private @Nullable KeyFilter readObjects() {
    AtomicLong count = new AtomicLong();
    if (!scanObjects(hash -> count.incrementAndGet())) {
      return null;
    }
    KeyFilter filter = new KeyFilter(count.get());
    return scanObjects(filter::add) ? filter : null;
  }

  private boolean scanObjects(Consumer<Hash> each) {
    return Item.Kind.OBJECTS.stream()
        .allMatch(kind -> database.scanHashes(family, new byte[] {kind.prefix}, each));
  }
}
