// Many machines as one engine. Ignite stays on the class path, and reads our classes by reflection.
open module dev.thunkgraph.cluster {
  requires transitive dev.thunkgraph.commands;
  requires transitive dev.thunkgraph.reactors;
  requires com.github.benmanes.caffeine;
  requires com.google.common;
  // Ignite declares nothing, and uses these.
  requires java.se;
  requires jdk.management;
  requires static org.jspecify;

  exports dev.thunkgraph.cluster;
}
