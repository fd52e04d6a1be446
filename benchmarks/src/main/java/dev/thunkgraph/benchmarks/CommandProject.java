package dev.thunkgraph.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** The same work written out for ninja and for thunk, which it runs as whole processes at -j2. */
final class CommandProject {
  /** What one process took. */
  record Cost(double nanos, long peakBytes) {}

  /** How many a cold run of googletest executes. */
  int commands;

  private final Path folder;
  private final Path cache;

  /** An output, which shows that thunk did what ninja does, and what it must hold. */
  private final String output;

  private final String expected;

  private boolean isServed;

  private CommandProject(Path parent, String output, String expected) throws IOException {
    this.folder = Files.createTempDirectory(parent, "project");
    this.cache = parent.resolve("cache");
    this.output = output;
    this.expected = expected;
  }

  /** Independent {@code cp} commands, each written out in the graph file, as it is in ninja's. */
  static CommandProject copies(Path parent, int commands) throws IOException {
    int last = commands - 1;
    CommandProject project = new CommandProject(parent, "out/" + last + ".txt", "file " + last);
    StringBuilder ninja = new StringBuilder("rule cp\n  command = cp $in $out\n");
    StringBuilder graph = new StringBuilder("thunks:\n");
    StringBuilder all = new StringBuilder("  all:\n    needs:\n");
    for (int i = 0; i < commands; i++) {
      String in = "in/" + i + ".txt";
      String out = "out/" + i + ".txt";
      project.write(in, "file " + i + "\n");
      ninja.append("build %s: cp %s\n".formatted(out, in));
      graph.append("  cp%d:\n    run: [cp, %s, %s]\n".formatted(i, in, out));
      graph.append("    inputs: [%s]\n    outputs: [%s]\n".formatted(in, out));
      all.append("      - cp").append(i).append('\n');
    }
    project.write("build.ninja", ninja);
    project.write("thunks.yaml", graph.append(all));
    return project;
  }

  /**
   * The same {@code cp}s for Bazel, whose own programs need {@code libraries}. With a platform of
   * its own, and an empty stand-in for its tools, it downloads no module.
   */
  void addBazelFiles(int commands, Path libraries) throws IOException {
    write("MODULE.bazel", "");
    write("tools/MODULE.bazel", "module(name = 'bazel_tools')");
    write(
        "copy.bzl",
        """
        def _copy(ctx):
            ctx.actions.run(
                executable = "/bin/cp",
                arguments = [ctx.file.src.path, ctx.outputs.out.path],
                inputs = [ctx.file.src],
                outputs = [ctx.outputs.out],
                env = {"LD_LIBRARY_PATH": "%s"},
            )

        copy = rule(_copy, attrs = {"src": attr.label(allow_single_file = True), "out": attr.output()})
        """
            .formatted(libraries));
    write(
        "BUILD",
        """
        load(":copy.bzl", "copy")
        platform(name = "here")
        [copy(name = "cp%%d" %% i, src = "in/%%d.txt" %% i, out = "out/%%d.txt" %% i) for i in range(%d)]
        """
            .formatted(commands));
  }

  /** Checks that Bazel has said {@code summary}, and has the outputs. */
  Cost bazel(List<String> argv, String summary) throws IOException, InterruptedException {
    Cost cost = run(argv);
    check(log().contains(summary), folder.resolve("bazel-bin").resolve(output));
    return cost;
  }

  /** One command that reads all the files of a folder, which lie a hundred to a subfolder. */
  static CommandProject reading(Path parent, int files) throws IOException {
    CommandProject project = new CommandProject(parent, "lines", Integer.toString(files));
    String command = "find in -type f -exec cat {} + | wc -l > lines";
    StringBuilder ninja = new StringBuilder("rule read\n  command = " + command);
    ninja.append("\nbuild lines: read");
    for (int i = 0; i < files; i++) {
      String in = "in/" + i / 100 + "/" + i + ".txt";
      project.write(in, "file " + i + "\n");
      ninja.append(' ').append(in);
    }
    project.write("build.ninja", ninja.append('\n'));
    project.write(
        "thunks.yaml", "thunks: {all: {run: '" + command + "', inputs: [in/], outputs: [lines]}}");
    return project;
  }

  /** Debian's googletest and its first eight samples. Each compile is shown the whole project. */
  static CommandProject googletest(Path parent, String level) throws IOException {
    CommandProject project = new CommandProject(parent, "out/passed", "[  PASSED  ] 48 tests.");
    Path sources = Path.of("/usr/src/googletest/googletest");
    List<String> compiled = new ArrayList<>();
    try (Stream<Path> files = Files.walk(sources)) {
      for (Path file : files.filter(Files::isRegularFile).sorted().toList()) {
        String path = sources.relativize(file).toString();
        Files.createDirectories(project.folder.resolve(path).getParent());
        Files.copy(file, project.folder.resolve(path));
        if (path.matches("src/gtest(?!-all).*\\.cc|samples/sample[1-8](_unittest)?\\.cc")) {
          compiled.add(path);
        }
      }
    }
    StringBuilder ninja = new StringBuilder("rule run\n  command = $line\n");
    ninja.append("rule cxx\n  command = $line -MD -MF $out.d\n  depfile = $out.d\n  deps = gcc\n");
    StringBuilder graph = new StringBuilder("thunks:\n");
    List<String> objects = new ArrayList<>();
    for (String source : compiled) {
      String object = "out/" + Path.of(source).getFileName() + ".o";
      String line = "c++ " + level + " -Iinclude -I. -c " + source + " -o " + object;
      objects.add(object);
      ninja.append("build %s: cxx %s\n  line = %s\n".formatted(object, source, line));
      graph.append("  %s: {run: %s, inputs: [.], outputs: [%1$s]}\n".formatted(object, line));
    }
    String all = String.join(" ", objects);
    String link = "c++ " + all + " -pthread -o out/samples && out/samples | tail -1 > out/passed";
    ninja.append("build out/passed: run %s\n  line = %s\n".formatted(all, link));
    graph.append("  all: {run: '%s', needs: %s, outputs: [out/passed]}\n".formatted(link, objects));
    project.write("build.ninja", ninja);
    project.write("thunks.yaml", graph);
    project.commands = compiled.size() + 1;
    return project;
  }

  /** One command that reads the first bytes of a file. */
  static CommandProject peeking(Path parent, long bytes) throws IOException {
    CommandProject project = new CommandProject(parent, "start", "first");
    try (OutputStream out = Files.newOutputStream(project.folder.resolve("data"))) {
      out.write("first".getBytes(UTF_8));
      byte[] block = new byte[(int) Math.min(bytes, 1 << 20)];
      for (long left = bytes - 5; left > 0; left -= block.length) {
        ThreadLocalRandom.current().nextBytes(block);
        out.write(block, 0, (int) Math.min(left, block.length));
      }
    }
    project.peekAgain();
    return project;
  }

  void peekAgain() throws IOException {
    String thunk = "run: head -c5 data, env: {N: %d}, inputs: [data], stdout: start";
    write("thunks.yaml", "thunks: {all: {" + thunk.formatted(System.nanoTime()) + "}}");
  }

  /** Gives every command of the graph file a tool that lies outside the project. */
  void addTool(int files) throws IOException {
    String tool = "../tool-of-" + folder.getFileName();
    for (int i = 0; i < files; i++) {
      write(tool + "/" + i / 10 + "/" + i, "");
    }
    String graph = Files.readString(folder.resolve("thunks.yaml"));
    write("thunks.yaml", "defaults: {tools: " + tool + "}\n" + graph);
  }

  void write(String path, CharSequence text) throws IOException {
    Path file = folder.resolve(path);
    Files.createDirectories(file.resolve("..").normalize());
    Files.writeString(file, text);
  }

  /** Deleting them would slow the next run: ext4 searches past inodes that were freed just now. */
  void forgetResults() throws IOException {
    Path aside = Files.createTempDirectory(cache.getParent(), "earlier");
    for (String name :
        List.of("out", "lines", ".ninja_log", ".ninja_deps", ".thunk", "thunk-out")) {
      if (Files.exists(folder.resolve(name))) {
        Files.move(folder.resolve(name), aside.resolve(name));
      }
    }
  }

  /** Lets the resident server answer. Otherwise each call is a whole JVM. */
  CommandProject served() {
    isServed = true;
    return this;
  }

  Cost thunk(String... arguments) throws IOException, InterruptedException {
    List<String> argv = new ArrayList<>(List.of(Rounds.THUNK));
    argv.addAll(List.of(arguments));
    return run(argv);
  }

  Cost ninja(boolean idle) throws IOException, InterruptedException {
    Cost cost = run(List.of("ninja", "-j2"));
    check(log().contains("no work to do") == idle, folder.resolve(output));
    return cost;
  }

  Cost thunk(boolean sandbox, int executed, String... more)
      throws IOException, InterruptedException {
    List<String> argv = new ArrayList<>(List.of(Rounds.THUNK));
    argv.addAll(List.of("run", "thunks.yaml", "-j2", "--json", "--store", ".thunk"));
    argv.addAll(List.of(more));
    if (!sandbox) {
      argv.add("--no-sandbox");
    }
    Cost cost = run(argv);
    check(
        log().contains("\"executed\":" + executed + ",") && !log().contains("no sandbox"),
        folder.resolve("thunk-out/all").resolve(output));
    return cost;
  }

  private void check(boolean saidSo, Path made) throws IOException {
    if (!saidSo || !Files.readString(made).strip().equals(expected)) {
      throw new IllegalStateException("not the work that was to be timed:\n" + log());
    }
  }

  private String log() throws IOException {
    return Files.readString(folder.resolve("log"));
  }

  Cost run(List<String> argv) throws IOException, InterruptedException {
    ProcessBuilder builder =
        new ProcessBuilder(argv)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("log").toFile());
    builder.environment().remove("THUNK_CACHE");
    builder.environment().put("XDG_CACHE_HOME", cache.toString());
    builder.environment().put("THUNK_SERVER", isServed ? "on" : "off");
    long start = System.nanoTime();
    Process process = builder.start();
    long peak = 0;
    while (!process.waitFor(50, TimeUnit.MILLISECONDS)) {
      peak = Math.max(peak, peakBytes(process));
    }
    Cost cost = new Cost((double) (System.nanoTime() - start), peak);
    if (process.exitValue() != 0) {
      throw new IllegalStateException(argv + " failed:\n" + log());
    }
    System.err.printf(Locale.ROOT, "%.3f s, %d MiB: %s%n", cost.nanos / 1e9, peak >> 20, argv);
    return cost;
  }

  private static long peakBytes(Process process) {
    try {
      return Files.readAllLines(Path.of("/proc/" + process.pid() + "/status")).stream()
          .filter(line -> line.startsWith("VmHWM:"))
          .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")) << 10)
          .sum();
    } catch (IOException ended) {
      return 0;
    }
  }
}
