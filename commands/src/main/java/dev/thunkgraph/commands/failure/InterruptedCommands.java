package dev.thunkgraph.commands.failure;

import dev.thunkgraph.graph.Content;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Collects the commands of one engine that were cancelled while they ran, so that the caller can
 * {@linkplain FailedRun#keep keep} their folders and logs.
 */
public final class InterruptedCommands implements AutoCloseable {
  private static final int MOST = 10;
  private static final Duration PATIENCE = Duration.ofSeconds(5);
  private static final Map<Content, InterruptedCommands> OPEN = new ConcurrentHashMap<>();

  private final Content content;
  private final Deque<FailedRun> latest = new ArrayDeque<>();
  private int running;

  /** One command that is under way. */
  public record Running(@Nullable InterruptedCommands collector) implements AutoCloseable {
    public void interrupted(Callable<FailedRun> failure) {
      try {
        if (collector != null) {
          collector.add(failure.call());
        }
      } catch (Exception unreadable) {
        // Then there is nothing to keep.
      }
    }

    @Override
    public void close() {
      if (collector != null) {
        collector.count(-1);
      }
    }
  }

  /** Collects for the engine that has this content, from now on. */
  public InterruptedCommands(Content content) {
    this.content = content;
    OPEN.put(content, this);
  }

  public static Running begin(Content content) {
    InterruptedCommands collector = OPEN.get(content);
    if (collector != null) {
      collector.count(1);
    }
    return new Running(collector);
  }

  /** Waits a little for the commands that are ending, and gives the latest few. */
  public synchronized List<FailedRun> await() throws InterruptedException {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (running > 0 && System.nanoTime() < deadline) {
      TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
    }
    return List.copyOf(latest);
  }

  private synchronized void count(int change) {
    running += change;
    notifyAll();
  }

  private synchronized void add(FailedRun failure) {
    if (latest.size() == MOST) {
      latest.removeFirst();
    }
    latest.add(failure);
  }

  @Override
  public void close() {
    OPEN.remove(content);
  }
}
