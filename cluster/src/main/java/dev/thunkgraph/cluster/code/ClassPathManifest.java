package dev.thunkgraph.cluster.code;

import dev.thunkgraph.hashing.Blob;
import java.util.List;
import java.util.Map;

/**
 * Lists every file of a class path with its hash, in search order. The list is itself sent as a
 * blob.
 */
record ClassPathManifest(List<Entry> entries) {
  /** A folder, with its files by their paths; or a jar, which is one file of its own name. */
  record Entry(boolean isJar, Map<String, Blob> files) {}
}
