package dev.thunkgraph.cli.shared;

import dev.thunkgraph.graph.history.History;
import dev.thunkgraph.graph.history.HistoryException;
import dev.thunkgraph.hashing.MalformedDataException;
import dev.thunkgraph.store.Store;
import dev.thunkgraph.store.StoreException;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The base of subcommands that only read the store. They work during a run, and create nothing. */
public abstract class ReadingCommand extends Subcommand {
  @Override
  public final int run() throws IOException {
    try (Store store = Store.openReadOnly(store())) {
      inspect(store, new History(store));
      return ExitCode.DONE;
    } catch (HistoryException e) {
      throw new UsageException(Text.lines(ErrorReporter.describe(e)));
    } catch (OutOfMemoryError e) {
      throw new UsageException(
          "this run is too large for the heap: give more, as in THUNK_JAVA_OPTS=-Xmx8g");
    } catch (MalformedDataException e) {
      throw new StoreException("the store at " + store() + " is damaged: " + e.getMessage(), e);
    }
  }

  public abstract void inspect(Store store, History history) throws IOException;

  /** The run that was given, or else the latest. */
  public static long runOrLatest(History history, @Nullable Long run) {
    return run != null ? run : history.latestRun();
  }

  /** Prints a line with its control characters escaped. */
  public final void line(String text) {
    out.println(Text.clean(text));
  }
}
