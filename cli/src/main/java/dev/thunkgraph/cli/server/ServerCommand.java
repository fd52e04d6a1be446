package dev.thunkgraph.cli.server;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code thunk server}: only groups its subcommands. */
@Command(
    name = "server",
    description = "Look at the resident servers, or stop them.",
    subcommands = {ServerStatusCommand.class, ServerStopCommand.class})
public final class ServerCommand {
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  /** This user's servers, of any version. {@code bin/thunk} says where they are. */
  static List<ServerFolder> servers() throws IOException {
    String servers = System.getProperty("thunk.servers");
    return servers == null ? List.of() : ServerFolder.live(Path.of(servers));
  }
}
