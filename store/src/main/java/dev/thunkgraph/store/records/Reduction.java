package dev.thunkgraph.store.records;

import dev.thunkgraph.hashing.Value;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The stored result of a thunk, with where it came from.
 *
 * @param run the run in which it was made
 * @param computation the computation of that run that made it
 * @param note bytes that the store keeps and does not look into; not to be changed afterwards
 * @param basis whether a race had a part in it
 */
@SuppressWarnings("ArrayRecordComponent")
public record Reduction(Value value, long run, long computation, byte[] note, Basis basis) {
  /**
   * The one note that the store looks into starts with this byte and the hash of a tree. That tree
   * is kept, pinned and exported with the reduction.
   */
  public static final byte NAMES_A_TREE = 6;

  /** What a value rests on. A winner is kept for as long as any derived reduction is. */
  public enum Basis {
    /** Its key alone. */
    KEY,
    /** Also the outcome of a race beneath it. */
    DERIVED,
    /** It is the outcome of a race. */
    WINNER
  }

  /** A reduction that no race had a part in. */
  public Reduction(Value value, long run, long computation, byte[] note) {
    this(value, run, computation, note, Basis.KEY);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Reduction that
        && value.equals(that.value)
        && basis == that.basis
        && run == that.run
        && computation == that.computation
        && Arrays.equals(note, that.note);
  }

  @Override
  public int hashCode() {
    return 31 * value.hashCode() + Long.hashCode(computation);
  }
}
