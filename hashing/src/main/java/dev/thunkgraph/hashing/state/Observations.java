package dev.thunkgraph.hashing.state;

import dev.thunkgraph.hashing.effects.EffectSet;
import dev.thunkgraph.hashing.reach.ReachableCode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What has been found so far about one function, apart from hashes. */
public final class Observations {
  private static final String WORLD_REMEDY =
      ". To have it cached, pass what it reads as an argument or read that through Outside; if the"
          + " result depends on nothing that it reads of the world, declare the operator pure()";

  /** The mutable places that were read. */
  public final StateWatch watch = new StateWatch("");

  /** Null if the function is pinned. */
  public @Nullable ReachableCode reach;

  /** Whether the user answers for what the code reads of the world. */
  public final boolean isVouchedFor;

  /** The effects of the objects that it holds, and then of its code. */
  public final EffectSet findings = new EffectSet();

  /** The shared images that went into it, or into an earlier round of its search. */
  public final List<ObjectHashCache.Entry> images;

  private @Nullable String doubt;

  public Observations(boolean isVouchedFor, List<ObjectHashCache.Entry> images) {
    this.isVouchedFor = isVouchedFor;
    this.images = images;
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
