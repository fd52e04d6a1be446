package dev.thunkgraph.cli;

import dev.thunkgraph.cli.shared.ExitCode;
import dev.thunkgraph.cli.shared.JsonOutput;
import dev.thunkgraph.cli.shared.Subcommand;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;

/** {@code thunk classpath}: prints the jars that a Java program needs to use the library. */
@Command(
    name = "classpath",
    description = "Print the library's class path, for java -cp \"$$(thunk classpath)\" Hello.java")
final class ClasspathCommand extends Subcommand {
  @Override
  public int run() throws IOException {
    List<String> entries = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      String name = new File(entry).getName();
      if (!name.startsWith("thunkgraph-cli") && !name.startsWith("picocli")) {
        entries.add(Path.of(entry).toAbsolutePath().toString());
      }
    }
    if (json) {
      JsonOutput.print(Map.of("classpath", entries), out);
    } else {
      out.println(String.join(File.pathSeparator, entries));
    }
    return ExitCode.DONE;
  }
}
