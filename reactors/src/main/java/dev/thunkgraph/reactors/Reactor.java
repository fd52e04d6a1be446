package dev.thunkgraph.reactors;

import java.io.Serializable;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The ABI: all that a parent knows of a child. Time is in ticks with no unit. A native reactor
 * implements it, and {@link Program#host} puts a defined one behind it.
 *
 * <p>A tag at which the reactor has an event, an input or a signal is a turn: one {@link #begin},
 * then {@link #deliver} and {@link #advance} with rising levels, up to the last of the turn's
 * order. A level may be left out if no output becomes final at it. Calls never overlap, but may
 * come from different threads. Channels are numbered port by port, inputs and outputs each from 0.
 */
public interface Reactor extends AutoCloseable {
  /**
   * Creates the reactor for an instance. It is serializable only so that its fingerprint can be
   * found.
   */
  @FunctionalInterface
  interface Factory extends Serializable {
    Reactor instantiate(Host host) throws Exception;
  }

  /**
   * The start of a tag.
   *
   * @param tag in the reactor's own time, which stands still while an enclosing mode is inactive.
   *     It is later than that of the turn before
   * @param programTag the same instant as the program counts it
   * @param order it changes only when the parent changes its mode or mutates
   * @param signals on {@code RESET} the reactor drops its events
   * @param isDormant whether it is deleted or in an inactive mode: it shuts down, and no event
   *     fires
   */
  record Turn(
      Tag tag, Tag programTag, PortOrder order, Set<Lifecycle> signals, boolean isDormant) {}

  /** The parent, as a reactor sees it. */
  interface Host {
    ReactorClass type();

    /** Such as {@code main.workers[3]}. */
    String path();

    /** The values of all its parameters, by name. */
    Map<String, Object> parameters();

    /** Its place in its bank, or 0. */
    int bankIndex();

    /** What {@link Reactor#snapshot} gave, if the instance is to go on from there. */
    Optional<Object> snapshot();

    /** Sets an output during {@code advance}, at the latest at the level where it is final. */
    void emit(int output, Object value);

    void requestStop();

    /** Makes the parent ask for the next event again. Any thread may call it at any time. */
    void wake();

    /** The ticks of physical time since the program started. */
    long physicalTime();

    /** Passes on that a mutation within the reactor was refused. */
    void refused(Refusal refusal);
  }

  void begin(Turn turn) throws Exception;

  /** An input is present. It comes once, before the advance to its level or beyond. */
  void deliver(int input, Object value) throws Exception;

  /** All inputs up to this level are known, so do all that depends only on those. */
  void advance(int level) throws Exception;

  /**
   * Its earliest event, asked for between turns. An event that is overdue gets the next possible
   * turn.
   */
  Optional<Tag> nextEvent() throws Exception;

  /** Its whole state as a value, between turns. Blobs and trees in it must be in the store. */
  Object snapshot() throws Exception;

  /** About how much memory it takes now. */
  long estimateBytes();

  /** It is deleted, or its execution is closed. */
  @Override
  default void close() {}
}
