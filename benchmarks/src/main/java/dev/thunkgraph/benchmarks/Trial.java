package dev.thunkgraph.benchmarks;

import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.VerboseMode;

/** A run of one method of {@link OverheadBenchmark} on one shape, in JVMs of its own. */
final class Trial {
  private final Shape shape;
  private final ChainedOptionsBuilder options;

  Trial(String method, Shape shape) {
    this.shape = shape;
    // A small shape needs more rounds before its code is compiled.
    int repeats = shape.size() > 100_000 ? 1 : shape.size() > 100 ? 3 : 20;
    this.options =
        new OptionsBuilder()
            .include(OverheadBenchmark.class.getName() + "." + method + "$")
            .param("shape", shape.name())
            .warmupIterations(2 * repeats)
            .measurementIterations(3 * repeats)
            .shouldFailOnError(true)
            .verbosity(VerboseMode.SILENT);
  }

  Trial inJvms(int jvms) {
    options.forks(jvms);
    return this;
  }

  void set(String parameter, String value) {
    options.param(parameter, value);
  }

  /** The median of all rounds, over the number of nodes. */
  Figure perTask() throws RunnerException {
    RunResult result = new Runner(options.build()).runSingle();
    return Figure.nanos(result.getPrimaryResult().getStatistics().getPercentile(50) / shape.size());
  }
}
