package dev.thunkgraph.graph.history;

import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * The chain of operators, each waiting for the one before, that took longest. No number of threads
 * could have ended the run sooner.
 *
 * @param spans the longest of them, in the order that they ran
 * @param steps how many there are in all
 * @param length their time together
 * @param work the time of all operators in the run
 * @param slowest the longest spans of the whole run, on the path or not, the longest first
 */
public record CriticalPath(
    List<Span> spans, int steps, Duration length, Duration work, List<Span> slowest) {

  /**
   * One time that an operator ran.
   *
   * @param name the thunk's label, or else its operator; on a critical path, with its arguments
   * @param start since the start of the run
   * @param worker the worker of a cluster that it ran on, of which {@code thread} is then a slot
   */
  public record Span(
      Address address,
      String name,
      String operator,
      Duration start,
      Duration time,
      int thread,
      Optional<String> worker) {}
}
