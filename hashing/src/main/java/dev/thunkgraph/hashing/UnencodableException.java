package dev.thunkgraph.hashing;

import java.util.ArrayDeque;
import java.util.Deque;

/** An object is not a value. The message gives its type and the path of fields to it. */
public final class UnencodableException extends IllegalArgumentException {
  private static final int STEPS_SHOWN = 16;

  private final String reason;
  private final Deque<String> path = new ArrayDeque<>();

  public UnencodableException(String reason) {
    this.reason = reason;
  }

  /** Adds an enclosing place, such as a field or an argument, to the front of the path. */
  public UnencodableException within(String place) {
    if (path.size() == STEPS_SHOWN) {
      path.removeFirst();
    }
    path.addFirst(place);
    return this;
  }

  @Override
  public String getMessage() {
    return path.isEmpty() ? reason : String.join(" > ", path) + ": " + reason;
  }
}
