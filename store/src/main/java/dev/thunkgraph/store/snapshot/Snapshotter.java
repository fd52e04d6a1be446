package dev.thunkgraph.store.snapshot;

import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import dev.thunkgraph.hashing.files.FileStat;
import dev.thunkgraph.hashing.files.Folders;
import dev.thunkgraph.hashing.files.StatCache;
import dev.thunkgraph.store.StoreException;
import dev.thunkgraph.store.content.ContentStore;
import dev.thunkgraph.store.content.FileNames;
import dev.thunkgraph.store.errors.StoreErrors;
import dev.thunkgraph.store.storage.SideTable;
import dev.thunkgraph.store.storage.Storage;
import dev.thunkgraph.store.threads.BackgroundTasks;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads files and folders into the store, one depth at a time, on all cores where it is wide. */
public final class Snapshotter {
  private static final int READ_ATTEMPTS = 3;

  private static final int FEWEST_FILES_TO_CACHE = 4;

  private final ContentStore contents;
  private final Optional<Path> storeFolder;
  private final @Nullable StatCache cache;
  private final @Nullable FolderCache folderCache;
  private final long start = FileStat.now();
  private @Nullable FileStat storeStat;
  private volatile boolean sawMapping;

  /** A path that was found. Once visited, it has an entry or children, or is the store's folder. */
  private static final class Node {
    final Path path;
    final String name;
    @Nullable FileStat stat;
    @Nullable TreeEntry entry;
    @Nullable List<Node> children;

    /** Of a folder's files, if the {@link FolderCache} may take it. */
    @Nullable Hash stamp;

    /** What that cache has for the folder. It holds the blobs until the new tree does. */
    @Nullable Tree earlier;

    Node(Path path, String name) {
      this.path = path;
      this.name = name;
    }
  }

  /** With no storage for the caches, every file is read. */
  public Snapshotter(ContentStore contents, Optional<Path> storeFolder, @Nullable Storage caches) {
    this.contents = contents;
    this.storeFolder = storeFolder;
    this.cache =
        caches == null
            ? null
            : new StatCache(new StatTable(new SideTable(caches, StatTable.FILES)));
    this.folderCache = caches == null ? null : new FolderCache(caches);
  }

  public Tree tree(Path path) {
    TreeEntry entry;
    try {
      entry = entry(path.toRealPath());
    } catch (IOException e) {
      throw StoreErrors.cannot("read " + path, e);
    }
    return entry instanceof Tree tree ? tree : contents.putTree(Map.of(name(path), entry));
  }

  public TreeEntry entry(Path path) {
    Node root = new Node(path, "");
    examine(root);
    visit(root);
    List<Node> folders = new ArrayList<>();
    for (List<Node> depth = List.of(root); !depth.isEmpty(); ) {
      List<Node> parents = new ArrayList<>();
      List<Node> below = new ArrayList<>();
      for (Node node : depth) {
        if (node.children != null) {
          parents.add(node);
          below.addAll(node.children);
        }
      }
      folders.addAll(parents);
      BackgroundTasks.forEach(below, Snapshotter::examine);
      BackgroundTasks.forEach(parents, this::applyFolderCache);
      below.removeIf(node -> node.entry != null);
      BackgroundTasks.forEach(below, this::visit);
      depth = below;
    }
    for (int at = folders.size() - 1; at >= 0; at--) {
      finish(folders.get(at));
    }
    if (root.entry == null) {
      throw new StoreException("cannot store " + path + ": it is the store's own folder");
    }
    if (root.entry instanceof TreeEntry.File file) {
      contents.hold(file.blob());
    }
    return root.entry;
  }

  private static void examine(Node node) {
    try {
      node.stat = FileStat.of(node.path);
    } catch (IOException e) {
      throw StoreErrors.cannot("read " + node.path, e);
    }
  }

  /** Gives the files of a folder their entries, if none of them has changed. */
  private void applyFolderCache(Node folder) {
    List<Node> children = Objects.requireNonNull(folder.children);
    if (folderCache == null || children.size() < FEWEST_FILES_TO_CACHE) {
      return;
    }
    Map<String, FileStat> files = new LinkedHashMap<>();
    for (Node child : children) {
      FileStat stat = Objects.requireNonNull(child.stat);
      if (stat.isFile()) {
        if (!stat.isSettled(start)) {
          return;
        }
        files.put(child.name, stat);
      }
    }
    folder.stamp = folderCache.stamp(files);
    folder.earlier = folderCache.get(folder.path, folder.stamp);
    Map<String, TreeEntry> entries =
        folder.earlier == null ? null : contents.holdListing(folder.earlier);
    if (entries == null) {
      return;
    }
    for (Node child : children) {
      if (files.containsKey(child.name)) {
        child.entry = entries.get(child.name);
      }
    }
  }

  private void visit(Node node) {
    Path path = node.path;
    try {
      FileStat stat = Objects.requireNonNull(node.stat);
      for (int attempt = 1; stat.isFile(); attempt++) {
        Blob blob = read(path, stat);
        if (blob != null) {
          node.entry = new TreeEntry.File(blob, stat.isExecutable());
          return;
        }
        if (attempt == READ_ATTEMPTS) {
          throw new StoreException("cannot store " + path + ": it keeps changing while it is read");
        }
        stat = FileStat.of(path);
      }
      if (stat.isLink()) {
        node.entry = new TreeEntry.Link(FileNames.readable(Files.readSymbolicLink(path), path));
      } else if (!stat.isFolder()) {
        throw new StoreException(
            "cannot store "
                + path
                + ": it is a pipe, socket or device, not a file, link or folder");
      } else if (!isStore(stat)) {
        node.children = list(path);
      }
    } catch (IOException e) {
      throw StoreErrors.cannot("read " + path, e);
    }
  }

  /** Null if the file changed meanwhile, as then the bytes may be a mixture that it never held. */
  private @Nullable Blob read(Path file, FileStat stat) throws IOException {
    if (cache == null) {
      Blob blob = contents.put(file);
      return stat.equals(FileStat.of(file)) ? blob : null;
    }
    Hash hash = cache.known(file, stat);
    Blob known = hash == null ? null : new Blob(hash, stat.size());
    if (known != null && contents.holdPart(known)) {
      return known;
    }
    StatCache.Read read = cache.beginRead(file, stat);
    if (!read.isTrusted() && stat.isSettled(start)) {
      sawMapping = true;
    }
    Blob blob = contents.put(file);
    // The stated size of a file in /proc or /sys is not that of its content.
    return read.finish(blob.size() == stat.size() ? blob.hash() : null) ? blob : null;
  }

  private synchronized boolean isStore(FileStat folder) throws IOException {
    if (storeStat == null && storeFolder.isPresent()) {
      storeStat = FileStat.of(storeFolder.get().resolve("."));
    }
    return storeStat != null && storeStat.isSameFile(folder);
  }

  private static List<Node> list(Path folder) throws IOException {
    List<Node> children = new ArrayList<>();
    for (Path path : Folders.listUnsorted(folder)) {
      children.add(new Node(path, name(path)));
    }
    return children;
  }

  private void finish(Node folder) {
    Map<String, TreeEntry> entries = new HashMap<>();
    for (Node child : Objects.requireNonNull(folder.children)) {
      if (child.entry != null) {
        entries.put(child.name, child.entry);
      }
    }
    Tree tree = contents.putTree(entries);
    // A file that changed since it was stamped has a later ctime, so that stamp never comes again.
    if (folderCache != null
        && folder.stamp != null
        && !sawMapping
        && !tree.equals(folder.earlier)) {
      folderCache.put(folder.path, folder.stamp, tree);
    }
    folder.entry = tree;
    folder.children = null;
  }

  private static String name(Path path) {
    return FileNames.readable(Objects.requireNonNull(path.getFileName()), path);
  }
}
