package dev.thunkgraph.cli.run;

import dev.thunkgraph.cli.ninja.NinjaRun;
import dev.thunkgraph.cli.shared.CacheOption;
import dev.thunkgraph.cli.shared.DefaultStore;
import dev.thunkgraph.cli.shared.ErrorReporter;
import dev.thunkgraph.cli.shared.SignalHandler;
import dev.thunkgraph.cli.shared.SizeConverter;
import dev.thunkgraph.cli.shared.Subcommand;
import dev.thunkgraph.cli.shared.Text;
import dev.thunkgraph.cli.shared.UsageException;
import dev.thunkgraph.cluster.Cluster;
import dev.thunkgraph.cluster.Node;
import dev.thunkgraph.commands.compdb.CompilationDatabase;
import dev.thunkgraph.commands.failure.InterruptedCommands;
import dev.thunkgraph.commands.graphfile.GraphFileException;
import dev.thunkgraph.commands.graphfile.GraphRun;
import dev.thunkgraph.commands.graphfile.outputs.OutputCheck;
import dev.thunkgraph.store.StoreException;
import dev.thunkgraph.strategies.CheckException;
import dev.thunkgraph.strategies.ComputationException;
import dev.thunkgraph.strategies.Engine;
import dev.thunkgraph.strategies.Strategy;
import dev.thunkgraph.strategies.remote.Remote;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code thunk run}: runs the targets of a graph file, once or on every change. */
@Command(name = "run", description = "Run a graph file, and write each target's outputs.")
public final class RunCommand extends Subcommand {
  private static final Set<String> FOR_MANIFESTS =
      Set.of(
          "--jobs",
          "--keep-going",
          "--dry-run",
          "--cache",
          "--max-size",
          "--no-sandbox",
          "--store",
          "--json");

  @Parameters(
      index = "0",
      paramLabel = "FILE",
      description =
          "A graph file (YAML or JSON), a build.ninja, a compile_commands.json, or its folder.")
  private Path file = Path.of("");

  @Parameters(
      index = "1..*",
      paramLabel = "TARGET",
      description = "The thunks to run (default: the file's default).")
  private List<String> targets = new ArrayList<>();

  @Option(
      names = {"-j", "--jobs"},
      paramLabel = "N",
      description = "Run N commands at once (default: one for each core).")
  private int jobs = Runtime.getRuntime().availableProcessors();

  @Option(
      names = "--out",
      paramLabel = "DIR",
      description = "Write outputs to DIR/TARGET/ (default: thunk-out).")
  private Path outFolder = Path.of("thunk-out");

  @Option(
      names = "--strategy",
      paramLabel = "S",
      description = "short-circuiting (default), or bottom-up, which finishes a race's losers too.")
  private String strategy = "short-circuiting";

  @Option(
      names = {"-k", "--keep-going"},
      description = "After a failure, finish all that does not need it.")
  private boolean keepGoing;

  @Option(
      names = {"-n", "--dry-run"},
      description = "List the commands that would run, and run none.")
  private boolean dryRun;

  @Option(
      names = "--check",
      description = "Run stored commands again, and fail and drop any that differs.")
  private boolean check;

  @Option(
      names = "--max-size",
      paramLabel = "SIZE",
      converter = SizeConverter.class,
      description = "Keep the store within SIZE, such as 10G, by dropping the least recently used.")
  private long maxSize = Long.MAX_VALUE;

  @Option(names = "--watch", description = "Run again whenever an input changes.")
  private boolean watch;

  @Option(
      names = "--keep-failed",
      description = "Keep the whole folder of a command that fails, and never remove it.")
  private boolean keepFailed;

  @Option(names = "--no-sandbox", description = "Run commands in a private folder only.")
  private boolean noSandbox;

  @Option(
      names = "--cluster",
      paramLabel = "DIR",
      description = "Run commands on this cluster's workers.")
  private @Nullable Path clusterFolder;

  @Option(
      names = "--on",
      paramLabel = "TAG",
      description = "Use only workers that have this tag or name; repeatable.")
  private List<String> tags = new ArrayList<>();

  @Mixin private PipelineOptions pipeline = new PipelineOptions();
  @Mixin private CacheOption cache = new CacheOption();

  @Spec private @Nullable CommandSpec spec;

  @Override
  public int run() throws IOException, InterruptedException {
    if (jobs < 1) {
      throw new UsageException("-j needs a number from 1 up, not " + jobs);
    }
    if (check && dryRun) {
      throw new UsageException("--check runs commands and --dry-run does not: give one of them");
    }
    if (outFolder.toAbsolutePath().normalize().startsWith(store().toAbsolutePath().normalize())) {
      throw new UsageException(
          outFolder + " is in the store, " + store() + ": give another --out or --store");
    }
    if (clusterFolder == null && !tags.isEmpty()) {
      throw new UsageException("--on chooses among a cluster's workers: give --cluster too");
    }
    file =
        Stream.of("thunks.yaml", NinjaRun.MANIFEST, CompilationDatabase.NAME)
            .map(file::resolve)
            .filter(Files::isRegularFile)
            .findFirst()
            .orElse(file);
    if (file.toString().endsWith(".ninja")) {
      return runManifest();
    }
    HostInspection host = new HostInspection(!noSandbox, err);
    GraphRun graph = new GraphRun(file, targets, pipeline.vars(), outFolder, keepGoing && !dryRun);
    pipeline.applyTo(graph);
    graph.onNotice(notice -> err.println("thunk: " + Text.clean(notice)));
    if (watch) {
      graph.watchingTools();
    }
    if (clusterFolder == null || dryRun) {
      return run(graph, host, null);
    }
    try (Cluster cluster =
        Cluster.connect(clusterFolder, warning -> err.println("thunk: " + warning))) {
      return run(graph, host, tags.isEmpty() ? cluster : cluster.where(this::hasTags));
    }
  }

  private int runManifest() throws IOException, InterruptedException {
    for (OptionSpec option :
        Objects.requireNonNull(spec).commandLine().getParseResult().matchedOptions()) {
      if (!FOR_MANIFESTS.contains(option.longestName())) {
        throw new UsageException(
            option.longestName() + " is for graph files, and " + file + " is a ninja manifest");
      }
    }
    NinjaRun run =
        new NinjaRun(this, file.toAbsolutePath().resolveSibling(""), file.getFileName().toString());
    run.jobs = jobs;
    run.failures = keepGoing ? Integer.MAX_VALUE : 1;
    run.dryRun = dryRun;
    cache.addTo(run.engine).maxSize(maxSize);
    return run.build(targets);
  }

  @Override
  protected Path defaultStore() {
    return DefaultStore.besideGraph(file);
  }

  private boolean hasTags(Node worker) {
    return tags.stream().allMatch(tag -> worker.tags().contains(tag) || worker.name().equals(tag));
  }

  private int run(GraphRun graph, HostInspection host, @Nullable Remote cluster)
      throws IOException, InterruptedException {
    if (!watch) {
      return runOnce(graph, host, cluster);
    }
    while (true) {
      try {
        runOnce(graph, host, cluster);
      } catch (GraphFileException | StoreException | IOException | UncheckedIOException e) {
        if (SignalHandler.received()) {
          throw e;
        }
        ErrorReporter.report(e, err);
      }
      out.flush();
      err.println("thunk: watching for changes");
      graph.awaitChange();
      host = new HostInspection(!noSandbox, null);
    }
  }

  /** The store is open only meanwhile, so that a watch that is idle holds nothing in it. */
  private int runOnce(GraphRun graph, HostInspection host, @Nullable Remote cluster)
      throws IOException, InterruptedException {
    Strategy chosen = chosenStrategy();
    RunListener listener = new RunListener(json ? err : out, err);
    Engine.Builder builder = cluster == null ? Engine.builder() : Engine.builder().cluster(cluster);
    pipeline.applyTo(builder);
    try (OutputCheck outputs = graph.lookAhead();
        Engine engine =
            cache
                .addTo(builder)
                .store(store())
                .maxSize(maxSize)
                .threads(jobs)
                .strategy(chosen)
                .keepGoing(keepGoing || dryRun)
                .check(check)
                .dryRun(dryRun)
                .title(String.join(" ", "run", file.toString(), String.join(" ", targets)).strip())
                .onWait(message -> err.println("thunk: " + message))
                .listener(listener)
                .build();
        InterruptedCommands interrupted = new InterruptedCommands(engine.content())) {
      listener.start(engine.content());
      RunReport report =
          new RunReport(
              this,
              listener,
              engine,
              graph.folder(),
              new FailedFolders(graph, engine.store(), keepFailed));
      try {
        report.finished(dryRun ? graph.force(engine, host) : graph.run(engine, host));
      } catch (ComputationException e) {
        report.failed(e, interrupted.await());
      } catch (CheckException e) {
        report.failed(e);
      } catch (CancellationException e) {
        // The interrupt has done its work, and must not cut short the closing of the store.
        Thread.interrupted();
        listener.close();
        report.printInterrupted(interrupted.await());
        throw new InterruptedException();
      } finally {
        listener.close();
      }
      if (engine.stats().executed() > 0 && cluster == null) {
        host.noteIfUnobserved();
      }
      return report.print(dryRun);
    }
  }

  private Strategy chosenStrategy() {
    try {
      return Strategy.named(strategy);
    } catch (IllegalArgumentException e) {
      throw new UsageException(ErrorReporter.describe(e));
    }
  }
}
