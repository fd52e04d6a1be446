package dev.thunkgraph.graph;

/**
 * Makes a body that is running out of stack overflow it now. It would otherwise do so inside the
 * graph, with a rewrite half done.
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
