package dev.thunkgraph.reactors.lf.javac;

import java.util.List;

/**
 * All that lowering asks of the Java compiler. Each list of answers is in the order of its jobs.
 */
public interface JavacJobs {
  PreambleCompiler.Result preamble(Javac.Job job, boolean isInReactor);

  List<TypeResolver.Result> types(List<Javac.Job> jobs);

  List<BodyCompiler.Result> bodies(List<Javac.Job> jobs);
}
