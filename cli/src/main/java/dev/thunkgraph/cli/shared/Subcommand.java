package dev.thunkgraph.cli.shared;

import java.io.PrintStream;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/**
 * The base of every subcommand. It has {@code --store}, {@code --json}, {@code --help} and the two
 * output streams.
 */
public abstract class Subcommand {
  @Option(
      names = "--store",
      paramLabel = "DIR",
      description = "The store (default: THUNK_STORE, else .thunk here or beside the graph file).")
  private @Nullable Path store;

  @Option(names = "--json", description = "Print the result as JSON.")
  public boolean json;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  private @Nullable Path defaultStore;

  /** For results. */
  public PrintStream out = System.out;

  /** For progress and errors. */
  public PrintStream err = System.err;

  /**
   * Does the work. A signal interrupts the calling thread, and the process waits for the return.
   *
   * @return an {@link ExitCode}
   * @throws UsageException or an {@code IOException} for a mistake of the user's, which is printed
   *     without a stack trace
   */
  public abstract int run() throws Exception;

  public final Optional<Path> givenStore() {
    return Optional.ofNullable(store);
  }

  public final Path store() {
    if (store != null) {
      return store;
    }
    String variable = System.getenv("THUNK_STORE");
    if (variable != null && !variable.isEmpty()) {
      return Path.of(variable);
    }
    defaultStore = defaultStore != null ? defaultStore : defaultStore();
    return defaultStore;
  }

  /** See {@link DefaultStore}. It is called at most once. */
  protected Path defaultStore() {
    return DefaultStore.find();
  }

  public static int atLeast(int least, int value, String option) {
    if (value < least) {
      throw new UsageException(option + " must be " + least + " or more, not " + value);
    }
    return value;
  }
}
