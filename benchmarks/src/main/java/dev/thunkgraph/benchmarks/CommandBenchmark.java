package dev.thunkgraph.benchmarks;

import static dev.thunkgraph.benchmarks.Figure.nanos;

import dev.thunkgraph.benchmarks.CommandProject.Cost;
import dev.thunkgraph.store.files.Removal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/**
 * Times {@code bin/thunk} beside ninja, in turns. It runs from the root of the checkout.
 *
 * <p>With no argument it prints its section of the table. The arguments {@code copies N ROUNDS},
 * {@code googletest ROUNDS}, {@code large MIB}, {@code tool N}, {@code folder N ROUNDS} and {@code
 * growth N} each give one part.
 */
public final class CommandBenchmark {
  private static final int TARGET_SIZE = 10_000;

  /** Runs with nothing to do are short, so each size has this many. */
  private static final int IDLE_ROUNDS = 5;

  private interface Timed {
    Cost run() throws IOException, InterruptedException;
  }

  private final Path folder;

  private CommandBenchmark(Path folder) {
    this.folder = folder;
  }

  public static void main(String[] arguments) throws IOException, InterruptedException {
    Path folder = Files.createTempDirectory("commands");
    try {
      new CommandBenchmark(folder).run(arguments);
    } finally {
      Removal.delete(folder);
    }
  }

  private void run(String[] arguments) throws IOException, InterruptedException {
    CommandProject one = CommandProject.copies(folder, 1);
    // Builds thunk, and fills its caches.
    one.thunk(true, 1);
    switch (arguments.length == 0 ? "" : arguments[0]) {
      case "" -> {
        copies(1, 5);
        copies(1000, 3);
        copies(TARGET_SIZE, 3);
        googletest(3);
        largeInput(2L << 30);
        tool(10_000);
        folder(100_000, 1);
      }
      case "copies" -> copies(Integer.parseInt(arguments[1]), Integer.parseInt(arguments[2]));
      case "folder" -> folder(Integer.parseInt(arguments[1]), Integer.parseInt(arguments[2]));
      case "googletest" -> googletest(Integer.parseInt(arguments[1]));
      case "large" -> largeInput(Long.parseLong(arguments[1]) << 20);
      case "tool" -> tool(Integer.parseInt(arguments[1]));
      case "growth" -> growth(Integer.parseInt(arguments[1]));
      default ->
          throw new IllegalArgumentException(
              "the parts are copies, googletest, large, tool, folder and growth");
    }
  }

  private void googletest(int rounds) throws IOException, InterruptedException {
    googletest("-O0", rounds);
    googletest("-O2", rounds);
  }

  private void googletest(String level, int rounds) throws IOException, InterruptedException {
    CommandProject project = CommandProject.googletest(folder, level);
    double[] cold =
        medians(
            rounds,
            () -> cold(project, () -> project.ninja(false)),
            () -> project.thunk(true, project.commands));
    row("googletest at " + level + ", cold, in the sandbox", cold[1], cold[0])
        .printWithTarget(1.08);
    double[] idle = medians(IDLE_ROUNDS, () -> project.ninja(true), () -> project.thunk(true, 0));
    row("googletest at " + level + ", nothing to do", idle[1], idle[0]).print();
  }

  /** The first run takes the file into the store. The timed ones each have a new command. */
  private void largeInput(long bytes) throws IOException, InterruptedException {
    List<Timed> contenders = new ArrayList<>();
    for (long size : new long[] {bytes, 1024}) {
      CommandProject project = CommandProject.peeking(folder, size);
      project.thunk(true, 1);
      // Until then, a write that has begun might still be going on, and the file is read each time.
      Thread.sleep(200 + size / 100_000);
      project.thunk(true, 0);
      contenders.add(
          () -> {
            project.peekAgain();
            return project.thunk(true, 1);
          });
    }
    double[] times = medians(IDLE_ROUNDS, contenders.toArray(Timed[]::new));
    String what = "a command that reads 5 bytes of " + Figure.bytes((double) bytes).text();
    Row.cost(what, nanos(times[0]), "of 1 KiB", nanos(times[1])).print();
  }

  private void copies(int commands, int rounds) throws IOException, InterruptedException {
    CommandProject project = CommandProject.copies(folder, commands);
    double[] cold =
        medians(
            rounds,
            () -> cold(project, () -> project.thunk(false, commands)),
            () -> cold(project, () -> project.ninja(false)),
            () -> project.thunk(true, commands));
    double[] idle = medians(IDLE_ROUNDS, () -> project.ninja(true), () -> project.thunk(true, 0));
    String what = commands == 1 ? "1 command" : Figure.count(commands, "commands").text();
    print(row(what + ", cold, in the sandbox", cold[2], cold[1]), commands, 3);
    print(row(what + ", cold, `--no-sandbox`", cold[0], cold[1]), commands, 2);
    print(row(what + ", nothing to do", idle[1], idle[0]), commands, 12);
  }

  private void tool(int files) throws IOException, InterruptedException {
    CommandProject project = CommandProject.copies(folder, 1000);
    Figure without = nanos(project.thunk(false, 1000).nanos());
    project.addTool(files);
    Figure with = nanos(cold(project, () -> project.thunk(false, 1000)).nanos());
    String tool = "a tool of " + Figure.count(files, "files").text();
    Row.cost("1,000 commands with " + tool + ", `--no-sandbox`", with, "no tool", without).print();
  }

  private void folder(int files, int rounds) throws IOException, InterruptedException {
    CommandProject project = CommandProject.reading(folder, files);
    String what = String.format(Locale.ROOT, "a command that reads %,d files, ", files);
    double[] times =
        medians(
            rounds, () -> cold(project, () -> project.ninja(false)), () -> project.thunk(true, 1));
    row(what + "cold", times[1], times[0]).print();
    times = medians(IDLE_ROUNDS, () -> project.ninja(true), () -> project.thunk(true, 0));
    row(what + "nothing to do", times[1], times[0]).print();
    Timed editThenNinja =
        () -> {
          project.write("in/0/0.txt", System.nanoTime() + "\n");
          return project.ninja(false);
        };
    times = medians(rounds, editThenNinja, () -> project.thunk(true, 1));
    row(what + "one edited", times[1], times[0]).print();
  }

  /** One round without the sandbox, beside one of a tenth of the size. */
  private void growth(int commands) throws IOException, InterruptedException {
    Cost[] small = coldAndIdle(commands / 10);
    Cost[] large = coldAndIdle(commands);
    String what = Figure.count(commands, "commands").text() + ", `--no-sandbox`, ";
    String tenth = Figure.count(commands / 10, "commands").text();
    Row.cost(what + "cold", nanos(large[0].nanos()), tenth, nanos(small[0].nanos())).print();
    Row.cost(what + "nothing to do", nanos(large[1].nanos()), tenth, nanos(small[1].nanos()))
        .print();
    Figure memory = Figure.bytes((double) large[0].peakBytes());
    Row.cost(what + "peak memory", memory, tenth, Figure.bytes((double) small[0].peakBytes()))
        .print();
  }

  private Cost[] coldAndIdle(int commands) throws IOException, InterruptedException {
    CommandProject project = CommandProject.copies(folder, commands);
    return new Cost[] {project.thunk(false, commands), project.thunk(false, 0)};
  }

  private static Cost cold(CommandProject project, Timed work)
      throws IOException, InterruptedException {
    project.forgetResults();
    return work.run();
  }

  private static double[] medians(int rounds, Timed... contenders)
      throws IOException, InterruptedException {
    double[][] times = new double[contenders.length][rounds];
    for (int round = 0; round < rounds; round++) {
      for (int i = 0; i < contenders.length; i++) {
        times[i][round] = contenders[i].run().nanos();
      }
    }
    return Arrays.stream(times).mapToDouble(Rounds::median).toArray();
  }

  private static Row row(String what, double own, double ninjas) {
    return Row.cost(what, nanos(own), "ninja", nanos(ninjas));
  }

  private static void print(Row row, int commands, double target) {
    if (commands == TARGET_SIZE) {
      row.printWithTarget(target);
    } else {
      row.print();
    }
  }
}
