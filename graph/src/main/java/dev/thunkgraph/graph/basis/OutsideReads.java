package dev.thunkgraph.graph.basis;

import com.google.common.collect.ImmutableSet;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Tree;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The trace of what some runs read of the {@code Outside}: questions, and the hashes of their
 * answers. A large union names its parts and does not copy them, so that joining two takes bounded
 * time, and what many results share is stored and checked once.
 */
public final class OutsideReads {
  /** In the place of a sensor, for a question about the arguments of an observed call. */
  public static final String ARGUMENTS = "arguments";

  private static final int MOST_COPIED = 64;

  public record Read(String sensor, String question, Hash answer) {}

  public final Set<Read> reads;
  public final Set<OutsideReads> parts;

  /**
   * Its stored form, once it has been read or written. Holding the tree keeps it from being
   * collected.
   */
  public volatile @Nullable Tree stored;

  /** The number of its latest {@link BasisCheck}; negative if it then did not hold. */
  volatile long checkedIn;

  public OutsideReads(Collection<Read> reads, Collection<OutsideReads> parts) {
    this.reads = ImmutableSet.copyOf(reads);
    this.parts = ImmutableSet.copyOf(parts);
  }

  static @Nullable OutsideReads union(@Nullable OutsideReads one, @Nullable OutsideReads other) {
    if (one == null || other == null || one == other) {
      return one == null ? other : one;
    }
    if (one.covers(other) || other.covers(one)) {
      return one.covers(other) ? one : other;
    }
    boolean isSmall = one.size() + other.size() <= MOST_COPIED;
    Set<Read> reads = new LinkedHashSet<>();
    Set<OutsideReads> parts = new LinkedHashSet<>();
    for (OutsideReads each : List.of(one, other)) {
      if (isSmall || each.size() < MOST_COPIED / 2) {
        reads.addAll(each.reads);
        parts.addAll(each.parts);
      } else {
        parts.add(each);
      }
    }
    return new OutsideReads(reads, parts);
  }

  private int size() {
    return reads.size() + parts.size();
  }

  private boolean covers(OutsideReads other) {
    return parts.contains(other)
        || (other.size() <= MOST_COPIED
            && reads.containsAll(other.reads)
            && parts.containsAll(other.parts));
  }
}
