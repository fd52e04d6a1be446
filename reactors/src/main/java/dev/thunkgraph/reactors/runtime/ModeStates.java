package dev.thunkgraph.reactors.runtime;

import dev.thunkgraph.reactors.Tag;
import dev.thunkgraph.reactors.model.ClassModel;
import dev.thunkgraph.reactors.model.ModeModel;
import dev.thunkgraph.reactors.model.SignalBits;
import java.util.Arrays;

/**
 * The modes of one instance: which is active, the transition that has been requested, and each
 * mode's own clock and events. Time passes only in the active mode.
 */
public final class ModeStates {
  /** The event queue and the clock of one mode. */
  public static final class ModeQueue extends EventQueue {
    /** While it is active: how far its time is behind the instance's. */
    public long lag;

    /** While it is inactive: the tag, in its own time, at which it was left. */
    public Tag frozen = Tag.ZERO;

    public boolean hasStarted;

    /** Whether its next entry is by reset, whatever the transition says. */
    public boolean needsReset;
  }

  public final ModeQueue[] queues;

  /** Set by {@link #setCurrent}. */
  public int current;

  private ModeQueue active;

  /** Whether the current mode has yet to get its first tag since it was entered. */
  public boolean isEntering = true;

  /** The mode that was left to enter the current one. */
  public int left = ModeModel.NONE;

  /** The {@link SignalBits} of the current mode at this tag. */
  int signals;

  /** The target of the transition that a reaction has requested at this tag. */
  int requested = ModeModel.NONE;

  boolean isRequestedByReset;

  ModeStates(ClassModel type) {
    queues = new ModeQueue[type.modes.size()];
    Arrays.setAll(queues, mode -> new ModeQueue());
    current = type.initialMode;
    active = queues[current];
  }

  ModeQueue active() {
    return active;
  }

  public void setCurrent(int mode) {
    current = mode;
    active = queues[mode];
  }

  /** Stops the current mode's clock at a tag of the instance, and starts the target's. */
  void switchTo(int target, boolean byReset, long time, long microstep) {
    active().frozen = new Tag(time - active().lag, microstep);
    left = current;
    setCurrent(target);
    active().lag = time - active().frozen.time();
    active().needsReset |= byReset;
    isEntering = true;
  }

  /**
   * Handles a reset of an enclosing mode: switches to the initial mode, and marks every started
   * mode for a reset.
   */
  void reset(int initial, long time, long microstep) {
    for (ModeQueue queue : queues) {
      queue.needsReset |= queue.hasStarted;
    }
    switchTo(initial, true, time, microstep);
  }

  /** Gives the current mode its first tag, and returns its signals. */
  int enter() {
    ModeQueue queue = active();
    int opening =
        (queue.hasStarted ? 0 : SignalBits.STARTUP) | (queue.needsReset ? SignalBits.RESET : 0);
    queue.hasStarted = true;
    queue.needsReset = false;
    isEntering = false;
    left = ModeModel.NONE;
    return opening;
  }
}
