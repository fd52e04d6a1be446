package dev.thunkgraph.commands.ninja;

import dev.thunkgraph.commands.inplace.InPlaceRun;
import dev.thunkgraph.commands.ninja.manifest.BuildEdge;
import org.jspecify.annotations.Nullable;

/** Is told of a build's progress, on the thread that called {@link NinjaBuild#run}. */
public interface BuildListener {
  /**
   * Counts of steps. {@code total} leaves out those that are known to be up to date, and so falls
   * as the build goes on.
   */
  record Progress(int started, int finished, int total) {}

  /** A step is about to run or to be replayed. */
  void started(BuildEdge step, String why, Progress progress);

  /** {@code run} is null in a dry run. */
  void finished(BuildEdge step, @Nullable InPlaceRun run, Progress progress);

  /** Something that the user may want to know. */
  void notice(String line);
}
