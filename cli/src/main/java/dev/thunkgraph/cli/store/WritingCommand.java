package dev.thunkgraph.cli.store;

import dev.thunkgraph.cli.shared.ErrorReporter;
import dev.thunkgraph.cli.shared.Subcommand;
import dev.thunkgraph.cli.shared.Text;
import dev.thunkgraph.cli.shared.UsageException;
import dev.thunkgraph.graph.history.HistoryException;
import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.store.Store;
import java.util.Optional;
import java.util.function.Supplier;

/** The base of subcommands that change the store. */
abstract class WritingCommand extends Subcommand {
  /** Opens the store, and creates it if need be. */
  final Store open(Optional<Digest> digest) {
    return Store.open(store(), digest, this::announce);
  }

  /** As {@link #openExisting}, for what frees space, and so must work on a full disk. */
  final Store openForUpkeep() {
    requireStore();
    return Store.openForUpkeep(store(), this::announce);
  }

  final void announce(String message) {
    err.println("thunk: " + Text.clean(message));
  }

  /** Opens the store, and creates nothing at a mistyped path. */
  final Store openExisting() {
    requireStore();
    return open(Optional.empty());
  }

  final void requireStore() {
    if (!Store.exists(store())) {
      throw new UsageException("there is no store at " + store().toAbsolutePath());
    }
  }

  /** Turns what is wrong with a reference or a pin's name into a message. */
  static <T> T orUsageError(Supplier<T> action) {
    try {
      return action.get();
    } catch (HistoryException | IllegalArgumentException e) {
      throw new UsageException(Text.lines(ErrorReporter.describe(e)));
    }
  }
}
