package dev.thunkgraph.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import dev.thunkgraph.cluster.folder.ClusterFolder;
import dev.thunkgraph.cluster.folder.ClusterSettings;
import dev.thunkgraph.store.files.Removal;
import dev.thunkgraph.strategies.Engine;
import dev.thunkgraph.testing.Exit;
import dev.thunkgraph.testing.Ports;
import dev.thunkgraph.testing.Tools;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

/** A cluster of worker processes on loopback. They do not have the tests' classes. */
final class Lab implements AutoCloseable {
  static final List<String> FLAGS =
      List.of(
          "@" + Tools.projectRoot().resolve("bin/cluster.options"),
          "@" + Tools.projectRoot().resolve("bin/run.options"),
          "@" + Tools.projectRoot().resolve("cluster/src/test/jvm.options"),
          "-XX:+UseSerialGC",
          "-XX:-UsePerfData");

  static final int WORKERS_PER_HOST = 5;

  /** It is in every worker's JVM arguments, system properties and environment. */
  static final String SECRET = "open-sesame";

  private static final String JAVA =
      Path.of(System.getProperty("java.home"), "bin", "java").toString();

  private static Lab shared;

  final Path root;
  final Path folder;
  final int port = Ports.free(2 * WORKERS_PER_HOST);
  final List<String> warnings = new CopyOnWriteArrayList<>();

  private final Map<String, Process> workers = new ConcurrentHashMap<>();
  private Cluster cluster;

  Lab(Duration failureTimeout, int workersPerHost) throws IOException {
    this(List.of("127.0.0.1"), failureTimeout, workersPerHost);
  }

  Lab(List<String> hosts, Duration failureTimeout, int workersPerHost) throws IOException {
    root = Files.createTempDirectory("lab");
    folder = root.resolve("cluster");
    ClusterFolder.create(folder, new ClusterSettings(hosts, port, workersPerHost, failureTimeout));
    String main = WorkerMain.class.getName().replace('.', '/') + ".class";
    Files.createDirectories(root.resolve("main").resolve(main).getParent());
    try (InputStream in = WorkerMain.class.getResourceAsStream("/" + main)) {
      Files.copy(in, root.resolve("main").resolve(main));
    }
  }

  /** Workers "a" and "b", of two slots each; "b" is on another host. Its warnings start empty. */
  static synchronized Lab shared() throws Exception {
    if (shared == null) {
      Lab lab = new Lab(Duration.ofMinutes(2), WORKERS_PER_HOST);
      Runtime.getRuntime().addShutdownHook(new Thread(lab::close));
      lab.launch("a", 2, "127.0.0.1", List.of(), List.of());
      lab.awaitJoin("a");
      lab.launch("b", 2, "127.0.0.2", List.of(), List.of());
      lab.cluster().awaitWorkers(2, Duration.ofMinutes(2));
      lab.awaitJoin("b");
      shared = lab;
    }
    shared.warnings.clear();
    return shared;
  }

  synchronized Cluster cluster() throws InterruptedException {
    if (cluster == null) {
      cluster = Cluster.connect(folder, warnings::add);
    }
    return cluster;
  }

  /** The connection, for the named workers only. */
  Cluster on(String... names) throws InterruptedException {
    List<String> wanted = List.of(names);
    return cluster().where(node -> wanted.contains(node.name()));
  }

  Engine engine(String... names) throws InterruptedException {
    return Engine.builder().cluster(on(names)).build();
  }

  /** Starts a worker, under {@code wrapper} and with {@code entries} first on its class path. */
  Process launch(String name, int slots, String address, List<String> wrapper, List<Path> entries)
      throws IOException {
    List<String> classPath = new ArrayList<>(entries.stream().map(Path::toString).toList());
    classPath.add(root.resolve("main").toString());
    Splitter.on(File.pathSeparator)
        .splitToStream(System.getProperty("java.class.path"))
        .filter(entry -> !entry.endsWith("test-classes"))
        .forEach(classPath::add);
    List<String> command = new ArrayList<>(wrapper);
    command.add(JAVA);
    command.addAll(FLAGS);
    // Ignite picks some properties by the start of their names.
    Stream.of("app", "os", "user", "java.vm", "java.version")
        .forEach(prefix -> command.add("-D" + prefix + ".token=" + SECRET));
    command.add("-Dthunkgraph.cluster.log=" + Boolean.getBoolean("thunkgraph.cluster.log"));
    command.addAll(
        List.of(
            "-Djava.io.tmpdir=" + root,
            "-cp",
            String.join(File.pathSeparator, classPath),
            WorkerMain.class.getName()));
    command.addAll(
        List.of(
            folder.toString(),
            root.resolve(name).toString(),
            name,
            Integer.toString(slots),
            address));
    ProcessBuilder builder = new ProcessBuilder(command);
    Stream.of("TOKEN", "IGNITE_SSH_HOST", "os.key")
        .forEach(variable -> builder.environment().put(variable, SECRET));
    return start(name, builder);
  }

  /** Starts a program under {@code wrapper}. Its first argument is the cluster's folder. */
  Process launchSubmitter(String name, List<String> wrapper, Class<?> main, String... more)
      throws IOException {
    List<String> command = new ArrayList<>(wrapper);
    command.add(JAVA);
    command.add("-Dthunkgraph.cluster.log=" + Boolean.getBoolean("thunkgraph.cluster.log"));
    command.addAll(FLAGS);
    command.add("-Djava.io.tmpdir=" + root);
    command.addAll(List.of("-cp", System.getProperty("java.class.path")));
    command.addAll(List.of(main.getName(), folder.toString()));
    command.addAll(List.of(more));
    return start(name, new ProcessBuilder(command));
  }

  private Process start(String name, ProcessBuilder builder) throws IOException {
    Process process = builder.redirectError(root.resolve(name + ".log").toFile()).start();
    workers.put(name, process);
    return process;
  }

  /** Starts workers of one slot, and returns when this process knows of them. */
  void start(String... names) throws Exception {
    for (String name : names) {
      launch(name, 1, "127.0.0.1", List.of(), List.of());
    }
    for (String name : names) {
      awaitJoin(name);
    }
    on(names).awaitWorkers(names.length, Duration.ofMinutes(2));
  }

  String nextLine(String name) throws Exception {
    Process process = workers.get(name);
    BufferedReader lines = process.inputReader(UTF_8);
    until(() -> lines.ready() || !process.isAlive());
    String line = lines.readLine();
    return line != null ? line : Files.readString(root.resolve(name + ".log"));
  }

  void awaitJoin(String name) throws Exception {
    assertThat(nextLine(name)).isEqualTo("joined");
  }

  long pid(String name) {
    return workers.get(name).pid();
  }

  void signal(String name, String signal) throws Exception {
    Exit.of(new ProcessBuilder("sh", "-c", "kill -s " + signal + " " + pid(name))).output();
  }

  /** Kills a worker, and returns when this process knows. */
  void kill(String name) throws Exception {
    workers.get(name).destroyForcibly().waitFor();
    until(() -> on(name).workers().isEmpty());
  }

  Load load(String name) throws InterruptedException {
    while (true) {
      Optional<Load> load = on(name).status().values().iterator().next();
      if (load.isPresent()) {
        return load.get();
      }
    }
  }

  /** What happens to a worker in the middle of a check. */
  interface Event {
    void happen() throws Exception;
  }

  /** Waits for what happens in another process. The test's own timeout ends the wait. */
  static void until(Callable<Boolean> condition) throws Exception {
    while (!condition.call()) {
      Thread.sleep(10);
    }
  }

  @Override
  public void close() {
    if (cluster != null) {
      cluster.close();
    }
    workers.values().forEach(process -> process.destroyForcibly().onExit().join());
    Removal.discard(root);
  }
}
