package dev.thunkgraph.strategies;

import dev.thunkgraph.hashing.NotInput;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Notes which bodies really ran, outside the engine. Operators that use it are pinned. */
final class Runs {
  @NotInput private final ConcurrentLinkedQueue<String> names = new ConcurrentLinkedQueue<>();

  <T> T note(String name, T result) {
    names.add(name);
    return result;
  }

  /** What has run since the last call, in order. */
  List<String> take() {
    List<String> taken = new ArrayList<>();
    for (String name = names.poll(); name != null; name = names.poll()) {
      taken.add(name);
    }
    return taken;
  }

  int count(String name) {
    return Collections.frequency(names, name);
  }
}
