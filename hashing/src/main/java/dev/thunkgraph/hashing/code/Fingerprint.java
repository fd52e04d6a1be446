package dev.thunkgraph.hashing.code;

import dev.thunkgraph.hashing.Hash;
import java.util.Optional;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/** The identity of some code. Fingerprints are equal when their hashes are. */
public abstract class Fingerprint {
  /** Only Thunkgraph makes fingerprints. */
  protected Fingerprint() {}

  /** A SHA-256 hash, whatever digest a store uses. */
  public abstract Hash hash();

  /** What went into it, under names for people, so that two runs can say what changed. */
  public abstract SortedMap<String, Hash> parts();

  /**
   * False if it holds the content of something that the program can still change, such as a map
   * that {@code main} fills. Whoever keeps such a fingerprint must ask {@link #isCurrent} before
   * each use.
   */
  public abstract boolean isSettled();

  /** Whether all that it was taken from is still as it was. */
  public abstract boolean isCurrent();

  /**
   * The name of something that the code reads and that has changed since, so that a run which has
   * just ended may not have seen the state in this identity. Making a value on first use is no
   * change.
   */
  public abstract Optional<String> changedState();

  /** Roughly how many references {@link #changedState} compares. */
  public abstract long costOfCheck();

  /** Why the identity cannot vouch for a result, and what would let it; empty if it can. */
  public abstract Optional<String> whyUncached();

  /** Whether the code can call any method of an argument by reflection, as a template does. */
  public abstract boolean callsAnyMethod();

  @Override
  public final boolean equals(@Nullable Object other) {
    return other instanceof Fingerprint that && hash().equals(that.hash());
  }

  @Override
  public final int hashCode() {
    return hash().hashCode();
  }

  @Override
  public final String toString() {
    return hash().abbreviated();
  }
}
