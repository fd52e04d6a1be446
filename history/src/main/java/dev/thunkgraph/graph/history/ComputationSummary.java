package dev.thunkgraph.graph.history;

import dev.thunkgraph.hashing.Hash;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * A computation in brief. It is known by the first of its thunks that has a label, or else by the
 * first that is not auxiliary.
 *
 * @param name the label, or the operator with its first arguments
 * @param key the hash of that thunk as submitted; empty if it was a value from the start
 * @param time how long its operators ran
 * @param error the class and message of what it threw
 * @param mutations those of a live computation; of very many, the first and a count of the rest
 */
public record ComputationSummary(
    Address address,
    String name,
    String operator,
    boolean auxiliary,
    Optional<Hash> key,
    Status status,
    Duration time,
    Optional<RecordedValue> result,
    Optional<String> error,
    List<String> mutations) {

  ComputationSummary asCached() {
    return new ComputationSummary(
        address, name, operator, auxiliary, key, Status.CACHED, time, result, error, mutations);
  }
}
