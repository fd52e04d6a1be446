package dev.thunkgraph.graph.basis;

import com.google.common.collect.ImmutableSet;
import java.util.Collection;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a result depends on besides its key: the winner of a race, an uncached run or a failure, an
 * expiry time, reads of the outside world, or the code of some classes. A result may be reused only
 * while its basis holds. A basis passes up the edges to every result that was made from this one
 * and does not have its value in its own key.
 */
public final class Basis {
  private static final int RACE_BIT = 1;
  private static final int UNCACHED_BIT = 2;
  private static final int CYCLE_BIT = 4;
  private static final int CANDIDATE_BIT = 8;
  public static final long NEVER = Long.MAX_VALUE;

  /** The key alone. */
  public static final Basis NONE = new Basis(0, Set.of(), NEVER, null);

  /** The outcome of a race, which holds for as long as the winner is kept. */
  public static final Basis RACE = new Basis(RACE_BIT, Set.of(), NEVER, null);

  /** An uncached run or a failure, which holds only for the roots that came before it. */
  public static final Basis UNCACHED = new Basis(UNCACHED_BIT, Set.of(), NEVER, null);

  /** A cycle that was caught, which holds while the graph has all of its members. */
  public static final Basis CYCLE = new Basis(CYCLE_BIT, Set.of(), NEVER, null);

  private final int bits;

  /**
   * When a pinned operator returns {@code Circle(1)}, and another operator calls {@code area()} on
   * it, no operator's identity holds {@code Circle}. So a shortcut above them is stored with the
   * fingerprints of such classes, and is used only while those are unchanged.
   */
  public final Set<Class<?>> classes;

  /** When it stops being fresh, in epoch milliseconds. */
  public final long expiry;

  public final @Nullable OutsideReads reads;

  private Basis(int bits, Set<Class<?>> classes, long expiry, @Nullable OutsideReads reads) {
    this.bits = bits;
    this.classes = classes;
    this.expiry = expiry;
    this.reads = reads;
  }

  public static Basis of(Collection<Class<?>> classes, long expiry, @Nullable OutsideReads reads) {
    return classes.isEmpty() && expiry == NEVER && reads == null
        ? NONE
        : new Basis(0, Set.copyOf(classes), expiry, reads);
  }

  @SuppressWarnings("ReferenceEquality") // There is one such object.
  public boolean isNone() {
    return this == NONE;
  }

  /**
   * The basis of one of an observed call's {@code CandidateResults}. It never passes up an edge.
   */
  public static Basis ofCandidate(long expiry, OutsideReads reads) {
    return new Basis(CANDIDATE_BIT, Set.of(), expiry, reads);
  }

  public boolean isCandidate() {
    return (bits & CANDIDATE_BIT) != 0;
  }

  public boolean hasRace() {
    return (bits & RACE_BIT) != 0;
  }

  public boolean hasCycle() {
    return (bits & CYCLE_BIT) != 0;
  }

  public boolean isStorable() {
    return (bits & (UNCACHED_BIT | CYCLE_BIT)) == 0;
  }

  /** Whether it has an expiry or outside reads, which each root must check. */
  public boolean needsCheck() {
    return expiry != NEVER || reads != null;
  }

  /** Whether a later root may not take the result on trust. */
  public boolean isLimited() {
    return (bits & UNCACHED_BIT) != 0 || needsCheck();
  }

  /** Whether it would be wrong to pass it on to a key that does not rest on it. */
  public boolean isConditional() {
    return !isStorable() || needsCheck();
  }

  /** What is left of it for a key that holds all the code, and perhaps each race's outcome too. */
  public Basis withoutCode(boolean keepsRace) {
    Basis rest = of(Set.of(), expiry, reads);
    return keepsRace && hasRace() ? rest.with(RACE) : rest;
  }

  /** Its classes and its race. */
  public Basis withoutConditions() {
    return isConditional() ? of(classes, NEVER, null).with(hasRace() ? RACE : NONE) : this;
  }

  @SuppressWarnings("ReferenceEquality") // The usual cases, at no cost.
  public Basis with(Basis other) {
    if (other == this || other == NONE) {
      return this;
    }
    return this == NONE ? other : merge(other);
  }

  private Basis merge(Basis other) {
    OutsideReads both = OutsideReads.union(reads, other.reads);
    boolean hasAllClasses = classes.containsAll(other.classes);
    if ((other.bits & ~bits) == 0 && hasAllClasses && expiry <= other.expiry && both == reads) {
      return this;
    }
    return new Basis(
        bits | other.bits,
        hasAllClasses
            ? classes
            : ImmutableSet.<Class<?>>builder().addAll(classes).addAll(other.classes).build(),
        Math.min(expiry, other.expiry),
        both);
  }
}
