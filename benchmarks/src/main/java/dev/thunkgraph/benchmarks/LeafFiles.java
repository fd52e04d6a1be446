package dev.thunkgraph.benchmarks;

import dev.thunkgraph.graph.Content;
import dev.thunkgraph.graph.Context;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import java.util.HashMap;
import java.util.Map;

/**
 * Where each leaf keeps a number in a source tree. With 20 bits, and 4 for each folder, the path of
 * leaf 0x12345 is {@code 1/2/3/4/5}.
 */
record LeafFiles(int bits, int bitsPerFolder) {
  String title() {
    return (1 << bitsPerFolder) + " names a folder";
  }

  /** A leaf with no file has 0. */
  long read(Context context, int leaf) {
    return context.readText(pathOf(leaf)).map(Long::parseLong).orElse(0L);
  }

  /** The source tree in which a leaf's file holds {@code amount}. */
  Tree withLeaf(Content content, Tree sources, int leaf, long amount) {
    TreeEntry file = new TreeEntry.File(content.putText(Long.toString(amount)), false);
    return with(content, content.list(sources), pathOf(leaf), file);
  }

  private String pathOf(int leaf) {
    StringBuilder path = new StringBuilder(2 * bits);
    for (int shift = bits - bitsPerFolder; shift >= 0; shift -= bitsPerFolder) {
      int digit = (leaf >> shift) & ((1 << bitsPerFolder) - 1);
      path.append(Character.forDigit(digit, 16)).append(shift > 0 ? "/" : "");
    }
    return path.toString();
  }

  private static Tree with(
      Content content, Map<String, TreeEntry> folder, String path, TreeEntry file) {
    Map<String, TreeEntry> entries = new HashMap<>(folder);
    String name = path.substring(0, 1);
    Map<String, TreeEntry> inner =
        entries.get(name) instanceof Tree tree ? content.list(tree) : Map.of();
    entries.put(name, path.length() == 1 ? file : with(content, inner, path.substring(2), file));
    return content.putTree(entries);
  }
}
