/** Deduplication of compiled IR. */
module dev.thunkgraph.ir {
  requires transitive dev.thunkgraph.commands;
  requires com.google.common;
  requires org.objectweb.asm;
  requires static org.jspecify;

  exports dev.thunkgraph.ir;
}
