package dev.thunkgraph.graph.asking;

/**
 * Probes that the stack has room left before an asking body calls into the graph. A body that is
 * running out of stack then overflows it here, and not in the middle of a rewrite.
 */
final class StackCheck {
  /** Even compiled, so many frames take a few hundred kilobytes. */
  private static final int FRAMES = 16_000;

  private StackCheck() {}

  static void requireRoom() {
    if (descend(FRAMES) != FRAMES) {
      throw new AssertionError("each frame counts itself");
    }
  }

  private static int descend(int frames) {
    return frames == 0 ? 0 : 1 + descend(frames - 1);
  }
}
