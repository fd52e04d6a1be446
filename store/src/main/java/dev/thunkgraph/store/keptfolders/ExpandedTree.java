package dev.thunkgraph.store.keptfolders;

import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import dev.thunkgraph.store.content.ContentStore;
import dev.thunkgraph.store.content.FileNames;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;

/**
 * A tree with the listings of all its subtrees in memory, for writing it to the disk or comparing
 * it with a folder.
 */
final class ExpandedTree {
  /** The length of a {@link #sketch}. */
  static final int SKETCH = 32;

  private static final long BLOCK = 4096;

  /** One folder of the tree, and what a {@link FolderCheck} has found of it. */
  static final class Folder {
    final Tree tree;

    /** From the root. */
    final Path path;

    final SortedMap<String, TreeEntry> entries;
    final Map<String, Folder> subfolders = new HashMap<>();

    /**
     * The {@link FolderStamps} of its entries in order, and then its own; 0 in a subfolder's place.
     */
    final long[] stamps;

    /** Whether a folder is at its path, with no link on the way. */
    boolean present;

    /** Whether that folder and all beneath it is this tree, untouched since it was written. */
    boolean intact;

    private Folder(ContentStore contents, Tree tree, Path path) {
      this.tree = tree;
      this.path = path;
      this.entries = contents.listing(tree);
      this.stamps = new long[entries.size() + 1];
    }
  }

  final Folder root;

  /** Each folder comes before those that it holds. */
  final List<Folder> folders = new ArrayList<>();

  ExpandedTree(ContentStore contents, Tree tree) {
    root = new Folder(contents, tree, Path.of(""));
    folders.add(root);
    for (int next = 0; next < folders.size(); next++) {
      Folder folder = folders.get(next);
      for (Map.Entry<String, TreeEntry> entry : folder.entries.entrySet()) {
        String name = FileNames.writable(entry.getKey(), folder.path);
        if (entry.getValue() instanceof Tree inner) {
          Folder subfolder = new Folder(contents, inner, folder.path.resolve(name));
          folder.subfolders.put(name, subfolder);
          folders.add(subfolder);
        }
      }
    }
  }

  /** What the tree takes on a disk that gives out blocks of 4 KiB. */
  long bytes() {
    long blocks = folders.size();
    for (Folder folder : folders) {
      for (TreeEntry entry : folder.entries.values()) {
        if (entry instanceof TreeEntry.File file) {
          blocks += (file.blob().size() + BLOCK - 1) / BLOCK;
        }
      }
    }
    return blocks * BLOCK;
  }

  /**
   * A MinHash of the files with their paths: two sketches agree in about the share of their places
   * that the trees' files do. A place that no file falls to holds {@link Long#MAX_VALUE}.
   */
  long[] sketch() {
    long[] least = new long[SKETCH];
    Arrays.fill(least, Long.MAX_VALUE);
    for (Folder folder : folders) {
      long place = folder.path.toString().hashCode();
      for (Map.Entry<String, TreeEntry> entry : folder.entries.entrySet()) {
        if (!(entry.getValue() instanceof Tree)) {
          long hash =
              FolderStamps.mix(
                  FolderStamps.mix(place, entry.getKey().hashCode()), entry.getValue());
          int at = (int) (hash & (SKETCH - 1));
          least[at] = Math.min(least[at], hash);
        }
      }
    }
    return least;
  }

  /** Roughly what share of their files two trees have in common. */
  static double similarity(long[] sketch, long[] other) {
    int same = 0;
    int used = 0;
    for (int at = 0; at < SKETCH; at++) {
      if (Math.min(sketch[at], other[at]) != Long.MAX_VALUE) {
        used++;
        same += sketch[at] == other[at] ? 1 : 0;
      }
    }
    return used == 0 ? 1 : (double) same / used;
  }

  /** Those of all entries, once each has been written or found intact. */
  FolderStamps stamps() {
    long[] all = new long[folders.stream().mapToInt(folder -> folder.stamps.length).sum()];
    int count = 0;
    for (Folder folder : folders) {
      for (long stamp : folder.stamps) {
        if (stamp != 0) {
          all[count++] = stamp;
        }
      }
    }
    Arrays.sort(all, 0, count);
    return new FolderStamps(Arrays.copyOf(all, count));
  }
}
