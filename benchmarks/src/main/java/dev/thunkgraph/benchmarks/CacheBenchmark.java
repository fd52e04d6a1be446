package dev.thunkgraph.benchmarks;

import static dev.thunkgraph.benchmarks.Figure.nanos;

import dev.thunkgraph.store.files.Removal;
import dev.thunkgraph.testing.CacheServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * Times builds in which every command is a hit in a shared cache, in turns with Bazel, through one
 * nginx that delays each answer. It runs from the root of the checkout. An argument gives the
 * rounds.
 */
public final class CacheBenchmark {
  private static final int COMMANDS = 2000;
  private static final Duration DELAY = Duration.ofMillis(20);

  /** Bazel's own default is one for each core, which would leave its look-ups waiting in turn. */
  private static final int BAZEL_JOBS = 100;

  private final Path prefix =
      Path.of(
          Objects.requireNonNull(
              System.getenv("BAZEL_PREFIX"), "set BAZEL_PREFIX; see docs/performance.md"));
  private final Path folder;
  private final String url;
  private final CommandProject ci;
  private final CommandProject user;

  private CacheBenchmark(Path folder, String url) throws IOException {
    this.folder = folder;
    this.url = url;
    // In another folder the root is a miss, so each command is looked up.
    this.ci = CommandProject.copies(folder, COMMANDS).served();
    this.user = CommandProject.copies(folder, COMMANDS).served();
    user.addBazelFiles(COMMANDS, prefix.resolve("lib"));
  }

  public static void main(String[] arguments) throws Exception {
    int rounds = arguments.length == 0 ? 3 : Integer.parseInt(arguments[0]);
    Path folder = Files.createTempDirectory("cache");
    try (CacheServer nginx = CacheServer.nginx(folder.resolve("nginx"), DELAY)) {
      CacheBenchmark benchmark = new CacheBenchmark(folder, nginx.url);
      try {
        benchmark.hits(rounds);
        benchmark.silentCache(rounds);
      } finally {
        benchmark.user.thunk("server", "stop");
        benchmark.user.run(benchmark.bazel("shutdown"));
      }
    } finally {
      Removal.delete(folder);
    }
  }

  private void hits(int rounds) throws Exception {
    ci.thunk(true, COMMANDS);
    ci.forgetResults();
    double alone = ci.thunk(true, COMMANDS).nanos();
    ci.forgetResults();
    double sharing = ci.thunk(true, COMMANDS, "--cache", url + "/thunk?timeout=60").nanos();
    Row.cost("2,000 misses, run and uploaded", nanos(sharing), "no cache", nanos(alone)).print();
    user.bazel(bazelBuild("--spawn_strategy=local", "--jobs=8"), COMMANDS + " local");
    double[][] warm = new double[2][rounds];
    double[][] cold = new double[2][rounds];
    for (int round = -2; round < rounds; round++) {
      // The first two warm the servers.
      warm[0][Math.max(0, round)] = ownHits();
      warm[1][Math.max(0, round)] = bazelHits();
    }
    for (int round = 0; round < rounds; round++) {
      user.thunk("server", "stop");
      cold[0][round] = ownHits();
      user.run(bazel("shutdown"));
      cold[1][round] = bazelHits();
    }
    print("2,000 hits on an empty store, both servers running", warm);
    print("2,000 hits on an empty store, with no server yet", cold);
  }

  private static void print(String what, double[][] times) {
    Row.speed(what, nanos(Rounds.median(times[0])), "Bazel", nanos(Rounds.median(times[1])))
        .printWithTarget(2);
  }

  private double ownHits() throws Exception {
    user.forgetResults();
    long before = requests();
    double nanos = user.thunk(true, 0, "--cache", url + "/thunk?read-only").nanos();
    System.err.println(requests() - before + " requests");
    return nanos;
  }

  /** It leaves the server running, or not, as it was. */
  private double bazelHits() throws Exception {
    boolean isRunning = Files.exists(folder.resolve("bazel/base/server/server.pid.txt"));
    user.run(bazel("clean"));
    if (!isRunning) {
      user.run(bazel("shutdown"));
    }
    List<String> build = bazelBuild("--noremote_upload_local_results", "--jobs=" + BAZEL_JOBS);
    long before = requests();
    double nanos = user.bazel(build, COMMANDS + " remote cache hit").nanos();
    System.err.println(requests() - before + " requests");
    return nanos;
  }

  private long requests() throws IOException {
    try (Stream<String> lines = Files.lines(folder.resolve("nginx/access.log"))) {
      return lines.count();
    }
  }

  private List<String> bazel(String command) {
    return new ArrayList<>(
        List.of(
            "env",
            "LD_LIBRARY_PATH=" + prefix.resolve("lib"),
            // The "bazel" beside it does without the server.
            prefix.resolve("bin/bazel-real").toString(),
            "--server_javabase=" + prefix.resolve("lib/jvm"),
            "--ignore_all_rc_files",
            "--output_user_root=" + folder.resolve("bazel"),
            "--output_base=" + folder.resolve("bazel/base"),
            command));
  }

  private List<String> bazelBuild(String... more) {
    List<String> argv = bazel("build");
    argv.addAll(
        List.of("//:all", "--remote_cache=" + url + "/bazel", "--repository_disable_download"));
    argv.addAll(List.of("--platforms=//:here", "--host_platform=//:here"));
    argv.add("--override_repository=bazel_tools=%workspace%/tools");
    argv.addAll(List.of("--registry=" + folder.toUri(), "--incompatible_autoload_externally="));
    argv.addAll(List.of(more));
    return argv;
  }

  /** The socket is never accepted from, so it takes requests and answers none. */
  private void silentCache(int rounds) throws Exception {
    CommandProject one = CommandProject.copies(folder, 1);
    try (ServerSocket silent = new ServerSocket(0, 100, InetAddress.getLoopbackAddress())) {
      double[] lost = new double[rounds];
      for (int round = 0; round < rounds; round++) {
        one.forgetResults();
        lost[round] =
            one.thunk(true, 1, "--cache", "http://127.0.0.1:" + silent.getLocalPort()).nanos();
        one.forgetResults();
        lost[round] -= one.thunk(true, 1).nanos();
      }
      Row.printWithLimit(
          "what a silent cache adds to a run in a new JVM", nanos(Rounds.median(lost)), nanos(1e9));
    }
  }
}
