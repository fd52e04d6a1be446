package dev.thunkgraph.graph;

import dev.thunkgraph.graph.sources.TreePaths;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Makes a new tree from an old one and a few changes, as an editor's unsaved buffers are. The cost
 * follows the folders on the changed paths. It is for one thread.
 *
 * <pre>{@code
 * Tree edited = engine.content().edit(sources).putText("src/Main.java", buffer).build();
 * }</pre>
 *
 * <p>Changes apply in order. Each method throws {@link IllegalArgumentException} for a path that is
 * empty, leaves the tree, or leads through a file or a link.
 */
public final class TreeEditor {
  /** A folder that has been opened for changes. Those in {@code opened} replace its entries. */
  private record Folder(Map<String, TreeEntry> entries, Map<String, Folder> opened) {}

  private final Content content;
  private final Folder root;

  TreeEditor(Content content, Tree tree) {
    this.content = content;
    this.root = open(tree);
  }

  private Folder open(@Nullable Tree tree) {
    return new Folder(
        tree == null ? new HashMap<>() : new HashMap<>(content.list(tree)), new HashMap<>());
  }

  /** Writes a file as UTF-8. See {@link #put(String, Blob)}. */
  public TreeEditor putText(String path, String text) {
    return put(path, content.putText(text));
  }

  /**
   * Writes a file, and makes the folders above it. A file that was executable stays so.
   *
   * @throws IllegalArgumentException if a folder is at the path
   */
  public TreeEditor put(String path, Blob blob) {
    List<String> names = namesOf(path);
    Folder parent = Objects.requireNonNull(parentOf(names, path, true));
    String name = names.get(names.size() - 1);
    if (parent.opened.containsKey(name) || parent.entries.get(name) instanceof Tree) {
      throw new IllegalArgumentException("'" + path + "' is a folder: remove it first");
    }
    boolean isExecutable =
        parent.entries.get(name) instanceof TreeEntry.File old && old.executable();
    return putEntry(path, new TreeEntry.File(blob, isExecutable));
  }

  /** Puts a file, a link or a whole tree in the place of whatever is at the path. */
  public TreeEditor putEntry(String path, TreeEntry entry) {
    List<String> names = namesOf(path);
    Folder parent = Objects.requireNonNull(parentOf(names, path, true));
    parent.opened.remove(names.get(names.size() - 1));
    parent.entries.put(names.get(names.size() - 1), Objects.requireNonNull(entry, "the entry"));
    return this;
  }

  /** Removes whatever is at the path, if anything is. The folder above it stays. */
  public TreeEditor remove(String path) {
    List<String> names = namesOf(path);
    Folder parent = parentOf(names, path, false);
    if (parent != null) {
      parent.opened.remove(names.get(names.size() - 1));
      parent.entries.remove(names.get(names.size() - 1));
    }
    return this;
  }

  /** Stores the tree with the changes so far. More may follow. */
  public Tree build() {
    return store(root);
  }

  private Tree store(Folder folder) {
    folder.opened.forEach((name, inner) -> folder.entries.put(name, store(inner)));
    folder.opened.clear();
    return content.putTree(folder.entries);
  }

  private static List<String> namesOf(String path) {
    List<String> names = TreePaths.split(path);
    if (names.isEmpty()) {
      throw new IllegalArgumentException("'" + path + "' is the tree itself, and no path in it");
    }
    return names;
  }

  /** Null if a folder on the way is absent, unless it {@code creates} those. */
  private @Nullable Folder parentOf(List<String> names, String path, boolean creates) {
    Folder folder = root;
    for (String name : names.subList(0, names.size() - 1)) {
      Folder inner = folder.opened.get(name);
      if (inner == null) {
        TreeEntry entry = folder.entries.get(name);
        if (entry == null && !creates) {
          return null;
        }
        if (entry != null && !(entry instanceof Tree)) {
          throw new IllegalArgumentException(
              "'" + path + "' leads through '" + name + "', which is no folder");
        }
        inner = open((Tree) entry);
        folder.opened.put(name, inner);
      }
      folder = inner;
    }
    return folder;
  }
}
