package dev.thunkgraph.reactors.runtime;

import dev.thunkgraph.reactors.Action;
import dev.thunkgraph.reactors.Tag;
import dev.thunkgraph.reactors.model.EventModel;
import dev.thunkgraph.reactors.time.Ticks;

/**
 * The {@link EventSource} of an action with a minimum spacing. It defers, drops, replaces or
 * updates an event that comes too early, as the action's policy says.
 */
public final class SpacedEventSource extends EventSource {
  public static final long NONE_ACCEPTED = -1;

  private final long spacing;

  /** The time of the last event that was accepted. */
  public long lastAccepted = NONE_ACCEPTED;

  SpacedEventSource(
      int id, EventQueue queue, EventModel.OfAction action, long delay, long spacing) {
    super(id, action.mode(), queue, action, delay);
    this.spacing = spacing;
  }

  @Override
  long accept(long due, Object payload) {
    long rival = spacing == 0 ? due : lastAccepted;
    Tag pending = rival < 0 ? null : lastAt(rival);
    long allowed = Ticks.sum(Math.max(rival, 0), spacing);
    boolean isEarly = spacing == 0 ? pending != null : rival >= 0 && due < allowed;
    Action.Policy policy = ((EventModel.OfAction) origin).policy();
    if (isEarly && policy == Action.Policy.DROP) {
      return Ticks.NEVER;
    }
    if (isEarly && pending != null && policy != Action.Policy.DEFER) {
      remove(pending);
      if (policy == Action.Policy.REPLACE) {
        add(pending.time(), pending.microstep(), payload);
        return Ticks.NEVER;
      }
    }
    lastAccepted = isEarly && policy != Action.Policy.UPDATE ? allowed : due;
    return lastAccepted;
  }

  @Override
  void clear() {
    super.clear();
    lastAccepted = NONE_ACCEPTED;
  }
}
