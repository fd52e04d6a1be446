package dev.thunkgraph.graph.history;

import dev.thunkgraph.graph.history.CriticalPath.Span;
import dev.thunkgraph.hashing.Tree;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * The computations of a run, each with its history, causes and spans. Of a run that has more than
 * the query's node limit, it has the failures, the critical path, the slowest, and then those that
 * ran, from the top down.
 *
 * @param omitted the computations that are not among the entries, as one node for each operator
 * @param unexplained how many of those that ran have no cause, since too many differ
 * @param spans each execution of an entry
 * @param load what each thread did for anything else
 * @param edits the wires that reactors started with, and their mutations, in order
 * @param abridged see {@link GraphView#abridged}
 * @param partial whether a record is gone or has reached its limit
 */
public record RunDetails(
    RunSummary run,
    List<Entry> entries,
    List<GraphView.Node> omitted,
    List<Cause> causes,
    int unexplained,
    CriticalPath criticalPath,
    List<Span> spans,
    List<Load> load,
    List<Edit> edits,
    boolean abridged,
    boolean partial) {

  /**
   * One computation.
   *
   * @param origin the computation that had its arguments: itself, unless it was cached by its hash
   *     as submitted
   * @param trace what its operator read, for {@link History#reads}
   * @param needs indexes into the entries, with glue passed through
   * @param link the one of those that it is a link to, or -1
   * @param omittedNeeds how many more it needs, which are omitted
   * @param causes indexes into the causes; only the first few, if it has very many
   * @param appeared about when it was added to the graph; zero if it lay beneath something cached
   * @param ended about when it ended; empty if it has not
   */
  public record Entry(
      ComputationHistory history,
      ComputationHistory origin,
      Optional<Tree> trace,
      List<Integer> needs,
      int link,
      int omittedNeeds,
      boolean hasOmittedDependants,
      List<Integer> causes,
      Duration appeared,
      Optional<Duration> ended,
      boolean focused) {}

  /**
   * One reason why computations ran, as {@link History#why} finds it.
   *
   * @param since the run that was compared with; empty if they are new
   * @param ran how many ran because of it, omitted ones too
   * @param time how long those ran
   */
  public record Cause(
      Explanation.Reason reason, Changes changes, OptionalLong since, int ran, Duration time) {}

  /**
   * The work of one thread, or of one slot of a worker.
   *
   * @param percentages how busy it was in each of some equal parts of the run
   */
  public record Load(Optional<String> worker, int thread, List<Integer> percentages) {}

  /**
   * A child or a wire that a reactor gains or loses. The numbers are indexes into the entries.
   *
   * @param tag empty for a wire that {@code owner} started with
   * @param from the child, or the reactor whose port the wire starts at
   * @param to the reactor whose port the wire ends at; -1 if it is no wire
   * @param text the child's name, or the wire as in {@code a.out -> b.in}
   */
  public record Edit(
      int owner, Optional<String> tag, boolean adds, int from, int to, String text) {}
}
