package dev.thunkgraph.graph.memo;

import dev.thunkgraph.graph.Content;
import dev.thunkgraph.graph.basis.Sensors;
import dev.thunkgraph.hashing.Value;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * The body of a function that finds out for itself what a run has read, as a command does by
 * watching its process. It gives that to {@code TaskRunner.report} before it returns or throws.
 *
 * <p>Only its first argument is keyed whole. A result serves any call that has the same first
 * argument, and whose other arguments and outside give the same answers.
 */
public interface Observed {
  /**
   * What one run has read: questions with their answers. An empty answer stands for absence.
   *
   * @param sensor the name of the sensor that answers {@code outside}
   * @param arguments what was asked of the arguments after the first
   * @param isComplete false if it read more than can be asked again, so that it is uncached
   */
  record Reads(
      String sensor,
      Map<String, String> outside,
      Map<String, String> arguments,
      boolean isComplete) {

    /** The questions about the outside that have another answer in this process, now. */
    public List<String> disagreements() {
      return outside.entrySet().stream()
          .filter(read -> !read.getValue().equals(Sensors.answerNow(sensor, read.getKey())))
          .map(Map.Entry::getKey)
          .sorted()
          .toList();
    }
  }

  /**
   * Of two calls that are equally urgent, as all are before any has run, the one with the greater
   * weight starts first. The graph's owner asks, so it must not wait.
   */
  default int weight(List<Value> arguments) {
    return 0;
  }

  /** What a call holds of its machine while it runs: some of the engine's threads, and bytes. */
  record Resources(int cpus, long memory) {
    /** Those of any other operator. */
    public static final Resources DEFAULT = new Resources(1, 0);

    public static final Resources NONE = new Resources(0, 0);
  }

  /** The graph's owner asks, so it must not wait. */
  default Resources resources(List<Value> arguments) {
    return Resources.DEFAULT;
  }

  /** Whether no trace of another call may answer this one. */
  default boolean mustRun(List<Value> arguments) {
    return false;
  }

  /** Answers questions about the arguments of one call, on one thread. */
  UnaryOperator<String> answers(List<Value> arguments, Content content);
}
