package dev.thunkgraph.commands.files;

import dev.thunkgraph.graph.Content;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Builds a stored tree from entries at paths. Two folders at one path are merged, and a folder is
 * read from the store only if something must be merged into it.
 */
public final class TreeBuilder {
  /** Two different entries were given for one path. */
  public static final class ConflictException extends IllegalArgumentException {
    ConflictException(String path) {
      super("two different files would lie at '" + path + "': give one of them another path");
    }
  }

  /** A stored entry, or an opened folder. */
  private static final class Slot {
    @Nullable TreeEntry entry;
    @Nullable Map<String, Slot> children;
  }

  private final Content content;
  private final Slot root = new Slot();

  public TreeBuilder(Content content) {
    this.content = content;
  }

  /** All of {@code trees} laid over each other. */
  public static Tree merge(Content content, List<Tree> trees) {
    TreeBuilder layout = new TreeBuilder(content);
    for (Tree tree : trees) {
      layout.put("", tree);
    }
    return layout.toTree();
  }

  /**
   * Adds an entry at a normalized path.
   *
   * @throws ConflictException if something else is there, or in the place of a parent
   */
  public TreeBuilder put(String path, TreeEntry entry) {
    merge(slotAt(path), path, entry, false);
    return this;
  }

  /** Adds an entry, whose files take the place of any that are there. */
  public TreeBuilder replace(String path, TreeEntry entry) {
    merge(slotAt(path), path, entry, true);
    return this;
  }

  /** Takes out what is at a path other than the root's, if anything is. */
  public TreeBuilder remove(String path) {
    if (has(root, path)) {
      String parent = RelativePaths.parent(path);
      open(slotAt(parent), path, parent.length()).remove(RelativePaths.name(path));
    }
    return this;
  }

  private boolean has(Slot slot, String path) {
    if (slot.children == null) {
      return slot.entry instanceof Tree tree && content.find(tree, path).isPresent();
    }
    int slash = path.indexOf('/');
    Slot child = slot.children.get(slash < 0 ? path : path.substring(0, slash));
    return child != null && (slash < 0 || has(child, path.substring(slash + 1)));
  }

  /** Makes sure that there is a folder at {@code path}. */
  public TreeBuilder putFolder(String path) {
    open(slotAt(path), path, path.length());
    return this;
  }

  /** Whether nothing has been added. */
  public boolean isEmpty() {
    return root.entry == null && root.children == null;
  }

  public Tree toTree() {
    if (!(store(root) instanceof Tree tree)) {
      throw new IllegalArgumentException("a file needs a path other than '.'");
    }
    return tree;
  }

  private Slot slotAt(String path) {
    Slot slot = root;
    for (int start = 0; start < path.length(); ) {
      int slash = path.indexOf('/', start);
      int end = slash < 0 ? path.length() : slash;
      slot = child(open(slot, path, Math.max(0, start - 1)), path.substring(start, end));
      start = end + 1;
    }
    return slot;
  }

  private static Slot child(Map<String, Slot> children, String name) {
    Slot child = children.get(name);
    if (child == null) {
      child = new Slot();
      children.put(name, child);
    }
    return child;
  }

  private void merge(Slot slot, String path, TreeEntry entry, boolean replace) {
    boolean folders =
        entry instanceof Tree && (slot.children != null || slot.entry instanceof Tree);
    if ((slot.entry == null && slot.children == null) || (replace && !folders)) {
      slot.entry = entry;
      slot.children = null;
    } else if (!entry.equals(slot.entry)) {
      if (!folders) {
        throw new ConflictException(path);
      }
      Map<String, Slot> children = open(slot, path, path.length());
      for (Map.Entry<String, TreeEntry> named : content.list((Tree) entry).entrySet()) {
        String name = named.getKey();
        merge(child(children, name), RelativePaths.join(path, name), named.getValue(), replace);
      }
    }
  }

  /** The children of the slot that is at the first {@code length} characters of {@code path}. */
  private Map<String, Slot> open(Slot slot, String path, int length) {
    if (slot.children != null) {
      return slot.children;
    }
    Map<String, Slot> children = new HashMap<>();
    if (slot.entry instanceof Tree tree) {
      for (Map.Entry<String, TreeEntry> named : content.list(tree).entrySet()) {
        child(children, named.getKey()).entry = named.getValue();
      }
    } else if (slot.entry != null) {
      throw new ConflictException(path.substring(0, length));
    }
    slot.entry = null;
    slot.children = children;
    return children;
  }

  private TreeEntry store(Slot slot) {
    if (slot.entry != null) {
      return slot.entry;
    }
    Map<String, TreeEntry> entries = new HashMap<>();
    if (slot.children != null) {
      for (Map.Entry<String, Slot> child : slot.children.entrySet()) {
        entries.put(child.getKey(), store(child.getValue()));
      }
    }
    return content.putTree(entries);
  }
}
