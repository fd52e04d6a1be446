package dev.thunkgraph.cli.cluster;

import dev.thunkgraph.cli.shared.ExitCode;
import dev.thunkgraph.cli.shared.JsonOutput;
import dev.thunkgraph.cli.shared.Subcommand;
import dev.thunkgraph.cli.shared.Text;
import dev.thunkgraph.cli.shared.TextTable;
import dev.thunkgraph.cli.shared.UsageException;
import dev.thunkgraph.cluster.Cluster;
import dev.thunkgraph.cluster.Load;
import dev.thunkgraph.cluster.Node;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code thunk cluster status}: lists a cluster's workers and their load. */
@Command(name = "status", description = "Show a cluster's workers, their load and their versions.")
final class ClusterStatusCommand extends Subcommand {
  @Parameters(arity = "0..1", paramLabel = "DIR", description = "The cluster's folder.")
  private @Nullable Path positional;

  @Option(
      names = "--cluster",
      paramLabel = "DIR",
      description = "The same, as other commands take it.")
  private @Nullable Path named;

  @Override
  public int run() throws IOException, InterruptedException {
    Path folder = named != null ? named : positional;
    if (folder == null) {
      throw new UsageException("give the cluster's folder: thunk cluster status DIR");
    }
    Map<Node, Optional<Load>> status;
    try (Cluster cluster = Cluster.connect(folder)) {
      status = cluster.status();
    }
    if (json) {
      JsonOutput.print(
          Map.of(
              "workers",
              status.entrySet().stream().map(row -> fields(row.getKey(), row.getValue())).toList()),
          out);
      return ExitCode.DONE;
    }
    TextTable table =
        new TextTable("llrrrrrlll")
            .add(
                "worker",
                "host",
                "busy",
                "queued",
                "ran",
                "received",
                "sent",
                "version",
                "jdk",
                "tags");
    status.forEach(
        (node, load) ->
            table.add(
                node.name(),
                node.host(),
                load.map(known -> known.running() + "/" + node.slots()).orElse("silent"),
                load.<Object>map(Load::queued).orElse("-"),
                load.<Object>map(Load::executed).orElse("-"),
                load.map(known -> Text.size(known.traffic().receivedBytes())).orElse("-"),
                load.map(known -> Text.size(known.traffic().sentBytes())).orElse("-"),
                node.version(),
                node.jdk(),
                String.join(",", new TreeSet<>(node.tags()))));
    table.print(out, "");
    return ExitCode.DONE;
  }

  private static Map<String, Object> fields(Node node, Optional<Load> load) {
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("name", node.name());
    fields.put("host", node.host());
    fields.put("slots", node.slots());
    fields.put("tags", new TreeSet<>(node.tags()));
    fields.put("version", node.version());
    fields.put("jdk", node.jdk());
    fields.put("digest", node.digest());
    fields.put("silent", load.isEmpty());
    load.ifPresent(
        known -> {
          fields.put("running", known.running());
          fields.put("queued", known.queued());
          fields.put("residents", known.residents());
          fields.put("executed", known.executed());
          fields.put("receivedBytes", known.traffic().receivedBytes());
          fields.put("sentBytes", known.traffic().sentBytes());
        });
    return fields;
  }
}
