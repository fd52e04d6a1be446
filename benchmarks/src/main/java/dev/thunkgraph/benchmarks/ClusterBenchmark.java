package dev.thunkgraph.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Bytes;
import dev.thunkgraph.cluster.Cluster;
import dev.thunkgraph.cluster.Farm;
import dev.thunkgraph.cluster.Federation;
import dev.thunkgraph.cluster.Rank;
import dev.thunkgraph.cluster.folder.ClusterFolder;
import dev.thunkgraph.cluster.folder.ClusterSettings;
import dev.thunkgraph.cluster.worker.WorkerServer;
import dev.thunkgraph.graph.Content;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator1;
import dev.thunkgraph.graph.Operator2;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.reactors.Child;
import dev.thunkgraph.reactors.Port;
import dev.thunkgraph.reactors.Program;
import dev.thunkgraph.reactors.ReactorClass;
import dev.thunkgraph.store.files.Removal;
import dev.thunkgraph.strategies.Engine;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.ignite.Ignite;
import org.apache.ignite.IgniteCompute;
import org.apache.ignite.Ignition;
import org.apache.ignite.lang.IgniteCallable;

/**
 * What a cluster costs, with four workers of four slots as processes on loopback, beside a bare
 * Ignite job on the same nodes. Start it with the flags of bin/cluster.options.
 */
public final class ClusterBenchmark {
  private static final int WORKERS = 4;
  private static final int SLOTS = 4;
  private static final int PORT = 24700;
  private static final int ROUNDS = 3;
  private static final String BARE = "a bare Ignite job";

  private static final Operator1<Long, Long> SLEEP =
      Operator.of(
          "sleep",
          (Long n) -> {
            Thread.sleep(100);
            return n;
          });
  private static final Operator1<Long, Long> TINY = Operator.of("tiny", (Long n) -> n + 1);

  /** An operator with a timeout is never batched. */
  private static final Operator1<Long, Long> ALONE =
      Operator.of("alone", (Long n) -> n + 1).timeout(Duration.ofHours(1));

  private static final Operator2<Blob, Long, Long> READ =
      Operator.of(
          "read",
          (Blob blob, Long n) ->
              Content.current().open(blob).transferTo(OutputStream.nullOutputStream()));

  private static final Operator1<byte[], byte[]> REVERSE =
      Operator.of("reverse", ClusterBenchmark::reverse);
  private static final Operator2<String, Integer, Integer> PICK =
      Operator.of("pick", (String text, Integer from) -> text.indexOf('z', from));

  private record Cost(Figure wall, Figure cpu) {}

  private interface Round {
    void run() throws Exception;
  }

  private final Cluster cluster;
  private final Path folder;
  private long next;

  private ClusterBenchmark(Cluster cluster, Path folder) {
    this.cluster = cluster;
    this.folder = folder;
  }

  public static void main(String[] arguments) throws Exception {
    if (arguments.length == 2) {
      serve(Path.of(arguments[0]), Path.of(arguments[1]));
      return;
    }
    Path folder = Files.createTempDirectory("cluster-benchmark");
    Path members = folder.resolve("cluster");
    ClusterFolder.create(
        members, new ClusterSettings(List.of("127.0.0.1"), PORT, WORKERS, Duration.ofSeconds(60)));
    List<Process> workers = new ArrayList<>();
    try {
      for (int i = 0; i < WORKERS; i++) {
        workers.add(startWorker(members, folder.resolve("worker" + i)));
      }
      for (Process worker : workers) {
        requireNonNull(worker.inputReader(UTF_8).readLine(), "a worker has failed");
      }
      long start = System.nanoTime();
      try (Cluster cluster = Cluster.connect(members)) {
        double nanos = (double) (System.nanoTime() - start);
        Row.print("joining a cluster of four workers", Figure.nanos(nanos));
        new ClusterBenchmark(cluster.sendingQuickTasks(), folder).run();
      }
      timeCommands(folder, members);
    } finally {
      workers.forEach(worker -> worker.destroyForcibly().onExit().join());
      Removal.discard(folder);
    }
  }

  private static Process startWorker(Path members, Path store) throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.addAll(
        List.of(
            "-Djava.io.tmpdir=" + store.getParent(),
            "-cp",
            System.getProperty("java.class.path"),
            ClusterBenchmark.class.getName(),
            members.toString(),
            store.toString()));
    return new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
  }

  private static void serve(Path members, Path store) throws InterruptedException {
    var unused =
        ProcessHandle.current()
            .parent()
            .orElseThrow()
            .onExit()
            .thenRun(() -> Runtime.getRuntime().halt(1));
    new WorkerServer(members, store).slots(SLOTS).serve(System.out::println, System.err::println);
  }

  private void run() throws Exception {
    Cost bare;
    try (Engine engine = away(cluster)) {
      force(engine, SLEEP, WORKERS * SLOTS);
      sleep(engine, "on workers that have just started");
      for (int count : new int[] {100_000, 1_000_000}) {
        Cost tiny = measure(count > 100_000 ? 1 : ROUNDS, count, () -> force(engine, TINY, count));
        String what = String.format(Locale.ROOT, "a tiny thunk of %,d, in batches", count);
        Row.printWithLimit(what, tiny.wall, Figure.nanos(50_000));
        Row.print("the submitter's CPU for it", tiny.cpu);
      }
      bare = measure(ROUNDS, 3_000, () -> bareJobs(3_000, WORKERS * SLOTS));
      Cost alone = measure(ROUNDS, 3_000, () -> force(engine, ALONE, 3_000));
      Row.cost("a thunk that goes alone", alone.wall, BARE, bare.wall).print();
      Row.cost("the submitter's CPU for it", alone.cpu, BARE, bare.cpu).print();
      Cost trip = measure(ROUNDS, 200, () -> bareJobs(200, 1));
      Cost lone =
          measure(
              ROUNDS,
              200,
              () -> LongStream.range(0, 200).forEach(i -> engine.force(ALONE.call(next++))));
      Row.cost("a `force` of one thunk", lone.wall, BARE + ", one at a time", trip.wall).print();
      sleep(engine, "after all that");
    }
    largeValues();
    blobs();
    residents(bare.wall);
  }

  private Engine away(Cluster workers) {
    return Engine.builder().store(folder.resolve("submitter")).cluster(workers).build();
  }

  private Engine atHome() {
    return Engine.open(folder.resolve("home"));
  }

  private void sleep(Engine engine, String when) throws Exception {
    int count = 20 * WORKERS * SLOTS;
    Cost cost = measure(ROUNDS, 1, () -> force(engine, SLEEP, count));
    Row.speed("320 thunks of 100 ms, " + when, cost.wall, "the ideal", Figure.nanos(2e9))
        .printWithTarget(0.9);
  }

  private void largeValues() throws Exception {
    SplittableRandom random = new SplittableRandom(1);
    Consumer<Engine> distinct =
        engine -> {
          List<Thunk<byte[]>> calls = new ArrayList<>();
          for (int i = 0; i < 32; i++) {
            byte[] bytes = new byte[1 << 20];
            random.nextBytes(bytes);
            calls.add(REVERSE.call(bytes));
          }
          calls.stream().map(engine::submit).toList().forEach(each -> each.future().join());
        };
    Consumer<Engine> shared =
        engine -> {
          Thunk<String> text = Thunk.value("xyz".repeat(4 << 18) + "z".repeat(1 << 20) + next++);
          engine.force(
              Thunk.all(
                  IntStream.range(0, 400)
                      .mapToObj(i -> PICK.apply(text, Thunk.value(i)))
                      .toList()));
        };
    try (Engine home = atHome();
        Engine engine = away(cluster)) {
      besideHome("a thunk from 1 MiB of bytes to 1 MiB", 32, distinct, engine, home);
      besideHome("a thunk of 400 that share a text of 4 MiB", 400, shared, engine, home);
    }
  }

  private static byte[] reverse(byte[] bytes) {
    byte[] reversed = bytes.clone();
    Bytes.reverse(reversed);
    return reversed;
  }

  private static void besideHome(
      String what, int count, Consumer<Engine> work, Engine away, Engine home) throws Exception {
    double[] nanos = Rounds.medians(1, ROUNDS, i -> work.accept(away), i -> work.accept(home));
    Row.cost(what, Figure.nanos(nanos[0] / count), "at home", Figure.nanos(nanos[1] / count))
        .print();
  }

  private void residents(Figure bare) throws Exception {
    try (Farm<Long, Long> farm = Farm.fixed(cluster, WORKERS * SLOTS, worker -> n -> n + 1)) {
      Round jobs =
          () ->
              LongStream.range(0, 3_000)
                  .mapToObj(farm::submit)
                  .toList()
                  .forEach(CompletableFuture::join);
      Row.cost("a farm's job", measure(ROUNDS, 3_000, jobs).wall, BARE, bare).print();
    }
    Round messages = () -> Rank.run(cluster, 2, rank -> exchange(rank, 100_000));
    Row.cost("a message between two ranks", measure(ROUNDS, 200_000, messages).wall, BARE, bare)
        .print();
    try (Engine engine = Engine.inMemory();
        Federation federation = Federation.of(cluster, engine, ClusterBenchmark::pair)) {
      Round tags = () -> federation.launch().fast().timeout(Duration.ofMillis(499)).run();
      Row.cost("a tag through two federates", measure(ROUNDS, 500, tags).wall, BARE, bare).print();
    }
  }

  /** Whole processes of {@code bin/thunk run}, each on a new store and with new commands. */
  private static void timeCommands(Path folder, Path members) throws Exception {
    Rounds.output(Rounds.THUNK, "--version");
    for (int count : new int[] {1, 100, 1_000}) {
      double[] nanos =
          Rounds.medians(
              count == 1 ? 1 : 0,
              1,
              i -> runCommands(folder, count, "--cluster", members.toString()),
              i -> runCommands(folder, count));
      String what = String.format(Locale.ROOT, "`run --cluster` of %,d `cp`", count);
      Row.cost(what, Figure.nanos(nanos[0]), "at home", Figure.nanos(nanos[1])).print();
    }
  }

  private static void runCommands(Path parent, int count, String... options) throws Exception {
    Path folder = Files.createTempDirectory(parent, "graph");
    Path inputs = Files.createDirectory(folder.resolve("in"));
    for (int i = 0; i < count; i++) {
      Files.writeString(inputs.resolve("f" + i), (folder + " " + i + "\n").repeat(100));
    }
    Path graph =
        Files.writeString(
            folder.resolve("thunks.yaml"),
            """
            thunks:
              copy: {foreach: in/*, run: [cp, "${item}", "out/${name}"], outputs: ["out/${name}"]}
            """);
    List<String> command =
        new ArrayList<>(
            List.of("env", "THUNK_SERVER=off", Rounds.THUNK, "run", graph.toString(), "--json"));
    command.addAll(List.of("--store", folder + "/store", "--out", folder + "/out"));
    command.addAll(List.of(options));
    Process process =
        new ProcessBuilder(command).redirectError(folder.resolve("log").toFile()).start();
    String report = new String(process.getInputStream().readAllBytes(), UTF_8);
    String log = process.waitFor() + " " + Files.readString(folder.resolve("log"));
    if (!report.contains("\"executed\":" + count + ",") || log.contains("runs here")) {
      throw new IllegalStateException(command + " gave " + report + log);
    }
  }

  /**
   * The median round; of several, after one to warm up. CPU time is that of all of this process's
   * threads.
   */
  private static Cost measure(int rounds, int count, Round round) throws Exception {
    if (rounds > 1) {
      round.run();
    }
    List<Cost> costs = new ArrayList<>();
    for (int i = 0; i < rounds; i++) {
      long cpu = cpuNanos();
      long start = System.nanoTime();
      round.run();
      costs.add(
          new Cost(
              Figure.nanos((double) (System.nanoTime() - start) / count),
              Figure.nanos((double) (cpuNanos() - cpu) / count)));
    }
    costs.sort(Comparator.comparingDouble(cost -> cost.wall.amount()));
    return costs.get(rounds / 2);
  }

  private static long cpuNanos() {
    return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos();
  }

  private long executedAway() throws InterruptedException {
    return cluster.status().values().stream()
        .mapToLong(load -> load.orElseThrow().executed())
        .sum();
  }

  private void force(Engine engine, Operator1<Long, Long> operator, int count)
      throws InterruptedException {
    long before = executedAway();
    engine.force(Thunk.all(LongStream.range(next, next + count).mapToObj(operator::call).toList()));
    next += count;
    if (executedAway() - before < count) {
      throw new IllegalStateException("some of " + operator + " did not go to a worker");
    }
  }

  private static void bareJobs(int count, int atOnce) throws InterruptedException {
    Ignite ignite = Ignition.allGrids().get(0);
    IgniteCompute compute = ignite.compute(ignite.cluster().forServers());
    Semaphore room = new Semaphore(atOnce);
    for (int i = 0; i < count; i++) {
      room.acquire();
      compute.callAsync(new Nothing()).listen(done -> room.release());
    }
    room.acquire(atOnce);
  }

  private static final class Nothing implements IgniteCallable<Integer> {
    @Override
    public Integer call() {
      return 0;
    }
  }

  private void blobs() throws Exception {
    UUID first = cluster.workers().get(0).id();
    byte[] bytes = new byte[128 << 20];
    try (Engine home = atHome();
        Engine engine = away(cluster.where(node -> node.id().equals(first)))) {
      Blob blob = null;
      double[] nanos = new double[2];
      for (int round = 0; round < 2; round++) {
        new SplittableRandom(round).nextBytes(bytes);
        Blob made = engine.content().put(bytes);
        nanos =
            Rounds.medians(
                0,
                1,
                i -> engine.force(READ.call(made, next++)),
                i -> home.force(READ.call(home.content().put(bytes), next++)));
        blob = made;
      }
      Row.cost(
              "sending a blob of 128 MiB, which is stored and read",
              Figure.nanos(nanos[0]),
              "at home",
              Figure.nanos(nanos[1]))
          .print();
      long sent = cluster.traffic().sentBlobs();
      engine.force(READ.call(requireNonNull(blob), next++));
      Row.printWithLimit(
          "sent when it is read again",
          Figure.count(cluster.traffic().sentBlobs() - sent, "blobs"),
          Figure.count(0, "blobs"));
    }
  }

  private static int exchange(Rank rank, int count) throws Exception {
    int[] handled = {0};
    Rank.Message<Integer> message = rank.message("count", n -> handled[0]++);
    for (int i = 0; i < count; i++) {
      message.send(1 - rank.number(), i);
    }
    rank.join();
    if (handled[0] != count) {
      throw new IllegalStateException("only " + handled[0] + " messages arrived");
    }
    return count;
  }

  private static Program pair() {
    ReactorClass source = new ReactorClass("Source");
    Port<Long> out = source.output("out", Long.class);
    source
        .reaction(source.timer("tick", Duration.ZERO, Duration.ofMillis(1)))
        .writes(out)
        .runs(r -> r.set(out, r.elapsed().toMillis()));
    ReactorClass sink = new ReactorClass("Sink");
    Port<Long> in = sink.input("in", Long.class);
    sink.reaction(in).runs(r -> r.get(in));
    ReactorClass main = new ReactorClass("Main");
    Child from = main.child("source", source);
    main.connect(from.port(out), main.child("sink", sink).port(in));
    return Program.of(main);
  }
}
