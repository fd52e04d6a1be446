package dev.thunkgraph.hashing.code;

import dev.thunkgraph.hashing.Hash;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The identity of some code. Fingerprints are equal when their hashes are. */
public final class Fingerprint {
  private final Hash hash;
  private final Parts parts;
  private final boolean settled;
  private final @Nullable String doubt;
  private final Watch watch;

  /** Those of the functions that it refers to, at any remove. */
  private final List<Watch> others;

  /** The cache has them for as long as they are held here. */
  @SuppressWarnings("unused")
  private final List<ImageCache.Entry> images;

  Fingerprint(Hash hash, Identity identity, boolean settled, List<Watch> others) {
    this.hash = hash;
    this.parts = identity.parts;
    this.doubt = identity.doubt();
    this.watch = identity.watch;
    this.images = identity.images;
    this.settled = settled;
    this.others = others;
  }

  /** A SHA-256 hash, whatever digest a store uses. */
  public Hash hash() {
    return hash;
  }

  /** What went into it, under names for people, so that two runs can say what changed. */
  public SortedMap<String, Hash> parts() {
    SortedMap<String, Hash> named = new TreeMap<>();
    parts.addTo(named);
    return Collections.unmodifiableSortedMap(named);
  }

  /**
   * False if it holds the content of something that the program can still change, such as a map
   * that {@code main} fills. Whoever keeps such a fingerprint must ask {@link #isCurrent} before
   * each use.
   */
  public boolean isSettled() {
    return settled;
  }

  /** Whether all that it was taken from is still as it was. */
  public boolean isCurrent() {
    for (Watch other : others) {
      if (other != watch && other.findChange(false) != null) {
        return false;
      }
    }
    return watch.findChange(false) == null;
  }

  /**
   * The name of something that the code reads and that has changed since, so that a run which has
   * just ended may not have seen the state in this identity. Making a value on first use is no
   * change.
   */
  public Optional<String> changedState() {
    return Optional.ofNullable(watch.findChange(true));
  }

  /** Roughly how many references {@link #changedState} compares. */
  public long costOfCheck() {
    return watch.cost();
  }

  /** Why the identity cannot vouch for a result, and what would let it; empty if it can. */
  public Optional<String> whyUncached() {
    return Optional.ofNullable(doubt);
  }

  void addWatchesTo(Set<Watch> watches) {
    watches.addAll(others);
    if (!watch.isEmpty()) {
      watches.add(watch);
    }
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Fingerprint that && hash.equals(that.hash);
  }

  @Override
  public int hashCode() {
    return hash.hashCode();
  }

  @Override
  public String toString() {
    return hash.abbreviated();
  }
}
