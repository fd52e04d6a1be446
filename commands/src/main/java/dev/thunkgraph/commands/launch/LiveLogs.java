package dev.thunkgraph.commands.launch;

import com.google.common.primitives.Bytes;
import dev.thunkgraph.graph.ComputationId;
import dev.thunkgraph.graph.Content;
import dev.thunkgraph.graph.Task;
import dev.thunkgraph.graph.tasks.TaskRunner;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The logs of the commands that one engine is running, for a display that shows them as they grow.
 * The display reads the files, so that it holds up no command however slow it is.
 */
public final class LiveLogs implements AutoCloseable {
  private static final int MOST_AT_ONCE = 1 << 18;
  private static final Map<Content, LiveLogs> OPEN = new ConcurrentHashMap<>();

  private final Content content;

  /** The latest try of each command that is running, or of which something has been shown. */
  private final Map<ComputationId, Run> runs = new ConcurrentHashMap<>();

  private final Map<ComputationId, String> failedTries = new ConcurrentHashMap<>();

  /** One try of a command. It must be closed before its files move, or serve another. */
  public static final class Run implements AutoCloseable {
    public final String name;
    public final long beganNanos = System.nanoTime();
    public final Tail out;
    public final Tail err;
    private Runnable onUnread = () -> {};
    private boolean isOver;

    private Run(String name, @Nullable Path out, Path err) {
      this.name = name;
      this.out = new Tail(out);
      this.err = new Tail(err);
    }

    /** One of its two streams. */
    public final class Tail {
      private final @Nullable Path file;
      private long taken;

      private Tail(@Nullable Path file) {
        this.file = file;
      }

      /** The whole lines that are new, and if {@code withPartial} the start of the next too. */
      public byte[] take(boolean withPartial) {
        synchronized (Run.this) {
          if (isOver || file == null || file.toFile().length() <= taken) {
            return new byte[0];
          }
          try (RandomAccessFile log = new RandomAccessFile(file.toFile(), "r")) {
            byte[] bytes = new byte[(int) Math.min(MOST_AT_ONCE, log.length() - taken)];
            log.seek(taken);
            log.readFully(bytes);
            int end = withPartial ? bytes.length : Bytes.lastIndexOf(bytes, (byte) '\n') + 1;
            taken += end;
            return Arrays.copyOf(bytes, end);
          } catch (IOException shownWhenItEnds) {
            return new byte[0];
          }
        }
      }

      /** How many bytes {@link #take} has given. */
      public long taken() {
        synchronized (Run.this) {
          return taken;
        }
      }
    }

    @Override
    public synchronized void close() {
      isOver = true;
      if (out.taken + err.taken == 0) {
        onUnread.run();
      }
    }
  }

  /** Follows the commands of the engine that has this content, from now on. */
  public LiveLogs(Content content) {
    this.content = content;
    OPEN.put(content, this);
  }

  /** For the thread of a command. {@code out} is null if its standard output is no log. */
  public static Run begin(Content content, @Nullable Path out, Path err) {
    LiveLogs logs = OPEN.get(content);
    Task task = logs == null ? null : TaskRunner.currentTask().orElse(null);
    if (logs == null || task == null) {
      return new Run("", out, err);
    }
    Run run = new Run(task.thunk().name(), out, err);
    run.onUnread = () -> logs.runs.remove(task.id(), run);
    logs.runs.put(task.id(), run);
    return run;
  }

  /** For the thread of a command: says why a try has failed, if another is to follow. */
  public static void failed(Content content, Exception cause) {
    LiveLogs logs = OPEN.get(content);
    Task task = logs == null ? null : TaskRunner.currentTask().orElse(null);
    if (logs != null && task != null && task.retried() < task.operator().settings().retries()) {
      logs.failedTries.put(task.id(), String.valueOf(cause.getMessage()));
    }
  }

  /** The message of the try before the one that is starting. */
  public Optional<String> takeFailure(ComputationId id) {
    return Optional.ofNullable(failedTries.remove(id));
  }

  public Collection<Run> runs() {
    return runs.values();
  }

  /** The last try of a command that has ended; empty if nothing of that has been shown. */
  public Optional<Run> remove(ComputationId id) {
    return Optional.ofNullable(runs.remove(id));
  }

  @Override
  public void close() {
    OPEN.remove(content);
  }
}
