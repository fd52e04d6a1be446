package dev.thunkgraph.benchmarks;

import dev.thunkgraph.hashing.files.Folders;
import dev.thunkgraph.store.files.Removal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Objects;

/**
 * Times a working day on Lua, built by CMake's manifest, with {@code thunk run} and with ninja and
 * ccache in turns. The variable LUA_SOURCES names a folder with Lua's {@code .c} and {@code .h}
 * files. It runs from the root of the checkout, or of a distribution.
 */
public final class WorkingDayBenchmark {
  private static final int WARM_UPS = 1;
  private static final int ROUNDS = 5;

  private static final String PROJECT =
      """
      cmake_minimum_required(VERSION 3.16)
      project(lua C)
      file(GLOB sources l*.c)
      list(FILTER sources EXCLUDE REGEX "/(lua|luac|ltests)[.]c$")
      add_compile_options(-O2 -DLUA_USE_POSIX)
      add_library(core STATIC ${sources})
      add_executable(lua lua.c)
      target_link_libraries(lua core m)
      """;

  private static final List<String> STEPS =
      List.of(
          "cold",
          "nothing to do",
          "one source edited",
          "a comment added to a header",
          "back to the last branch",
          "the build folder made anew",
          "a second checkout");

  private final Path sources;
  private final Path folder;
  private final Path cache;
  private final boolean isThunk;

  private WorkingDayBenchmark(Path sources, Path parent, boolean isThunk) throws IOException {
    this.sources = sources;
    this.folder = Files.createTempDirectory(parent, "day");
    this.cache = parent.resolve("cache");
    this.isThunk = isThunk;
  }

  public static void main(String[] arguments) throws Exception {
    Path sources = Path.of(Objects.requireNonNull(System.getenv("LUA_SOURCES"), "set LUA_SOURCES"));
    Path parent = Files.createTempDirectory("day");
    double[][][] nanos = new double[2][STEPS.size()][ROUNDS];
    try {
      for (int round = -WARM_UPS; round < ROUNDS; round++) {
        for (int side = 0; side < 2; side++) {
          double[] day = new WorkingDayBenchmark(sources, parent, side == 0).day();
          for (int step = 0; step < day.length && round >= 0; step++) {
            nanos[side][step][round] = day[step];
          }
        }
      }
    } finally {
      new WorkingDayBenchmark(sources, parent, true).run(parent, Rounds.THUNK, "server", "stop");
      Removal.delete(parent);
    }
    for (int step = 0; step < STEPS.size(); step++) {
      Figure own = Figure.nanos(Rounds.median(nanos[0][step]));
      Figure theirs = Figure.nanos(Rounds.median(nanos[1][step]));
      Row cost = Row.cost(STEPS.get(step), own, "ninja with ccache", theirs);
      switch (STEPS.get(step)) {
        case "cold", "one source edited" -> cost.printWithTarget(1.1);
        case "back to the last branch" ->
            Row.speed(STEPS.get(step), own, "ninja with ccache", theirs).printWithTarget(2);
        default -> cost.print();
      }
    }
  }

  /** The time of each of {@link #STEPS}. */
  private double[] day() throws IOException, InterruptedException {
    Path one = checkOut("one");
    double cold = build(one);
    double idle = build(one);
    append(one.resolve("ltable.c"), "int edited(void) { return 1; }\n");
    double edited = build(one);
    append(one.resolve("lua.h"), "/* A comment. */\n");
    double comment = build(one);
    for (String name : List.of("ltable.c", "lua.h")) {
      Files.write(one.resolve(name), Files.readAllBytes(sources.resolve(name)));
    }
    double back = build(one);
    Removal.delete(one.resolve("build"));
    configure(one);
    return new double[] {cold, idle, edited, comment, back, build(one), build(checkOut("two"))};
  }

  private static void append(Path file, String text) throws IOException {
    Files.writeString(file, text, StandardOpenOption.APPEND);
  }

  private Path checkOut(String name) throws IOException, InterruptedException {
    Path checkout = Files.createDirectory(folder.resolve(name));
    for (Path file : Folders.list(sources)) {
      if (file.toString().matches(".*\\.[ch]")) {
        Files.copy(file, checkout.resolve(file.getFileName()));
      }
    }
    Files.writeString(checkout.resolve("CMakeLists.txt"), PROJECT);
    configure(checkout);
    return checkout;
  }

  private void configure(Path checkout) throws IOException, InterruptedException {
    run(
        checkout,
        "cmake",
        "-GNinja",
        "-Bbuild",
        "-DCMAKE_C_COMPILER_LAUNCHER=" + (isThunk ? "" : "ccache"));
  }

  private double build(Path checkout) throws IOException, InterruptedException {
    // No user builds within a tick of saving. Ccache would want a second, and is told not to.
    Thread.sleep(200);
    long start = System.nanoTime();
    if (isThunk) {
      run(checkout, Rounds.THUNK, "run", "build/build.ninja", "-j2");
    } else {
      run(checkout, "ninja", "-C", "build", "-j2");
    }
    double nanos = (double) (System.nanoTime() - start);
    run(checkout, "build/lua", "-e", "assert(6 * 7 == 42)");
    return nanos;
  }

  private void run(Path in, String... argv) throws IOException, InterruptedException {
    Path log = folder.resolve("log");
    ProcessBuilder builder =
        new ProcessBuilder(argv)
            .directory(in.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    builder.environment().put("XDG_CACHE_HOME", cache.toString());
    builder.environment().put("THUNK_STORE", folder.resolve("store").toString());
    builder.environment().put("CCACHE_DIR", folder.resolve("ccache").toString());
    builder.environment().put("CCACHE_BASEDIR", folder.toString());
    builder.environment().put("CCACHE_SLOPPINESS", "include_file_mtime,include_file_ctime");
    if (builder.start().waitFor() != 0) {
      throw new IllegalStateException(List.of(argv) + " failed:\n" + Files.readString(log));
    }
  }
}
