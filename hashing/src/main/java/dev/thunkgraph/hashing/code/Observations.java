package dev.thunkgraph.hashing.code;

import java.util.List;
import org.jspecify.annotations.Nullable;


/** What has been found so far about one function, apart from hashes. */
final class Observations {
  private static final String WORLD_REMEDY =
      ". To have it cached, pass what it reads as an argument or read that through Outside; if the"
          + " result depends on nothing that it reads of the world, declare the operator pure()";


  /** The mutable places that were read. */
  final Watch watch = new Watch("");

  /** Null if the function is pinned. */
  @Nullable Reach reach;

  /** Whether the user answers for what the code reads of the world. */
  final boolean isVouchedFor;

  /** The effects of the objects that it holds, and then of its code. */
  final Findings findings = new Findings();

  /** The shared images that went into it, or into an earlier round of its search. */
  final List<ImageCache.Entry> images;

  private @Nullable String doubt;


  Observations(boolean isVouchedFor, List<ImageCache.Entry> images) {
    this.isVouchedFor = isVouchedFor;
    this.images = images;
  }

  /** Why no result may be stored, and what to do about that; null if it may. */
  @Nullable String doubt() {
    return doubt;
  }

  void doubt(String reasonAndRemedy) {
    doubt = doubt != null ? doubt : reasonAndRemedy;
  }

  void doubtWorld(String reason) {
    if (!isVouchedFor) {
      doubt(reason + WORLD_REMEDY);
    }
  }

}
