package dev.thunkgraph.hashing.state;

import dev.thunkgraph.hashing.effects.EffectSet;
import dev.thunkgraph.hashing.reach.ReachableCode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What has been found so far while one identity is computed, apart from its hashes: effects,
 * mutable places, and any reason why results may not be stored.
 */
public final class Observations {
  private static final String WORLD_REMEDY =
      ". To have it cached, pass what it reads as an argument or read that through Outside; if the"
          + " result depends on nothing that it reads of the world, declare the operator pure()";

  /** The mutable places that were read. */
  public final StateWatch watch = new StateWatch("");

  /** Null if the function is pinned. */
  public @Nullable ReachableCode reach;

  /** Whether the user has declared that no I/O of the code changes its result. */
  public final boolean isVouchedFor;

  /** The effects of the objects that it holds, and then of its code. */
  public final EffectSet findings = new EffectSet();

  /** The shared hashes that went into it, or into an earlier round of its search. */
  public final List<ObjectHashCache.Entry> cachedHashes;

  private @Nullable String doubt;

  public Observations(boolean isVouchedFor, List<ObjectHashCache.Entry> cachedHashes) {
    this.isVouchedFor = isVouchedFor;
    this.cachedHashes = cachedHashes;
  }

  /** Why no result may be stored, and what to do about that; null if it may. */
  public @Nullable String doubt() {
    return doubt;
  }

  public void doubt(String reasonAndRemedy) {
    doubt = doubt != null ? doubt : reasonAndRemedy;
  }

  public void markReadsWorld(String reason) {
    if (!isVouchedFor) {
      doubt(reason + WORLD_REMEDY);
    }
  }
}
