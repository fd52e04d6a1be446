package dev.thunkgraph.graph.history;

import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * Why some computations of a run were not answered by earlier work.
 *
 * @param subjects the first of those that were asked about; those that ran, if any did
 * @param ran how many of those that were asked about ran
 * @param baseline the nearest run that any of them was compared with, which may be their own
 * @param maker if none ran, the computation that made the first subject's result
 * @param blocker if none ran, a computation whose failure blocked the first subject
 * @param unlisted how many more places differ, beyond those in {@code causes}
 * @param partial whether a record was gone or too large, so that a cause may lie deeper than is
 *     said
 */
public record Explanation(
    long run,
    List<ComputationSummary> subjects,
    int ran,
    OptionalLong baseline,
    Optional<Address> maker,
    Optional<ComputationSummary> blocker,
    List<Cause> causes,
    int unlisted,
    boolean partial) {

  /**
   * One reason.
   *
   * @param since the run that it was compared with; empty if it is new
   * @param path from a subject to the place of the cause, without glue. Each needs the next, whose
   *     value has changed
   * @param skipped how many are left out of the middle of a long path
   * @param alike how many more places have this very cause
   */
  public record Cause(
      Reason reason,
      OptionalLong since,
      List<ComputationSummary> path,
      int skipped,
      Changes changes,
      int alike) {}

  public enum Reason {
    /** Its operator or its arguments are not what they were; the changes say how. */
    CHANGED,
    /** No recent run has anything like it. */
    NEW,
    /** It is the same thunk, but failed, was cancelled or did not end in the earlier run. */
    NO_RESULT_BEFORE,
    /** It is the same thunk, but its operator is uncached, or its result had expired. */
    UNCACHED,
    /**
     * It is the same thunk, but its result was collected, forgotten, lost, never stored, or being
     * checked.
     */
    RESULT_NOT_USED,
    /** It is the same thunk, and gave another value: a race, or an operator that is not pure. */
    UNSTABLE,
    /** It is a reactor that has a reaction which is not declared pure, and so always runs. */
    IMPURE_REACTOR,
    /**
     * It is a pure reactor, but the store lacked some of its steps: they saw new values or tags, or
     * are not worth keeping.
     */
    STEPS_NOT_STORED,
    /** It is a reactor that took no step, or whose steps the record has not counted. */
    REACTOR
  }
}
