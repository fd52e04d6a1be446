package dev.thunkgraph.graph;

import java.util.ArrayList;
import java.util.List;

/** Computations need each other, and none of them can finish. */
public final class CycleException extends RuntimeException {
  private static final int ENDS_SHOWN = 10;

  private final List<String> path;

  public CycleException(List<String> path) {
    super("cycle: " + String.join(" -> ", shortened(path)), null, false, false);
    this.path = List.copyOf(path);
  }

  /** The thunks around the cycle. Each needs the next, and the last is the first again. */
  public List<String> path() {
    return path;
  }

  private static List<String> shortened(List<String> path) {
    if (path.size() <= 2 * ENDS_SHOWN + 1) {
      return path;
    }
    List<String> shown = new ArrayList<>(path.subList(0, ENDS_SHOWN));
    shown.add("(" + (path.size() - 2 * ENDS_SHOWN) + " more)");
    shown.addAll(path.subList(path.size() - ENDS_SHOWN, path.size()));
    return shown;
  }
}
