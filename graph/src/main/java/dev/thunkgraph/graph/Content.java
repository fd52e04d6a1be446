package dev.thunkgraph.graph;

import dev.thunkgraph.graph.sources.CurrentContent;
import dev.thunkgraph.graph.sources.TreePaths;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import dev.thunkgraph.store.keptfolders.KeptFolder;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Reads and creates blobs and trees. It is safe for many threads.
 *
 * <p>A read of content that is absent or damaged throws {@link
 * dev.thunkgraph.store.MissingContentException}. An operator lets that pass, and the engine then
 * makes the content again.
 */
public interface Content {
  /**
   * The content of the engine that is running this operator. Pass it on to any other thread that
   * the operator uses.
   *
   * @throws IllegalStateException outside an operator, where {@code Engine.content()} gives it
   */
  static Content current() {
    return CurrentContent.get(Content.class);
  }

  Digest digest();

  Blob put(byte[] bytes);

  /** Stores a stream to its end, in bounded memory. */
  Blob put(InputStream bytes);

  /** Stores a file that the operator has made. */
  Blob put(Path file);

  /** Stores a file, link or folder that the operator has made. */
  TreeEntry capture(Path path);

  /** Stores one level of a tree. */
  Tree putTree(Map<String, ? extends TreeEntry> entries);

  InputStream open(Blob blob);

  byte[] read(Blob blob);

  /** One level of a tree, sorted by the UTF-8 bytes of the names. */
  SortedMap<String, TreeEntry> list(Tree tree);

  void copy(Blob blob, Path file);

  /** Writes a tree, file or link out at a path where nothing is yet. */
  void checkout(TreeEntry entry, Path path);

  /**
   * Lends a tree that is written out, to be read and then released. It costs far less than {@link
   * #checkout} if the tree, or one like it, has been borrowed from this store before.
   */
  KeptFolder borrow(Tree tree);

  /** A folder for temporary files. All operators share it, and it goes when the engine closes. */
  Path scratch();

  default Blob putText(String text) {
    return put(text.getBytes(StandardCharsets.UTF_8));
  }

  /** A blob as UTF-8. */
  default String readText(Blob blob) {
    return new String(read(blob), StandardCharsets.UTF_8);
  }

  /**
   * What is at a path such as {@code src/Main.java}. Links are not followed.
   *
   * @throws IllegalArgumentException if the path leaves the tree
   */
  default Optional<TreeEntry> find(Tree tree, String path) {
    TreeEntry entry = tree;
    for (String name : TreePaths.split(path)) {
      entry = entry instanceof Tree folder ? list(folder).get(name) : null;
    }
    return Optional.ofNullable(entry);
  }

  /** Begins a new tree that differs from {@code tree} in a few paths. No file is touched. */
  default TreeEditor edit(Tree tree) {
    return new TreeEditor(this, tree);
  }

  /** Every regular file at any depth, by its path. */
  default SortedMap<String, Blob> files(Tree tree) {
    SortedMap<String, Blob> files = new TreeMap<>();
    Deque<Map.Entry<String, Tree>> folders = new ArrayDeque<>();
    folders.add(Map.entry("", tree));
    while (!folders.isEmpty()) {
      Map.Entry<String, Tree> folder = folders.pop();
      for (Map.Entry<String, TreeEntry> entry : list(folder.getValue()).entrySet()) {
        String path = folder.getKey() + entry.getKey();
        if (entry.getValue() instanceof TreeEntry.File file) {
          files.put(path, file.blob());
        } else if (entry.getValue() instanceof Tree inner) {
          folders.push(Map.entry(path + "/", inner));
        }
      }
    }
    return files;
  }
}
