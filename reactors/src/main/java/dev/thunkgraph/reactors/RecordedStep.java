package dev.thunkgraph.reactors;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * One line of a reactor program's history: a reaction, a mutation or a mode change. In the chain
 * behind a value it may also be an event or a wire.
 *
 * @param id the number of the instance's computation in its run
 * @param name such as {@code reaction 2}, {@code mode On} or {@code timer tick}
 * @param mode the mode that a mode change enters; empty for any other kind
 * @param on the lifecycle signals, triggers and sources that were present
 * @param set the ports and variables that it set, or may have changed in place
 * @param notes what else it did, such as {@code schedules retry in 5 ms}
 * @param timing empty if it was too quick to be timed
 */
public record RecordedStep(
    Tag tag,
    String path,
    long id,
    Kind kind,
    String name,
    Optional<String> mode,
    List<String> on,
    List<Reading> set,
    List<String> notes,
    boolean isReused,
    Optional<Timing> timing) {

  public enum Kind {
    REACTION,
    MUTATION,
    MODE_CHANGE,
    /**
     * A timer or an action has fired, a delayed wire has delivered, or a value has come from
     * outside.
     */
    EVENT,
    WIRE,
    /**
     * A variable or parameter has got its initial value, or had its value before the record begins.
     */
    START
  }

  /** {@code start} counts from the start of the run. */
  public record Timing(Duration start, Duration time, int thread) {}

  /** All but its tag and path, as in {@code reaction 1 on tick: count = 3}. */
  public String describe() {
    List<String> did = new ArrayList<>();
    set.forEach(reading -> did.add(reading.toString()));
    did.addAll(notes);
    return name
        + (on.isEmpty() ? "" : " on " + String.join(", ", on))
        + (isReused ? ", from the store" : "")
        + (did.isEmpty() ? "" : ": " + String.join(", ", did));
  }

  @Override
  public String toString() {
    return tag + " " + path + " " + describe();
  }
}
