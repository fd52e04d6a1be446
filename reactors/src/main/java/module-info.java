/** Reactor programs, hosted in the graph. */
module dev.thunkgraph.reactors {
  requires transitive dev.thunkgraph.strategies;
  requires com.fasterxml.jackson.core;
  requires com.google.common;
  requires java.compiler;
  requires jdk.compiler;
  requires org.antlr.antlr4.runtime;
  requires org.objectweb.asm;
  requires static org.jspecify;

  exports dev.thunkgraph.reactors;
  exports dev.thunkgraph.reactors.json;
  exports dev.thunkgraph.reactors.lf;
  exports dev.thunkgraph.reactors.lf.body;
}
