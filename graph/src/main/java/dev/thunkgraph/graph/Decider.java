package dev.thunkgraph.graph;

import java.util.Optional;

/**
 * The state of one short-circuiting computation. It is shown each arm as that finishes, one at a
 * time, and answers with the thunk to go on with, or with nothing to wait for more.
 *
 * <pre>{@code
 * ShortCircuit<Long, Long> firstEven =
 *     Operator.shortCircuiting(
 *         "firstEven",
 *         arms -> (arm, n) -> n % 2 == 0 ? Optional.of(Thunk.value(n)) : Optional.empty());
 * }</pre>
 *
 * <p>It runs as a task, on one thread at a time, and the other arms go on meanwhile. Only its
 * answer is stored, so leave real work to the thunk that it answers with. To use a failure as data,
 * wrap the arm in {@link Thunk#attempt}.
 */
@FunctionalInterface
public interface Decider<A, R> {
  /** The arm at index {@code arm} gave {@code value}. */
  Optional<Thunk<R>> onValue(int arm, A value) throws Exception;

  /**
   * An arm failed. This may decide when to give up, but not which answer to give.
   *
   * @return whether an answer is still possible; if not, the computation fails with every cause
   */
  default boolean onFailure(int arm) {
    return true;
  }

  /**
   * Every arm has been shown, with no answer yet. If there is none now, the computation fails. An
   * answer that follows a failed arm is made from that failure, and so is not stored.
   */
  default Optional<Thunk<R>> onEnd() throws Exception {
    return Optional.empty();
  }
}
