package dev.thunkgraph.cli.server;

import dev.thunkgraph.cli.shared.ExitCode;
import dev.thunkgraph.cli.shared.JsonOutput;
import dev.thunkgraph.cli.shared.Subcommand;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;

/** {@code thunk server status}: lists the user's resident servers. */
@Command(name = "status", description = "List your resident servers, and say which are busy.")
final class ServerStatusCommand extends Subcommand {
  private record Status(long pid, boolean isBusy) {}

  @Override
  public int run() throws IOException {
    List<Status> servers = new ArrayList<>();
    for (ServerFolder server : ServerCommand.servers()) {
      try {
        servers.add(new Status(server.pid(), server.isClaimed()));
      } catch (NoSuchFileException endedMeanwhile) {
        // It is left out.
      }
    }
    if (json) {
      List<?> rows =
          servers.stream()
              .map(server -> JsonOutput.object("pid", server.pid, "busy", server.isBusy))
              .toList();
      JsonOutput.print(Map.of("servers", rows), out);
    } else if (servers.isEmpty()) {
      out.println("no server is running");
    } else {
      servers.forEach(
          server -> out.println("process " + server.pid + (server.isBusy ? ": busy" : ": idle")));
    }
    return ExitCode.DONE;
  }
}
