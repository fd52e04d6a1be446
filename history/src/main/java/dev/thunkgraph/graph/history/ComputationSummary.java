package dev.thunkgraph.graph.history;

import dev.thunkgraph.hashing.Hash;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * The name, status and result of a computation. It is named by the first of its thunks that has a
 * label, or else by the first that is not auxiliary.
 *
 * @param name the label, or the operator with its first arguments
 * @param aliases the labels of other thunks that had its hash, and so are this computation too
 * @param key the hash of that thunk as submitted; empty if it was a value from the start
 * @param time how long its operators ran
 * @param error the class and message of what it threw
 * @param mutations a reactor's mutations; if there are very many, the first ones and a count
 */
public record ComputationSummary(
    Address address,
    String name,
    List<String> aliases,
    String operator,
    boolean auxiliary,
    boolean reactor,
    Optional<Hash> key,
    Status status,
    Duration time,
    Optional<RecordedValue> result,
    Optional<String> error,
    List<String> mutations) {

  /** What became of a computation in a run. */
  public enum Status {
    /** Its operator ran, and it has a value. */
    EXECUTED,
    /** Earlier work answered it, or something that needs it. */
    CACHED,
    /** It came to have the hash of another, and took that one's value. */
    LINKED,
    CANCELLED,
    /** Its operator threw, or it is part of a cycle. */
    FAILED,
    /** Something that it needed failed. */
    BLOCKED,
    /** Its operator was running where the record ends. */
    RUNNING,

    /** It was waiting where the record ends. */
    UNFINISHED;

    public boolean hasValue() {
      return this == EXECUTED || this == CACHED || this == LINKED;
    }

    /** In lower case. */
    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }
}
