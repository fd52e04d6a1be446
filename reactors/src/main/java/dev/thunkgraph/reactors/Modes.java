package dev.thunkgraph.reactors;

import java.util.Arrays;

/** Which mode of an instance is active, and the time of each: it passes only in the active one. */
final class Modes {
  /** One mode of one instance, and its queue. */
  static final class Region extends EventQueue {
    /** While it is active: how far its time is behind the instance's. */
    long lag;

    /** While it is not: the tag, in its own time, at which it was left. */
    Tag frozen = Tag.ZERO;

    boolean hasStarted;

    /** Whether its next entry is by reset, whatever the transition says. */
    boolean needsReset;
  }

  final Region[] regions;

  /** Set by {@link #setCurrent}. */
  int current;

  private Region active;

  /** Whether the current mode has yet to get its first tag since it was entered. */
  boolean isEntering = true;

  /** The mode that was left for it. */
  int left = Mode.NONE;

  /** The {@link Signals} of the current mode at this tag. */
  int signals;

  /** The transition that this tag has asked for. */
  int requested = Mode.NONE;

  boolean isRequestedByReset;

  Modes(ReactorClass type) {
    regions = new Region[type.modes.size()];
    Arrays.setAll(regions, mode -> new Region());
    current = type.initialMode;
    active = regions[current];
  }

  Region active() {
    return active;
  }

  void setCurrent(int mode) {
    current = mode;
    active = regions[mode];
  }

  /** Freezes the current mode at a tag of the instance, and lets the target's time run from it. */
  void switchTo(int target, boolean byReset, long time, long microstep) {
    active().frozen = new Tag(time - active().lag, microstep);
    left = current;
    setCurrent(target);
    active().lag = time - active().frozen.time();
    active().needsReset |= byReset;
    isEntering = true;
  }

  /** A reset of an enclosing mode: back to the initial one, and no other keeps its history. */
  void reset(int initial, long time, long microstep) {
    for (Region region : regions) {
      region.needsReset |= region.hasStarted;
    }
    switchTo(initial, true, time, microstep);
  }

  /** Gives the current mode its first tag, and returns its signals. */
  int enter() {
    Region region = active();
    int opening =
        (region.hasStarted ? 0 : Signals.STARTUP) | (region.needsReset ? Signals.RESET : 0);
    region.hasStarted = true;
    region.needsReset = false;
    isEntering = false;
    left = Mode.NONE;
    return opening;
  }
}
