package dev.thunkgraph.cli;

import dev.thunkgraph.cli.server.Server;
import java.io.IOException;
import java.nio.file.Path;

/** The entry point of the resident server, which {@code bin/server.sh} starts with its folder. */
public final class ServerMain {
  private ServerMain() {}

  public static void main(String[] arguments) throws IOException, ReflectiveOperationException {
    try {
      Server.run(Path.of(arguments[0]), Main::runOnStandardStreams);
    } finally {
      // Its client learns of the end only when the process has gone.
      System.exit(0);
    }
  }
}
