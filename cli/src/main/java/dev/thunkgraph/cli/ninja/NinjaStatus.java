package dev.thunkgraph.cli.ninja;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thunkgraph.cli.shared.Text;
import dev.thunkgraph.commands.inplace.InPlaceRun;
import dev.thunkgraph.commands.ninja.BuildListener;
import dev.thunkgraph.commands.ninja.manifest.BuildEdge;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Prints a build's progress in ninja's form, which editors and CMake read: a line for each step,
 * and then what the step printed. On a terminal the line is written over.
 */
final class NinjaStatus implements BuildListener, AutoCloseable {
  /** With a compiler cache in front, every step would give the same reason. */
  private static final int MOST_REASONS = 5;

  private static final Pattern COLOR = Pattern.compile("\u001B\\[[0-9;]*[A-Za-z]");
  private static final Pattern PLACEHOLDER = Pattern.compile("%.");
  private static final String ERASE = "\r\u001B[K";

  int executed;
  int replayed;
  final List<Map<String, String>> failures = new ArrayList<>();
  final List<String> outOfDate = new ArrayList<>();

  private final PrintStream out;
  private final PrintStream err;
  private final boolean verbose;
  private final boolean quiet;
  private final boolean explains;
  private final int columns;
  private final String format = System.getenv().getOrDefault("NINJA_STATUS", "[%f/%t] ");
  private final long start = System.nanoTime();

  /** What has been held back while a step has the console; null if none has. */
  private @Nullable ByteArrayOutputStream held;

  private boolean hasLiveLine;
  private int reasons;

  NinjaStatus(PrintStream out, PrintStream err, boolean verbose, boolean quiet, boolean explains) {
    this.out = out;
    this.err = err;
    this.verbose = verbose;
    this.quiet = quiet;
    this.explains = explains;
    int width = Integer.getInteger("thunk.columns", 0);
    // That is the width of the standard error.
    this.columns = width > 0 && isOneStream() ? width : 0;
  }

  private static boolean isOneStream() {
    try {
      return Files.isSameFile(Path.of("/dev/stdout"), Path.of("/dev/stderr"));
    } catch (IOException unknown) {
      return false;
    }
  }

  @Override
  public void started(BuildEdge step, String why, Progress progress) {
    if (explains) {
      notice(step.name() + " is out of date: " + why);
    }
    if (step.usesConsole()) {
      showLine(step, "", progress, false);
      endLiveLine();
      held = new ByteArrayOutputStream();
    } else if (isLive()) {
      showLine(step, "", progress, true);
    }
    out.flush();
  }

  @Override
  public void finished(BuildEdge step, @Nullable InPlaceRun run, Progress progress) {
    boolean isReplayed = run != null && run.kind() == InPlaceRun.Kind.REPLAYED;
    if (step.usesConsole()) {
      release();
    } else {
      boolean isPlain = run != null && run.status() == 0 && run.printed().length == 0;
      showLine(step, isReplayed ? " (replayed)" : "", progress, isPlain && isLive());
    }
    if (run == null) {
      outOfDate.add(step.name());
      return;
    }
    if (run.status() != 0) {
      failures.add(Map.of("name", step.name(), "message", "exit code " + run.status()));
      write(
          "FAILED: [code="
              + run.status()
              + "] "
              + String.join(" ", step.outputs)
              + "\n"
              + step.command()
              + "\n");
    } else if (isReplayed) {
      replayed++;
    } else {
      executed++;
    }
    show(run.printed());
    if (!run.whyNotStored().isEmpty() && !quiet && (explains || reasons++ < MOST_REASONS)) {
      notice(step.name() + " is not stored, since " + run.whyNotStored());
    }
    out.flush();
  }

  @Override
  public void notice(String line) {
    endLiveLine();
    out.flush();
    err.println("thunk: " + Text.clean(line));
  }

  private boolean isLive() {
    return columns > 0 && !verbose && held == null;
  }

  private void showLine(BuildEdge step, String note, Progress progress, boolean isPassing) {
    if (quiet) {
      return;
    }
    String description = verbose ? "" : step.text("description");
    String line = prefix(progress) + (description.isEmpty() ? step.command() : description + note);
    if (isPassing) {
      out.print(ERASE + Text.cut(Text.clean(line), columns - 1));
      hasLiveLine = true;
    } else {
      write(line + "\n");
    }
  }

  private String prefix(Progress progress) {
    return PLACEHOLDER
        .matcher(format)
        .replaceAll(match -> Matcher.quoteReplacement(valueOf(match.group(), progress)));
  }

  private String valueOf(String placeholder, Progress progress) {
    return switch (placeholder) {
      case "%s" -> Integer.toString(progress.started());
      case "%f" -> Integer.toString(progress.finished());
      case "%t" -> Integer.toString(progress.total());
      case "%r" -> Integer.toString(progress.started() - progress.finished());
      case "%u" -> Integer.toString(progress.total() - progress.started());
      case "%p" -> "%3d%%".formatted(100 * progress.finished() / progress.total());
      case "%e" -> String.format(Locale.ROOT, "%.3f", (System.nanoTime() - start) / 1e9);
      case "%%" -> "%";
      default -> "?";
    };
  }

  /**
   * Compilers are often told to use colours, on the understanding that ninja takes them out of a
   * log.
   */
  private void show(byte[] printed) {
    String text = new String(printed, ISO_8859_1);
    if (columns == 0 && System.getenv().getOrDefault("CLICOLOR_FORCE", "0").equals("0")) {
      text = COLOR.matcher(text).replaceAll("");
    }
    if (!text.isEmpty()) {
      write((text.endsWith("\n") ? text : text + "\n").getBytes(ISO_8859_1));
    }
  }

  private void write(String text) {
    write(text.getBytes(UTF_8));
  }

  private void write(byte[] bytes) {
    if (held != null) {
      held.writeBytes(bytes);
    } else {
      endLiveLine();
      out.writeBytes(bytes);
    }
  }

  private void endLiveLine() {
    if (hasLiveLine) {
      out.print(ERASE);
      hasLiveLine = false;
    }
  }

  private void release() {
    if (held != null) {
      out.writeBytes(held.toByteArray());
      held = null;
    }
  }

  @Override
  public void close() {
    endLiveLine();
    release();
    out.flush();
  }
}
