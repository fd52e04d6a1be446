package dev.thunkgraph.cli.run;

import dev.thunkgraph.cli.shared.ErrorReporter;
import dev.thunkgraph.cli.shared.Text;
import dev.thunkgraph.commands.graphfile.Outcome;
import dev.thunkgraph.commands.launch.LiveLogs;
import dev.thunkgraph.graph.ComputationId;
import dev.thunkgraph.graph.Content;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.store.MissingContentException;
import dev.thunkgraph.store.StoreException;
import dev.thunkgraph.store.threads.Threads;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Prints progress and the logs of commands: one live line on a terminal, and elsewhere a line for
 * each command. The log of a long command is shown as it grows. It prints on a thread of its own,
 * so that a slow reader holds up no command.
 */
final class ProgressDisplay implements Runnable, AutoCloseable {
  private static final int REDRAW_MILLISECONDS = 100;

  /** A quicker command has its log shown in one piece. */
  private static final long LONG_COMMAND = TimeUnit.SECONDS.toNanos(1);

  /** How often a line that has no end yet, such as a progress bar, is shown as far as it goes. */
  private static final long PARTIAL_LINES = TimeUnit.SECONDS.toNanos(5);

  private static final String ERASE = "\r\033[K";

  private final PrintStream out;
  private final PrintStream err;

  /** Java cannot ask this of standard error alone, so bin/thunk tells. */
  private final int columns = Integer.getInteger("thunk.columns", 0);

  private final ProgressLine line = new ProgressLine(System.nanoTime());
  private final CountDownLatch closed = new CountDownLatch(1);
  private final Object printing = new Object();

  private record EndedLog(Outcome.Log log, @Nullable ComputationId id) {}

  private @Nullable LiveLogs growing;

  /** The command whose lines were the last to be printed; null if other lines have come since. */
  private LiveLogs.@Nullable Run speaker;

  private long nextPartial = System.nanoTime() + PARTIAL_LINES;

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
    growing = new LiveLogs(content);
    Threads.start("progress", this);
  }

  synchronized void added() {
    line.added();
  }

  synchronized void started(ComputationId id, String name) {
    if (line.started(id, name, System.nanoTime())) {
      Optional<String> why = growing == null ? Optional.empty() : growing.takeFailure(id);
      waiting.add(
          line.fraction()
              + " retrying "
              + Text.clean(name)
              + why.map(text -> " after: " + Text.lines(text)).orElse(""));
    }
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

  synchronized void log(Outcome.Log log, @Nullable ComputationId id) {
    waiting.add(new EndedLog(log, id));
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
    if (growing != null) {
      growing.close();
    }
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
        speaker = null;
        if (item instanceof EndedLog ended) {
          printRest(ended, text);
        } else {
          text.append(item).append('\n');
        }
      }
      printGrowing(text);
      err.print(text.append(live));
      err.flush();
      drawn = !live.isEmpty();
    }
  }

  /** Prints {@code text} and empties it, and then what has not been shown of a log. */
  private void printRest(EndedLog ended, StringBuilder text) {
    Outcome.Log log = ended.log;
    Optional<LiveLogs.Run> shown =
        growing == null || ended.id == null ? Optional.empty() : growing.remove(ended.id);
    long outShown = shown.filter(run -> isOneStream()).map(run -> run.out.taken()).orElse(0L);
    long errShown = shown.map(run -> run.err.taken()).orElse(0L);
    if (log.out().size() + log.err().size() > outShown + errShown && isWhole(log)) {
      err.print(text.append("-- ").append(Text.clean(log.name())).append('\n'));
      text.setLength(0);
      copy(log.out(), outShown, out);
      copy(log.err(), errShown, err);
    }
  }

  /**
   * Prints the new lines of the long commands. A standard output that goes elsewhere than these
   * lines gets each log whole when its command has succeeded, since a try may still fail or lose a
   * race.
   */
  private void printGrowing(StringBuilder text) {
    long now = System.nanoTime();
    boolean withPartial = now - nextPartial > 0;
    nextPartial = withPartial ? now + PARTIAL_LINES : nextPartial;
    for (LiveLogs.Run run : growing == null ? List.<LiveLogs.Run>of() : growing.runs()) {
      for (LiveLogs.Run.Tail tail :
          now - run.beganNanos < LONG_COMMAND
              ? List.<LiveLogs.Run.Tail>of()
              : List.of(run.out, run.err)) {
        byte[] lines = tail.take(withPartial);
        if (lines.length > 0) {
          err.print(
              run == speaker ? text : text.append("-- ").append(Text.clean(run.name)).append('\n'));
          text.setLength(0);
          speaker = run;
          PrintStream to = tail == run.out && isOneStream() ? out : err;
          to.write(lines, 0, lines.length);
          to.flush();
          text.append(lines[lines.length - 1] == '\n' ? "" : "\n");
        }
      }
    }
  }

  /** Whether standard output and standard error lead to one terminal, pipe or file. */
  private boolean isOneStream() {
    try {
      return out == err || Files.isSameFile(Path.of("/dev/stdout"), Path.of("/dev/stderr"));
    } catch (IOException cannotTell) {
      return false;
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

  private void copy(Blob log, long from, PrintStream to) {
    if (log.size() <= from || content == null) {
      return;
    }
    try (InputStream in = content.open(log)) {
      in.skipNBytes(from);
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
