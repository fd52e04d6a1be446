package dev.thunkgraph.reactors.model;

import dev.thunkgraph.reactors.Action;
import dev.thunkgraph.reactors.Reaction;
import org.jspecify.annotations.Nullable;

/** A timer or an action: the two sources of events that a class declares for itself. */
public sealed interface EventModel {
  int id();

  String name();

  int mode();

  /** A timer. With a period of 0 it fires once. */
  record OfTimer(int id, String name, int mode, Delay offset, Delay period) implements EventModel {}

  /** An action. Its policy applies only if it has a spacing. A watchdog has a handler. */
  record OfAction(
      int id,
      String name,
      int mode,
      Delay delay,
      @Nullable Delay spacing,
      Action.Policy policy,
      Class<?> type,
      @Nullable Reaction<?> handler)
      implements EventModel {}
}
