package dev.thunkgraph.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Prints the table of docs/ir.md for one program of a CMake project: its size, the instructions of
 * a workload, and the CPU time of a cold build and of a rebuild, by {@code thunk ir link} and by
 * clang alone. It runs in the root of the checkout, from its source file too.
 *
 * <p>The arguments are the project's folder, the program's path in the build folder, the source
 * file to edit, the workload's arguments, and CMake's options. Without any, it takes googletest.
 *
 * <p>CMake builds the program with examples/ir/smaller.cmake. The other routes start from the same
 * unoptimised bitcode, and each is charged the front end's time.
 */
public final class IrLinkBenchmark {
  private static final List<String> GOOGLETEST =
      List.of(
          "/usr/src/googletest",
          "googletest/googletest-param-test-test",
          "googletest/test/googletest-param-test2-test.cc",
          "--gtest_brief=1",
          "-Dgtest_build_tests=ON");
  private static final String CLANG = "clang++-19";
  private static final String EDIT = "\n__attribute__((used)) int edited() { return 1; }\n";
  private static final Pattern CLOCK = Pattern.compile("([\\d.]+),msec,task-clock");

  private record Route(String name, String folder, String flags, String linkFlags) {}

  private static final List<Route> PEERS =
      List.of(
          new Route("`-O2`", "plain", "-O2", ""),
          new Route("ThinLTO", "thin", "-O2 -flto=thin", "-Wl,--thinlto-cache-dir=thin-cache"),
          new Route("full LTO", "full", "-O2 -flto", ""),
          new Route("`-Os`", "small", "-Os -mllvm -force-attribute=optsize", ""));

  private final Path work;
  private final Path build;
  private final String program;
  private final String workload;

  private IrLinkBenchmark(Path work, String program, String workload) {
    this.work = work;
    this.build = work.resolve("build");
    this.program = program;
    this.workload = workload;
  }

  public static void main(String[] arguments) throws Exception {
    List<String> given = arguments.length == 0 ? GOOGLETEST : List.of(arguments);
    if (given.size() < 4) {
      throw new IllegalArgumentException("expected PROJECT PROGRAM EDITED WORKLOAD [OPTION...]");
    }
    Path work = Files.createTempDirectory("ir-link");
    IrLinkBenchmark benchmark = new IrLinkBenchmark(work, given.get(1), given.get(3));
    try {
      benchmark.configure(Path.of(given.get(0)).toRealPath(), given.subList(4, given.size()));
      benchmark.compare(work.resolve("source").resolve(given.get(2)));
    } finally {
      new ProcessBuilder("rm", "-rf", work.toString()).start().waitFor();
    }
  }

  private void configure(Path project, List<String> options) throws Exception {
    Files.createDirectory(build);
    Path thunk = Path.of(System.getProperty("thunk", "bin/thunk")).toAbsolutePath();
    run(List.of(thunk.toString(), "--version"));
    run(List.of("cp", "-r", project.toString(), "../source"));
    List<String> cmake = words("cmake -GNinja ../source -DCMAKE_BUILD_TYPE=Release");
    cmake.addAll(List.of("-DCMAKE_C_COMPILER=clang-19", "-DCMAKE_CXX_COMPILER=" + CLANG));
    cmake.add("-DCMAKE_CXX_FLAGS_RELEASE=-O2 -DNDEBUG");
    cmake.add("-DCMAKE_PROJECT_INCLUDE=" + Path.of("examples/ir/smaller.cmake").toAbsolutePath());
    cmake.add("-DTHUNK=" + thunk);
    cmake.addAll(options);
    run(cmake);
  }

  private void compare(Path edited) throws Exception {
    List<String> objects =
        Pattern.compile(" -o (\\S+\\.o) ")
            .matcher(run(words("ninja -t commands " + program)))
            .results()
            .map(found -> found.group(1))
            .toList();
    List<String> frontEnd = words("ninja -j2 " + String.join(" ", objects));
    double parsing = seconds(frontEnd);
    List<String> rows = new ArrayList<>();
    for (Route route : PEERS) {
      double cold = parsing + build(route, objects, objects);
      rows.add(row(route.name, route.folder + ".out", cold));
    }
    rows.add(row("`thunk ir link`", program, parsing + linkWithThunk()));

    Files.writeString(edited, EDIT, StandardOpenOption.APPEND);
    parsing = seconds(frontEnd);
    List<String> changed =
        objects.stream().filter(name -> name.endsWith("/" + edited.getFileName() + ".o")).toList();
    System.out.println("| " + program + " | bytes | instructions | cold CPU | rebuild CPU |");
    System.out.println("| --- | ---: | ---: | ---: | ---: |");
    for (int i = 0; i < rows.size(); i++) {
      double again = i < PEERS.size() ? build(PEERS.get(i), changed, objects) : linkWithThunk();
      System.out.printf(Locale.ROOT, "%s %.1f s |%n", rows.get(i), parsing + again);
    }
  }

  private double linkWithThunk() throws Exception {
    return seconds(words("ninja " + program));
  }

  /** Compiles some objects and links all. Those of other targets count as an archive's members. */
  private double build(Route route, List<String> changed, List<String> objects) throws Exception {
    String clang = CLANG + " -w -ffunction-sections -fdata-sections " + route.flags;
    double seconds = 0;
    for (String object : changed) {
      seconds += seconds(words(clang + " -c -x ir %s -o %<s.%s".formatted(object, route.folder)));
    }
    List<String> link =
        words(clang + " -fuse-ld=lld -Wl,--gc-sections,--icf=safe " + route.linkFlags);
    List<String> members = words("-Wl,--start-lib");
    String own = Path.of(program).getFileName() + ".dir/";
    objects.forEach(name -> (name.contains(own) ? link : members).add(name + "." + route.folder));
    link.addAll(members);
    link.addAll(List.of("-Wl,--end-lib", "-o", route.folder + ".out"));
    return seconds + seconds(link);
  }

  private String row(String route, String executable, double cold) throws Exception {
    run(List.of("llvm-strip-19", executable, "-o", "stripped"));
    String count = "valgrind --tool=cachegrind --cache-sim=no --cachegrind-out-file=counts";
    Matcher instructions =
        Pattern.compile("I +refs: +([\\d,]+)")
            .matcher(run(words(count + " ./stripped " + workload)));
    if (!instructions.find()) {
      throw new IllegalStateException("valgrind has counted no instructions");
    }
    return String.format(
        Locale.ROOT,
        "| %s | %,d | %.1f M | %.1f s |",
        route,
        Files.size(build.resolve("stripped")),
        Long.parseLong(instructions.group(1).replace(",", "")) / 1e6,
        cold);
  }

  private static List<String> words(String line) {
    return new ArrayList<>(List.of(line.strip().split(" +", -1)));
  }

  /** Perf counts sandboxed processes too, whose times never reach their parents. */
  private double seconds(List<String> command) throws Exception {
    List<String> counted = words("perf stat -x, -e task-clock -o clock --");
    counted.addAll(command);
    String said = run(counted);
    Matcher clock = CLOCK.matcher(Files.readString(build.resolve("clock")));
    if (said.contains("thunk: ") || !clock.find()) {
      throw new IllegalStateException(command + " was not measured:\n" + said);
    }
    return Double.parseDouble(clock.group(1)) / 1000;
  }

  private String run(List<String> command) throws IOException, InterruptedException {
    ProcessBuilder builder = new ProcessBuilder(command).directory(build.toFile());
    builder.environment().put("THUNK_STORE", work.resolve("store").toString());
    builder.environment().put("LC_ALL", "C.UTF-8");
    builder.environment().put("THUNK_CACHE", "off");
    Process process = builder.redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    if (process.waitFor() != 0) {
      throw new IllegalStateException(command + " failed:\n" + output);
    }
    return output;
  }
}
