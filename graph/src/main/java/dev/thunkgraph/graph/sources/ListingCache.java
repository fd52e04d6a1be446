package dev.thunkgraph.graph.sources;

import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SortedMap;
import java.util.function.Function;

/**
 * One thread's cache of the folder listings that it has read lately, in two generations. It copies
 * their entries, since the store cannot collect content while an object that it gave out can be
 * reached.
 */
final class ListingCache {
  private static final int ENTRY_BYTES = 200;

  /** A sixty-fourth of a small heap, since each thread has its own. */
  private static final long ENTRIES =
      Math.min(100_000, Runtime.getRuntime().maxMemory() / 64 / ENTRY_BYTES);

  /** Huge folders must not push out each other. */
  private static final int FEWEST_LISTINGS = 32;

  private final Function<Tree, SortedMap<String, TreeEntry>> lister;
  private Map<Tree, Map<String, TreeEntry>> newer = new HashMap<>();
  private Map<Tree, Map<String, TreeEntry>> older = Map.of();
  private int entries;

  ListingCache(Function<Tree, SortedMap<String, TreeEntry>> lister) {
    this.lister = lister;
  }

  /** The entries, in the order of the listing. */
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
    Map<String, TreeEntry> listing = new LinkedHashMap<>(lister.apply(folder));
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
