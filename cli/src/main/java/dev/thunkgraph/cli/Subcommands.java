package dev.thunkgraph.cli;

import dev.thunkgraph.cli.cluster.ClusterCommand;
import dev.thunkgraph.cli.cluster.WorkerCommand;
import dev.thunkgraph.cli.inspect.DiffCommand;
import dev.thunkgraph.cli.inspect.GraphCommand;
import dev.thunkgraph.cli.inspect.LogCommand;
import dev.thunkgraph.cli.inspect.ShowCommand;
import dev.thunkgraph.cli.inspect.StatsCommand;
import dev.thunkgraph.cli.inspect.TraceCommand;
import dev.thunkgraph.cli.inspect.WhyCommand;
import dev.thunkgraph.cli.ir.IrCommand;
import dev.thunkgraph.cli.ninja.NinjaCommand;
import dev.thunkgraph.cli.reactor.ReactorCommand;
import dev.thunkgraph.cli.run.ImportCompdbCommand;
import dev.thunkgraph.cli.run.RunCommand;
import dev.thunkgraph.cli.server.ServerCommand;
import dev.thunkgraph.cli.store.CatCommand;
import dev.thunkgraph.cli.store.ExportCommand;
import dev.thunkgraph.cli.store.ForgetCommand;
import dev.thunkgraph.cli.store.GcCommand;
import dev.thunkgraph.cli.store.GetCommand;
import dev.thunkgraph.cli.store.ImportCommand;
import dev.thunkgraph.cli.store.PinCommand;
import dev.thunkgraph.cli.store.PutCommand;
import dev.thunkgraph.cli.store.UnpinCommand;
import dev.thunkgraph.cli.store.VerifyCommand;
import java.util.List;
import picocli.CommandLine;

/** The list of subcommands. Starting one neither loads nor inspects the classes of the others. */
final class Subcommands {
  /** In the order of the help. */
  static final List<String> NAMES =
      List.of(
          "run",
          "ninja",
          "log",
          "show",
          "why",
          "diff",
          "graph",
          "trace",
          "stats",
          "put",
          "cat",
          "get",
          "pin",
          "unpin",
          "forget",
          "gc",
          "verify",
          "export",
          "import",
          "ir",
          "cluster",
          "worker",
          "import-compdb",
          "reactor",
          "server",
          "classpath",
          "completion");

  private Subcommands() {}

  /** The picocli command of one of {@link #NAMES}. */
  static CommandLine load(String name) {
    return new CommandLine(create(name));
  }

  /** It returns {@code Object}, so that the JVM's verifier has no cause to load these classes. */
  private static Object create(String name) {
    return switch (name) {
      case "run" -> new RunCommand();
      case "ninja" -> new NinjaCommand();
      case "log" -> new LogCommand();
      case "show" -> new ShowCommand();
      case "why" -> new WhyCommand();
      case "diff" -> new DiffCommand();
      case "graph" -> new GraphCommand();
      case "trace" -> new TraceCommand();
      case "stats" -> new StatsCommand();
      case "put" -> new PutCommand();
      case "cat" -> new CatCommand();
      case "get" -> new GetCommand();
      case "pin" -> new PinCommand();
      case "unpin" -> new UnpinCommand();
      case "forget" -> new ForgetCommand();
      case "gc" -> new GcCommand();
      case "verify" -> new VerifyCommand();
      case "export" -> new ExportCommand();
      case "import" -> new ImportCommand();
      case "ir" -> new IrCommand();
      case "cluster" -> new ClusterCommand();
      case "worker" -> new WorkerCommand();
      case "import-compdb" -> new ImportCompdbCommand();
      case "reactor" -> new ReactorCommand();
      case "server" -> new ServerCommand();
      case "classpath" -> new ClasspathCommand();
      case "completion" -> new CompletionCommand();
      default -> throw new IllegalArgumentException("there is no subcommand " + name);
    };
  }
}
