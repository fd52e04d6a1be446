/** Subprocesses as operators, and graph files. */
@SuppressWarnings("module") // The modules above this one are compiled later.
module dev.thunkgraph.commands {
  requires transitive dev.thunkgraph.strategies;
  requires com.fasterxml.jackson.core;
  requires com.google.common;
  requires com.sun.jna;
  requires org.yaml.snakeyaml;
  requires static org.jspecify;

  exports dev.thunkgraph.commands;
  exports dev.thunkgraph.commands.invocation to
      dev.thunkgraph.cluster;
  exports dev.thunkgraph.commands.state to
      dev.thunkgraph.cluster;
  exports dev.thunkgraph.commands.system to
      dev.thunkgraph.ir;
}
