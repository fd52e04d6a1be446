package dev.thunkgraph.reactors.lf.javac;

import java.util.List;

/**
 * The three kinds of work that compiling a {@code .lf} file needs from javac. A build runs them as
 * thunks, and the fuzzer answers them without a compiler. Each list of results is in the order of
 * its jobs.
 */
public interface JavacJobs {
  PreambleCompiler.Result preamble(Javac.Job job, boolean isInReactor);

  List<TypeResolver.Result> types(List<Javac.Job> jobs);

  List<BodyCompiler.Result> bodies(List<Javac.Job> jobs);
}
