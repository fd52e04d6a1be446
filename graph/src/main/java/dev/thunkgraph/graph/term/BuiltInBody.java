package dev.thunkgraph.graph.term;

/** The body of an operator that the library defines itself, which takes any number of values. */
public interface BuiltInBody {
  Object run(Object[] values) throws Exception;
}
