package dev.thunkgraph.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.thunkgraph.cli.shared.ErrorReporter;
import dev.thunkgraph.cli.shared.ExitCode;
import dev.thunkgraph.cli.shared.SignalHandler;
import dev.thunkgraph.cli.shared.Subcommand;
import dev.thunkgraph.store.Store;
import dev.thunkgraph.store.threads.Threads;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.util.List;
import java.util.function.Consumer;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.UnmatchedArgumentException;

/**
 * The entry point of {@code thunk}: parses the command line, runs the subcommand and sets the exit
 * status.
 */
public final class Main {
  private static final FileOutputStream STANDARD_ERROR = new FileOutputStream(FileDescriptor.err);

  private Main() {}

  public static void main(String[] arguments) {
    int code = runOnStandardStreams(arguments, subcommand -> {});
    // From JDK 21 on, System.exit searches every jar for a logger, which takes about 25 ms.
    if (!SignalHandler.received() && (code != ExitCode.DONE || hasThreadsToWaitFor())) {
      System.exit(code);
    }
  }

  /** All that a process does but exit. */
  static int runOnStandardStreams(String[] arguments, Consumer<Subcommand> onChosen) {
    // Picocli would otherwise look up converters for types that no option has.
    System.setProperty("picocli.converters.excludes", "java\\.(sql|time)\\..*");
    System.setProperty("picocli.disable.closures", "true");
    StandardOutput results = new StandardOutput();
    PrintStream out = new PrintStream(new BufferedOutputStream(results), false, UTF_8);
    PrintStream err = new PrintStream(STANDARD_ERROR, true, UTF_8);
    Thread preparing = Threads.create("prepare", Store::prepare);
    if (arguments.length > 1 && arguments[0].equals("reactor") && arguments[1].equals("run")) {
      // No server runs this. It takes about half as long as parsing the command line does.
      preparing.start();
    }
    int code;
    try (SignalHandler signals = SignalHandler.interruptThisThread()) {
      code = run(out, err, onChosen, arguments);
    }
    Uninterruptibles.joinUninterruptibly(preparing);
    if (code == ExitCode.DONE && results.loss() != null) {
      err.println("thunk: cannot write to standard output: " + results.loss());
      return ExitCode.FAILED;
    }
    return code;
  }

  private static boolean hasThreadsToWaitFor() {
    ThreadGroup all = Thread.currentThread().getThreadGroup().getParent();
    Thread[] threads = new Thread[all.activeCount() + 1];
    int count = all.enumerate(threads);
    int awaited = 0;
    for (int i = 0; i < count; i++) {
      awaited += threads[i].isDaemon() ? 0 : 1;
    }
    return awaited > 1 || count == threads.length;
  }

  /** Runs one command line in this JVM, and returns its {@link ExitCode}. */
  static int run(PrintStream out, PrintStream err, String... arguments) {
    return run(out, err, subcommand -> {}, arguments);
  }

  private static int run(
      PrintStream out, PrintStream err, Consumer<Subcommand> onChosen, String[] arguments) {
    try {
      return dispatch(out, err, onChosen, arguments);
    } catch (ParameterException e) {
      err.println("thunk: " + e.getMessage());
      UnmatchedArgumentException.printSuggestions(e, new PrintWriter(err, true, UTF_8));
      err.println("See '" + e.getCommandLine().getCommandSpec().qualifiedName() + " --help'.");
      return ExitCode.USAGE;
    } catch (Exception | OutOfMemoryError e) {
      if (SignalHandler.received() || e instanceof InterruptedException) {
        err.println("thunk: interrupted");
        return ExitCode.INTERRUPTED;
      }
      return ErrorReporter.report(e, err);
    } finally {
      out.flush();
    }
  }

  private static int dispatch(
      PrintStream out, PrintStream err, Consumer<Subcommand> onChosen, String[] arguments)
      throws Exception {
    boolean known = arguments.length > 0 && Subcommands.NAMES.contains(arguments[0]);
    ParseResult parsed =
        parser(known ? List.of(arguments[0]) : Subcommands.NAMES).parseArgs(arguments);
    while (parsed.hasSubcommand() && !parsed.isUsageHelpRequested()) {
      parsed = parsed.subcommand();
    }
    CommandLine chosen = parsed.commandSpec().commandLine();
    if (parsed.isUsageHelpRequested()) {
      out.print(chosen.getUsageMessage());
      return ExitCode.DONE;
    }
    if (parsed.isVersionHelpRequested()) {
      out.println("thunk " + Main.class.getPackage().getImplementationVersion());
      return ExitCode.DONE;
    }
    if (!(parsed.commandSpec().userObject() instanceof Subcommand subcommand)) {
      err.print(chosen.getUsageMessage());
      return ExitCode.USAGE;
    }
    subcommand.out = out;
    subcommand.err = err;
    onChosen.accept(subcommand);
    return subcommand.run();
  }

  private static CommandLine parser(List<String> subcommands) {
    CommandSpec root = CommandSpec.create().name("thunk");
    root.usageMessage().description("Runs graphs of commands, and never the same work twice.");
    root.addOption(
        OptionSpec.builder("-h", "--help").usageHelp(true).description("Show this help.").build());
    root.addOption(
        OptionSpec.builder("--version").versionHelp(true).description("Show the version.").build());
    CommandLine parser = new CommandLine(root);
    for (String name : subcommands) {
      parser.addSubcommand(name, Subcommands.load(name));
    }
    return parser.setExpandAtFiles(false).setCaseInsensitiveEnumValuesAllowed(true);
  }
}
