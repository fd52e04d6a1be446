package dev.thunkgraph.graph;

import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import java.util.HashMap;
import java.util.Map;

/**
 * The listings that one thread has read lately, in two generations. The store keeps content while
 * the objects that it gave live, so these have their own.
 */
final class Listings {
  private static final int ENTRIES = 100_000;

  /** Huge folders must not push out each other. */
  private static final int FEWEST_LISTINGS = 32;

  private final Content content;
  private Map<Tree, Map<String, TreeEntry>> newer = new HashMap<>();
  private Map<Tree, Map<String, TreeEntry>> older = Map.of();
  private int entries;

  Listings(Content content) {
    this.content = content;
  }

  Map<String, TreeEntry> of(Tree folder) {
    Map<String, TreeEntry> listing = newer.get(folder);
    if (listing != null) {
      return listing;
    }
    listing = older.get(folder);
    listing = listing != null ? listing : read(folder);
    if (entries > ENTRIES / 2 && newer.size() > FEWEST_LISTINGS) {
      older = newer;
      newer = new HashMap<>();
      entries = 0;
    }
    newer.put(new Tree(folder.hash()), listing);
    entries += listing.size() + 1;
    return listing;
  }

  private Map<String, TreeEntry> read(Tree folder) {
    Map<String, TreeEntry> listing = new HashMap<>(content.list(folder));
    listing.replaceAll((name, entry) -> copy(entry));
    return listing;
  }

  /** An equal entry, that holds nothing in the store and is held by nothing here. */
  static TreeEntry copy(TreeEntry entry) {
    if (entry instanceof TreeEntry.File file) {
      return new TreeEntry.File(
          new Blob(file.blob().hash(), file.blob().size()), file.executable());
    }
    return entry instanceof Tree tree ? new Tree(tree.hash()) : entry;
  }
}
