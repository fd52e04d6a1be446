package dev.thunkgraph.cli.cluster;

import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code thunk cluster}: only groups its subcommands. */
@Command(
    name = "cluster",
    description = "Make a cluster, or look at one.",
    subcommands = {ClusterInitCommand.class, ClusterStatusCommand.class})
public final class ClusterCommand {
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;
}
