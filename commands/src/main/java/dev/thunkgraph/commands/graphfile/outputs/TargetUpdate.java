package dev.thunkgraph.commands.graphfile.outputs;

import dev.thunkgraph.commands.files.RelativePaths;
import dev.thunkgraph.commands.files.TreeIndex;
import dev.thunkgraph.commands.graphfile.outputs.OutputManifest.PathEntry;
import dev.thunkgraph.commands.graphfile.outputs.OutputManifest.TargetEntry;
import dev.thunkgraph.graph.Content;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import dev.thunkgraph.hashing.files.FileStat;
import dev.thunkgraph.hashing.files.Folders;
import dev.thunkgraph.hashing.files.Signature;
import dev.thunkgraph.hashing.files.StatCache;
import java.io.IOException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Updates one target's folder in the out folder to match the target's outputs. It never follows a
 * link in that folder.
 */
final class TargetUpdate {
  private static final Hash NO_TREE = new Hash(0, 0, 0, 0);

  /** The signature of a path that was about to be written. */
  private static final long UNFINISHED = 0;

  final String target;

  /** The outputs that are to be replaced, and that someone has changed since they were written. */
  final List<Path> edited = new ArrayList<>();

  private final Path folder;
  private final Tree tree;
  private final OutputManifest manifest;
  private final Content content;
  private final Map<String, TreeEntry> wanted;
  private final Map<String, PathEntry> before = new HashMap<>();

  /** What is on disk at the paths looked at so far; null for nothing. */
  private final Map<String, @Nullable FileStat> found = new HashMap<>();

  private final Set<String> right = new HashSet<>();

  /** The rows of the items that are not being written; null if the whole target is. */
  private @Nullable Map<String, PathEntry> untouched;

  TargetUpdate(String target, Path folder, Tree tree, OutputManifest ledger, Content content) {
    this.target = target;
    this.folder = folder;
    this.tree = tree;
    this.manifest = ledger;
    this.content = content;
    this.wanted = TreeIndex.flatten(content, tree);
    TargetEntry page = ledger.targets.get(target);
    if (page != null) {
      for (PathEntry row : page.rows()) {
        if (RelativePaths.resolve("", row.path()).equals(Optional.of(row.path()))) {
          before.put(row.path(), row);
        }
      }
    }
  }

  /** Leaves the old outputs as they are, but for those at these paths and those in the way. */
  void limitTo(List<String> paths) {
    Set<String> replaced = new HashSet<>(paths);
    wanted.forEach(
        (path, entry) -> {
          if (!(entry instanceof Tree)) {
            replaced.add(path);
          }
        });
    untouched = new HashMap<>();
    for (PathEntry row : before.values()) {
      String at = row.path();
      while (!at.isEmpty() && !replaced.contains(at)) {
        at = RelativePaths.parent(at);
      }
      if (!replaced.contains(at) && !wanted.containsKey(row.path())) {
        untouched.put(row.path(), row);
      }
    }
  }

  /**
   * Finds what is right already, and refuses if a file of the user's is in the way.
   *
   * @param claimed what the other deliveries want, since one target's folder may lie in another's
   */
  void check(Map<Path, Long> claimed) throws IOException {
    Path place = folder;
    for (String at = target; !at.isEmpty(); at = RelativePaths.parent(at)) {
      claim(place, OutputManifest.FOLDER, claimed);
      if (Files.isSymbolicLink(place) && manifest.lists(at)) {
        throw clash(place);
      }
      place = Objects.requireNonNull(place.getParent());
    }
    for (Map.Entry<String, TreeEntry> output : wanted.entrySet()) {
      String path = output.getKey();
      if (RelativePaths.name(path).equals(OutputManifest.PARTIAL)) {
        throw new FileAlreadyExistsException(
            folder.resolve(path).toString(), null, "thunk uses this name itself");
      }
      long mark = mark(output.getValue());
      claim(folder.resolve(path), mark, claimed);
      FileStat stat = find(path);
      if (stat != null && holds(path, stat, mark)) {
        right.add(path);
      } else if (stat != null) {
        checkOwned(path);
      }
    }
  }

  private static void claim(Path path, long mark, Map<Path, Long> claimed) throws IOException {
    Long other = claimed.put(path, mark);
    if (other != null && other != mark) {
      throw clash(path);
    }
  }

  private static IOException clash(Path path) {
    return new FileAlreadyExistsException(
        path.toString(), null, "two targets write this: rename one");
  }

  /** The manifest entry to save before writing, which owns both the old files and the new ones. */
  TargetEntry intent() {
    Map<String, PathEntry> rows = new HashMap<>(before);
    for (String path : wanted.keySet()) {
      if (!right.contains(path)) {
        rows.put(path, new PathEntry(path, 0, UNFINISHED, true));
      }
    }
    return new TargetEntry(NO_TREE, List.copyOf(rows.values()));
  }

  TargetEntry apply() throws IOException {
    Files.createDirectories(folder);
    for (PathEntry row : new TreeMap<>(before).descendingMap().values()) {
      TreeEntry next = wanted.get(row.path());
      boolean stays =
          right.contains(row.path()) || (untouched != null && untouched.containsKey(row.path()));
      FileStat stat = row.owned() && !stays ? find(row.path()) : null;
      if (stat != null
          && (next == null ? isAsWritten(row, stat) : next instanceof Tree || stat.isFolder())) {
        remove(row);
      }
    }
    List<PathEntry> rows = new ArrayList<>();
    FileTime now = FileTime.fromMillis(System.currentTimeMillis());
    for (Map.Entry<String, TreeEntry> output : wanted.entrySet()) {
      String path = output.getKey();
      boolean kept = right.contains(path);
      FileStat stat = kept ? find(path) : put(output.getValue(), folder.resolve(path), now);
      long signature = stat == null ? 0 : stat.signature();
      rows.add(new PathEntry(path, mark(output.getValue()), signature, !kept || isOwned(path)));
    }
    if (untouched == null) {
      return new TargetEntry(tree.hash(), rows);
    }
    rows.addAll(untouched.values());
    rows.sort(Comparator.comparing(PathEntry::path));
    return new TargetEntry(NO_TREE, rows);
  }

  private void remove(PathEntry row) throws IOException {
    try {
      Files.deleteIfExists(folder.resolve(row.path()));
    } catch (DirectoryNotEmptyException holdsTheUsersFiles) {
      // It stays, and is theirs from now on.
    }
  }

  private @Nullable FileStat put(TreeEntry entry, Path path, FileTime now) throws IOException {
    if (entry instanceof Tree) {
      Files.createDirectories(path);
      return FileStat.find(path);
    }
    Path partial = path.resolveSibling(OutputManifest.PARTIAL);
    try {
      Files.deleteIfExists(partial);
      content.checkout(entry, partial);
      if (entry instanceof TreeEntry.File) {
        // Make and rsync must see that it is new.
        Files.setLastModifiedTime(partial, now);
      }
      Files.move(partial, path, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      Files.deleteIfExists(partial);
      throw e;
    }
    return FileStat.find(path);
  }

  /** What is at a path, if all above it are real folders. */
  private @Nullable FileStat find(String path) throws IOException {
    if (!found.containsKey(path)) {
      String above = RelativePaths.parent(path);
      FileStat parent = above.isEmpty() ? null : find(above);
      boolean reachable = above.isEmpty() || (parent != null && parent.isFolder());
      found.put(path, reachable ? FileStat.find(folder.resolve(path)) : null);
    }
    return found.get(path);
  }

  private boolean isOwned(String path) {
    PathEntry row = before.get(path);
    return row != null && row.owned();
  }

  private void checkOwned(String path) throws IOException {
    PathEntry row = before.get(path);
    FileStat stat = find(path);
    if (stat == null) {
      return;
    }
    if (row == null || !row.owned() || !(wanted.containsKey(path) || isAsWritten(row, stat))) {
      throw new FileAlreadyExistsException(
          folder.resolve(path).toString(),
          null,
          "an output goes here, but thunk did not write what is there: move it, or use another --out");
    }
    if (!stat.isFolder() && !isAsWritten(row, stat)) {
      edited.add(folder.resolve(path));
    }
    if (stat.isFolder()) {
      for (Path child : Folders.list(folder.resolve(path))) {
        checkOwned(RelativePaths.join(path, child.getFileName().toString()));
      }
    }
  }

  /** A former output that has been edited or replaced since is the user's. */
  private boolean isAsWritten(PathEntry row, FileStat stat) throws IOException {
    return row.signature() == UNFINISHED || holds(row.path(), stat, row.content());
  }

  /** Whether what is at a path has this {@link #mark}. */
  private boolean holds(String path, FileStat stat, long mark) throws IOException {
    PathEntry row = before.get(path);
    if (row != null && manifest.vouchesFor(row, stat)) {
      return row.content() == mark;
    }
    Path file = folder.resolve(path);
    if (stat.isLink()) {
      return mark == mark(new TreeEntry.Link(Files.readSymbolicLink(file).toString()));
    }
    if (!stat.isFile() || !Files.isReadable(file)) {
      return stat.isFolder() && mark == OutputManifest.FOLDER;
    }
    Blob bytes = new Blob(StatCache.readAndHash(file, content.digest()), stat.size());
    return mark == mark(new TreeEntry.File(bytes, stat.isExecutable()));
  }

  /** A number for an entry's kind and content. */
  private static long mark(TreeEntry entry) {
    if (entry instanceof TreeEntry.File file) {
      return file.blob().hash().word0() + (file.executable() ? 1 : 0);
    }
    return entry instanceof TreeEntry.Link link
        ? new Signature().add(link.target()).value()
        : OutputManifest.FOLDER;
  }
}
