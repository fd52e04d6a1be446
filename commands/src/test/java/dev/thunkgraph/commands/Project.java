package dev.thunkgraph.commands;

import dev.thunkgraph.commands.graphfile.GraphRun;
import dev.thunkgraph.commands.graphfile.Outcome;
import dev.thunkgraph.commands.launch.Launcher;
import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.ComputationId;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.strategies.Engine;
import dev.thunkgraph.strategies.Listener;
import dev.thunkgraph.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A folder with a graph file, and an engine that notes which commands it runs. */
public final class Project implements AutoCloseable {
  private static final Map<Boolean, Host> HOSTS = new HashMap<>();

  private static boolean hasTriedListener;

  public final Path folder;
  public final List<String> notices = new ArrayList<>();
  public final Path out;
  public final Engine engine;
  public Host host;
  public String file = "thunks.yaml";
  public Map<String, List<String>> vars = Map.of();
  public boolean keepGoing;

  /** What the next run forces. */
  public @Nullable List<String> forced;

  private final List<String> ran = new CopyOnWriteArrayList<>();

  public Project(Path temp) throws IOException, InterruptedException {
    this(temp, Engine.builder());
  }

  public Project(Path temp, Engine.Builder builder) throws IOException, InterruptedException {
    folder = Files.createDirectories(temp.resolve("project")).toRealPath();
    out = folder.resolve("thunk-out");
    host = Mode.FOLDER.host();
    Listener listener =
        new Listener() {
          @Override
          public void executed(ComputationId id, Application<?> thunk, Value v, Duration time) {
            ran.add(thunk.name());
          }
        };
    engine = builder.threads(2).listener(listener).build();
  }

  /** This machine, for a user whose PATH is the system's. */
  public static Host host(boolean sandbox) throws IOException, InterruptedException {
    Host host = HOSTS.get(sandbox);
    if (host == null) {
      host = Host.inspect(sandbox, "/usr/bin:/bin");
      HOSTS.put(sandbox, host);
    }
    if (sandbox) {
      Tools.require(host.isolation() != Isolation.FOLDER, "no sandbox: " + Host.sandboxProblem());
    }
    return host;
  }

  static synchronized void requireListener() throws IOException, InterruptedException {
    if (!hasTriedListener) {
      new Launcher(true).stop();
      hasTriedListener = true;
    }
    Tools.require(Host.observationProblem().isEmpty(), Host.observationProblem());
  }

  public Path write(String path, String text) throws IOException {
    Files.createDirectories(folder.resolve(path).getParent());
    return Files.writeString(folder.resolve(path), text);
  }

  public Path script(String path, String body) throws IOException {
    return Files.setPosixFilePermissions(
        write(path, "#!/bin/sh\n" + body + "\n"), PosixFilePermissions.fromString("rwxr-xr-x"));
  }

  public Project graph(String text) throws IOException {
    write(file, text);
    return this;
  }

  public Outcome outcome(String... targets) throws IOException {
    ran.clear();
    GraphRun run =
        new GraphRun(folder.resolve(file), List.of(targets), vars, out, keepGoing)
            .onNotice(notices::add);
    if (forced != null) {
      run.forcing(forced);
      forced = null;
    }
    return run.run(engine, () -> host);
  }

  /** The paths of the files in a target's out folder, sorted. */
  public List<String> written(String target) throws IOException {
    Path root = out.resolve(target);
    try (Stream<Path> files = Files.walk(root)) {
      return files
          .filter(Files::isRegularFile)
          .map(path -> root.relativize(path).toString())
          .sorted()
          .toList();
    }
  }

  /** Runs the graph, and gives the names of the commands that were executed. */
  public List<String> run(String... targets) throws IOException {
    outcome(targets);
    return List.copyOf(ran);
  }

  /** The names of the commands that the last run executed. */
  public List<String> ran() {
    return List.copyOf(ran);
  }

  /** The stripped text of a file in the out folder. */
  public String output(String path) throws IOException {
    return Files.readString(out.resolve(path)).strip();
  }

  /** Runs the graph, and gives the file {@code o} of its target {@code a}. */
  public String result() throws IOException {
    run();
    return output("a/o");
  }

  @Override
  public void close() {
    engine.close();
  }
}
