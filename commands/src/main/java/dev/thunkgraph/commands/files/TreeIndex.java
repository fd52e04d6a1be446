package dev.thunkgraph.commands.files;

import dev.thunkgraph.graph.Content;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Looks up many paths in one stored tree, and reads each of its folders only once. It is not
 * thread-safe.
 */
public final class TreeIndex {
  /** As many links as Linux follows in one path. */
  private static final int MAX_LINKS = 40;

  private final Content content;
  private final Tree root;
  private final Map<String, Map<String, TreeEntry>> listings = new HashMap<>();

  public TreeIndex(Content content, Tree root) {
    this.content = content;
    this.root = root;
  }

  /** Everything in a tree by its path, each folder before what it holds. */
  public static Map<String, TreeEntry> flatten(Content content, Tree tree) {
    Map<String, TreeEntry> entries = new LinkedHashMap<>();
    flatten(content, "", tree, entries);
    return entries;
  }

  private static void flatten(Content content, String at, Tree tree, Map<String, TreeEntry> into) {
    for (Map.Entry<String, TreeEntry> named : content.list(tree).entrySet()) {
      String path = RelativePaths.join(at, named.getKey());
      into.put(path, named.getValue());
      if (named.getValue() instanceof Tree folder) {
        flatten(content, path, folder, into);
      }
    }
  }

  /** Every regular file beneath one of its folders, by its path from there. */
  public Map<String, Blob> files(Tree folder) {
    return content.files(folder);
  }

  /** What is at a normalized path. Links are not followed. */
  public @Nullable TreeEntry find(String path) {
    return path.isEmpty() ? root : list(RelativePaths.parent(path)).get(RelativePaths.name(path));
  }

  /** The entries of the folder at a normalized path; none if there is no folder. */
  public Map<String, TreeEntry> list(String path) {
    Map<String, TreeEntry> listing = listings.get(path);
    if (listing == null) {
      listing =
          find(path) instanceof Tree tree ? new LinkedHashMap<>(content.list(tree)) : Map.of();
      listings.put(path, listing);
    }
    return listing;
  }

  /**
   * Follows {@code path} as the kernel would, and puts each link and folder on the way into {@code
   * passed}.
   *
   * @return where it ends; empty if it dangles or leaves the tree
   */
  public Optional<String> follow(String path, TreeBuilder passed) {
    Deque<String> names = new ArrayDeque<>(List.of(path.split("/", -1)));
    String at = "";
    for (int links = 0; !names.isEmpty(); ) {
      String next = RelativePaths.resolve(at, names.pop()).orElse(null);
      TreeEntry entry = next == null ? null : find(next);
      if (next == null || entry == null) {
        return Optional.empty();
      }
      if (entry instanceof TreeEntry.Link link) {
        passed.put(next, link);
        if (link.target().startsWith("/") || ++links > MAX_LINKS) {
          return Optional.empty();
        }
        String[] target = link.target().split("/", -1);
        for (int i = target.length - 1; i >= 0; i--) {
          names.push(target[i]);
        }
      } else {
        if (entry instanceof Tree) {
          passed.putFolder(next);
        }
        at = next;
      }
    }
    return Optional.of(at);
  }
}
