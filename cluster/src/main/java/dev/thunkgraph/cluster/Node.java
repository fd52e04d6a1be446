package dev.thunkgraph.cluster;

import dev.thunkgraph.hashing.Digest;
import java.util.Set;
import java.util.UUID;

/**
 * Describes one worker of a cluster. A worker that leaves and joins again has a new id.
 *
 * @param name what it was given, or else its address and port
 * @param host the address at which it listens
 * @param slots how many tasks it runs at once
 * @param tags what its owner says of it, for {@link Cluster#where}
 * @param digest that of its store, which must be that of any engine that it works for
 * @param version of Thunkgraph
 * @param jdk the feature version, which is part of the identity of a Java operator
 */
public record Node(
    UUID id,
    String name,
    String host,
    int slots,
    Set<String> tags,
    Digest digest,
    String version,
    int jdk) {
  @Override
  public String toString() {
    return name;
  }
}
