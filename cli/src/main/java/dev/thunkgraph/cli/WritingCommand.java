package dev.thunkgraph.cli;

import dev.thunkgraph.graph.history.HistoryException;
import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.store.Store;
import java.util.Optional;
import java.util.function.Supplier;

/** A subcommand that changes the store, and so waits for any other writer. */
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
  static <T> T ask(Supplier<T> question) {
    try {
      return question.get();
    } catch (HistoryException | IllegalArgumentException e) {
      throw new UsageException(Text.lines(Errors.describe(e)));
    }
  }
}
