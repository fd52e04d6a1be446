/** Hashes, the canonical encoding of values, and the identities of code. */
@SuppressWarnings("module") // The modules above this one are compiled later.
module dev.thunkgraph.hashing {
  requires java.management;
  requires jdk.unsupported;
  requires org.objectweb.asm;
  requires org.objectweb.asm.tree;
  requires org.objectweb.asm.tree.analysis;
  requires static org.jspecify;

  exports dev.thunkgraph.hashing;
  exports dev.thunkgraph.hashing.code;
  exports dev.thunkgraph.hashing.access to
      dev.thunkgraph.graph,
      dev.thunkgraph.reactors;
  exports dev.thunkgraph.hashing.bytecode to
      dev.thunkgraph.graph;
  exports dev.thunkgraph.hashing.bytes to
      dev.thunkgraph.cluster,
      dev.thunkgraph.commands,
      dev.thunkgraph.graph,
      dev.thunkgraph.graph.history,
      dev.thunkgraph.ir,
      dev.thunkgraph.sharing,
      dev.thunkgraph.store,
      dev.thunkgraph.strategies;
  exports dev.thunkgraph.hashing.encoding to
      dev.thunkgraph.graph,
      dev.thunkgraph.graph.history;
  exports dev.thunkgraph.hashing.files to
      dev.thunkgraph.cluster,
      dev.thunkgraph.commands,
      dev.thunkgraph.ir,
      dev.thunkgraph.store;
  exports dev.thunkgraph.hashing.identity to
      dev.thunkgraph.cluster,
      dev.thunkgraph.graph,
      dev.thunkgraph.graph.history,
      dev.thunkgraph.reactors,
      dev.thunkgraph.strategies;
  exports dev.thunkgraph.hashing.libraries to
      dev.thunkgraph.graph;
  exports dev.thunkgraph.hashing.reach to
      dev.thunkgraph.cluster,
      dev.thunkgraph.ir;
  exports dev.thunkgraph.hashing.state to
      dev.thunkgraph.cluster,
      dev.thunkgraph.graph,
      dev.thunkgraph.reactors;
  exports dev.thunkgraph.hashing.view to
      dev.thunkgraph.cluster,
      dev.thunkgraph.graph.history,
      dev.thunkgraph.reactors;
}
