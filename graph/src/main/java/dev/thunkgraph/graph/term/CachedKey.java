package dev.thunkgraph.graph.term;

import dev.thunkgraph.hashing.Hash;
import org.jspecify.annotations.Nullable;

/**
 * The key that a thunk has cached, in the rarer cases. A settled thunk otherwise caches null, or
 * its SHA-256 alone.
 *
 * @param isSettled whether no identity in it or beneath it holds state that can change
 * @param epoch when the keys of an unsettled thunk were worked out
 */
public record CachedKey(
    boolean isSettled, int epoch, @Nullable Hash sha256, @Nullable Hash blake3) {
  public static final int NO_EPOCH = 0;

  /** What a thunk has until the identities in it have been taken, if it needs that. */
  public static final Object UNPREPARED = new CachedKey(false, NO_EPOCH, null, null);
}
