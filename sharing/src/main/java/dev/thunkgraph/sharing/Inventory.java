package dev.thunkgraph.sharing;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.thunkgraph.hashing.Ref;
import dev.thunkgraph.store.Item;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * What this process has lately learned of the content in the cache, so that it sends nothing twice
 * and replaces what is damaged. It keeps hashes, since a reference would keep content in the store.
 */
final class Inventory {
  private static final int MOST_KNOWN = 200_000;

  /** The cache may evict anything, so nothing is believed for long. */
  private static final Duration BELIEF = Duration.ofMinutes(10);

  private final Cache<Item, Boolean> present =
      CacheBuilder.newBuilder().maximumSize(MOST_KNOWN).expireAfterWrite(BELIEF).build();
  private final Set<Item> damaged = ConcurrentHashMap.newKeySet();

  static String pathOf(Ref ref) {
    return "cas/" + ref.hash();
  }

  boolean has(Ref ref) {
    return present.getIfPresent(Item.of(ref)) != null;
  }

  /** Whether all beneath a tree is there too. */
  boolean hasWhole(Ref ref) {
    return Boolean.TRUE.equals(present.getIfPresent(Item.of(ref)));
  }

  boolean isDamaged(Ref ref) {
    return damaged.contains(Item.of(ref));
  }

  void notePresent(Ref ref) {
    present.asMap().putIfAbsent(Item.of(ref), false);
    damaged.remove(Item.of(ref));
  }

  void noteWhole(Ref ref) {
    present.put(Item.of(ref), true);
  }

  /** Where one piece has been evicted, others have been too. */
  void noteAbsent() {
    present.invalidateAll();
  }

  void noteDamaged(Ref ref) {
    damaged.add(Item.of(ref));
    noteAbsent();
  }
}
