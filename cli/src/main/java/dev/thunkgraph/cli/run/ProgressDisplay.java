package dev.thunkgraph.cli.run;

import dev.thunkgraph.cli.shared.ErrorReporter;
import dev.thunkgraph.cli.shared.Text;
import dev.thunkgraph.commands.graphfile.Outcome;
import dev.thunkgraph.graph.ComputationId;
import dev.thunkgraph.graph.Content;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.store.MissingContentException;
import dev.thunkgraph.store.StoreException;
import dev.thunkgraph.store.threads.Threads;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Prints progress and the logs of commands: one live line on a terminal, and elsewhere a line for
 * each command. It prints on a thread of its own, so that a slow reader holds up no command.
 */
final class ProgressDisplay implements Runnable, AutoCloseable {
  private static final int REDRAW_MILLISECONDS = 100;
  private static final String ERASE = "\r\033[K";

  private final PrintStream out;
  private final PrintStream err;

  /** Java cannot ask this of standard error alone, so bin/thunk tells. */
  private final int columns = Integer.getInteger("thunk.columns", 0);

  private final ProgressLine line = new ProgressLine(System.nanoTime());
  private final CountDownLatch closed = new CountDownLatch(1);
  private final Object printing = new Object();

  /** Lines and logs. */
  private List<Object> waiting = new ArrayList<>();

  private final List<Outcome.Log> unshown = new ArrayList<>();
  private @Nullable Content content;
  private boolean drawn;

  ProgressDisplay(PrintStream out, PrintStream err) {
    this.out = out;
    this.err = err;
  }

  void start(Content content) {
    this.content = content;
    Threads.start("progress", this);
  }

  synchronized void added() {
    line.added();
  }

  synchronized void started(ComputationId id, String name) {
    line.started(id, name, System.nanoTime());
  }

  synchronized void reused(ComputationId id) {
    line.reused(id);
  }

  synchronized void dropped(ComputationId id) {
    line.dropped(id);
  }

  synchronized void ended(ComputationId id, String how, String name, @Nullable Duration time) {
    line.ended(id);
    if (columns == 0 || time == null) {
      StringBuilder text = new StringBuilder(line.fraction()).append(' ').append(how).append(' ');
      text.append(Text.clean(name));
      if (time != null) {
        text.append(" (").append(ProgressLine.brief(time.toNanos())).append(')');
      }
      waiting.add(text);
    }
  }

  synchronized void log(Outcome.Log log) {
    waiting.add(log);
  }

  @Override
  public void run() {
    try {
      while (!closed.await(REDRAW_MILLISECONDS, TimeUnit.MILLISECONDS)) {
        print();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Prints what is waiting, and takes the live line away. */
  @Override
  public void close() {
    closed.countDown();
    print();
  }

  private void print() {
    synchronized (printing) {
      List<Object> items;
      String live;
      synchronized (this) {
        items = waiting;
        waiting = new ArrayList<>();
        live = columns > 0 && closed.getCount() > 0 ? line.render(System.nanoTime(), columns) : "";
      }
      StringBuilder text = new StringBuilder(drawn ? ERASE : "");
      for (Object item : items) {
        if (item instanceof Outcome.Log log) {
          if (!isWhole(log)) {
            continue;
          }
          err.print(text.append("-- ").append(Text.clean(log.name())).append('\n'));
          text.setLength(0);
          copy(log.out(), out);
          copy(log.err(), err);
        } else {
          text.append(item).append('\n');
        }
      }
      err.print(text.append(live));
      err.flush();
      drawn = !live.isEmpty();
    }
  }

  /** A damaged log is left out, since its command is about to run again. */
  private boolean isWhole(Outcome.Log log) {
    try {
      log.check(Objects.requireNonNull(content));
      return true;
    } catch (IOException | MissingContentException | StoreException damaged) {
      synchronized (this) {
        unshown.add(log);
      }
      return false;
    }
  }

  /** Prints what is waiting, and gives back the logs that were damaged, to be shown once mended. */
  List<Outcome.Log> takeUnshown() {
    print();
    synchronized (this) {
      List<Outcome.Log> logs = List.copyOf(unshown);
      unshown.clear();
      return logs;
    }
  }

  private void copy(Blob log, PrintStream to) {
    if (log.size() == 0 || content == null) {
      return;
    }
    try (InputStream in = content.open(log)) {
      byte[] buffer = new byte[1 << 16];
      byte last = '\n';
      for (int length; (length = in.read(buffer)) > 0; last = buffer[length - 1]) {
        to.write(buffer, 0, length);
      }
      to.flush();
      if (last != '\n') {
        err.println();
      }
    } catch (IOException | MissingContentException | StoreException e) {
      err.println("thunk: cannot show this log: " + ErrorReporter.describe(e));
    }
  }
}
