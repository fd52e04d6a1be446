package dev.thunkgraph.cli.cluster;

import dev.thunkgraph.cli.shared.ExitCode;
import dev.thunkgraph.cli.shared.JsonOutput;
import dev.thunkgraph.cli.shared.Subcommand;
import dev.thunkgraph.cluster.folder.ClusterFolder;
import dev.thunkgraph.cluster.folder.ClusterSettings;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code thunk cluster init}: makes a new cluster's folder. */
@Command(name = "init", description = "Write a new cluster's addresses and certificates.")
final class ClusterInitCommand extends Subcommand {
  @Parameters(paramLabel = "DIR", description = "A new or empty folder.")
  private Path folder = Path.of("");

  @Option(
      names = "--host",
      paramLabel = "HOST",
      split = ",",
      description = "A machine at which a worker may be found; repeatable (default: 127.0.0.1).")
  private List<String> hosts = new ArrayList<>();

  @Option(
      names = "--port",
      paramLabel = "N",
      description = "The first of the workers' ports (default: 24500).")
  private int port = ClusterSettings.DEFAULT.port();

  @Option(
      names = "--workers-per-host",
      paramLabel = "N",
      description = "The most workers on one machine; each takes two ports (default: 8).")
  private int workersPerHost = ClusterSettings.DEFAULT.workersPerHost();

  @Option(
      names = "--failure-timeout",
      paramLabel = "SECONDS",
      description = "How long a worker may be silent (default: 10).")
  private long failureTimeout = ClusterSettings.DEFAULT.failureTimeout().toSeconds();

  @Override
  public int run() throws IOException {
    ClusterSettings settings =
        new ClusterSettings(
            hosts.isEmpty() ? ClusterSettings.DEFAULT.hosts() : hosts,
            port,
            workersPerHost,
            Duration.ofSeconds(failureTimeout));
    ClusterFolder.create(folder, settings);
    if (json) {
      JsonOutput.print(Map.of("folder", folder, "addresses", settings.addresses()), out);
    } else {
      out.println("made a cluster at " + String.join(", ", settings.addresses()));
      err.println(
          "Copy " + folder + " to each machine. Whoever can read it can run code on the workers.");
    }
    return ExitCode.DONE;
  }
}
