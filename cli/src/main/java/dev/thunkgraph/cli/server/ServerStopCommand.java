package dev.thunkgraph.cli.server;

import dev.thunkgraph.cli.shared.ExitCode;
import dev.thunkgraph.cli.shared.JsonOutput;
import dev.thunkgraph.cli.shared.Subcommand;
import java.io.IOException;
import java.time.Duration;
import picocli.CommandLine.Command;

/** {@code thunk server stop}: ends the user's resident servers. */
@Command(
    name = "stop",
    description = "Stop your resident servers. One that is busy first finishes its call.")
final class ServerStopCommand extends Subcommand {
  private static final Duration PATIENCE = Duration.ofSeconds(10);

  @Override
  public int run() throws IOException {
    int stopped = 0;
    int busy = 0;
    for (ServerFolder server : ServerCommand.servers()) {
      if (server.stopServer(server.isClaimed() ? Duration.ZERO : PATIENCE)) {
        stopped++;
      } else {
        busy++;
      }
    }
    if (json) {
      JsonOutput.print(JsonOutput.object("stopped", stopped, "busy", busy), out);
    } else {
      out.println(stopped + " stopped" + (busy == 0 ? "" : ", " + busy + " to stop after a call"));
    }
    return ExitCode.DONE;
  }
}
