/** The records of runs, and questions about them. */
@SuppressWarnings("module") // The modules above this one are compiled later.
module dev.thunkgraph.graph.history {
  requires transitive dev.thunkgraph.graph;
  requires com.google.common;
  requires static org.jspecify;

  exports dev.thunkgraph.graph.history;
  exports dev.thunkgraph.graph.history.record to
      dev.thunkgraph.reactors,
      dev.thunkgraph.strategies;
  exports dev.thunkgraph.graph.history.results to
      dev.thunkgraph.strategies;
}
