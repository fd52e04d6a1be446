package dev.thunkgraph.strategies.journal;

import dev.thunkgraph.store.MissingContentException;
import org.jspecify.annotations.Nullable;

/** Recognises the failures that come of content which the store no longer has. */
public final class LostContent {
  private LostContent() {}

  /** An operator may have wrapped the exception in its own. */
  public static @Nullable MissingContentException in(Throwable thrown) {
    Throwable cause = thrown;
    for (int depth = 0; cause != null && depth < 32; depth++, cause = cause.getCause()) {
      if (cause instanceof MissingContentException lost) {
        return lost;
      }
    }
    return null;
  }
}
