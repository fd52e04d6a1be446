package dev.thunkgraph.graph.tasks;

import dev.thunkgraph.store.threads.Threads;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Tells the user on standard error why an operator is not cached, once for each name and reason.
 * The lines wait for a second, or until an engine closes, so that they follow a short program's
 * output and do not break into it.
 */
public final class UncachedNotices {
  private static final int MOST = 1_000;
  private static final long DELAY_MILLIS = 1_000;
  private static final Set<String> SEEN = ConcurrentHashMap.newKeySet();
  private static final List<String> WAITING = new ArrayList<>();
  private static @Nullable Thread timer;

  private UncachedNotices() {}

  static void notCached(String operator, String reason) {
    String line = "thunkgraph: '" + operator + "' is not cached: " + reason + ".";
    if (!SEEN.contains(line) && SEEN.size() < MOST && SEEN.add(line)) {
      add(line);
    }
  }

  private static synchronized void add(String line) {
    WAITING.add(line);
    if (timer == null) {
      timer = Threads.create("notices", UncachedNotices::printLater);
      // A program that ends without closing its engine waits for it.
      timer.setDaemon(false);
      timer.start();
    }
  }

  private static void printLater() {
    try {
      Thread.sleep(DELAY_MILLIS);
      flush();
    } catch (InterruptedException printedAlready) {
      // The thread ends here.
    }
  }

  /** Prints the lines that are waiting. */
  public static synchronized void flush() {
    for (String line : WAITING) {
      System.err.println(line);
    }
    WAITING.clear();
    if (timer != null) {
      timer.interrupt();
      timer = null;
    }
  }
}
