package dev.thunkgraph.commands.graphfile.sources;

import dev.thunkgraph.commands.files.Glob;
import dev.thunkgraph.commands.files.RelativePaths;
import dev.thunkgraph.commands.graphfile.GraphFileException;
import dev.thunkgraph.commands.graphfile.outputs.OutputManifest;
import dev.thunkgraph.hashing.files.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.PatternSyntaxException;

/**
 * Lists the folder of a graph file for globs. It hides the store, the out folders and Python's
 * bytecode caches.
 */
final class SourceFolder implements Glob.Files {
  final Path root;

  private final Set<String> hidden =
      new HashSet<>(Set.of(".thunk", "thunk-out", OutputManifest.FAILED));
  private final Map<String, List<String>> listings = new HashMap<>();

  /** Names that are not UTF-8, which are a mistake only once something matches them. */
  private final Set<String> unreadable = new HashSet<>();

  /** The paths are absolute, and lead through no link. */
  SourceFolder(Path root, List<Path> notSources) {
    this.root = root;
    for (Path path : notSources) {
      if (path.startsWith(root) && !path.equals(root)) {
        hidden.add(root.relativize(path).toString());
      }
    }
  }

  /** The paths that a path or glob may name. Whether a plain path exists is left to the caller. */
  Collection<String> match(String pattern) throws IOException {
    if (!Glob.isPattern(pattern)) {
      return List.of(pattern);
    }
    try {
      Collection<String> paths = Glob.match(pattern, this);
      for (String path : paths) {
        checkReadable(path);
      }
      return paths;
    } catch (PatternSyntaxException reportedByThePlan) {
      return List.of();
    }
  }

  /** The paths of what a folder holds. */
  List<String> children(String folder) throws IOException {
    List<String> paths = new ArrayList<>();
    for (String name : names(folder)) {
      paths.add(RelativePaths.join(folder, name));
      checkReadable(RelativePaths.join(folder, name));
    }
    return paths;
  }

  private void checkReadable(String path) {
    if (unreadable.contains(path)) {
      throw new GraphFileException(root + "/" + path + ": the name is not UTF-8: rename it", false);
    }
  }

  @Override
  public boolean exists(String path) {
    return Files.exists(root.resolve(path), LinkOption.NOFOLLOW_LINKS);
  }

  @Override
  public boolean isFolder(String path, boolean followingLinks) {
    checkReadable(path);
    Path file = root.resolve(path);
    return Files.isDirectory(file) && (followingLinks || !Files.isSymbolicLink(file));
  }

  @Override
  public List<String> names(String folder) throws IOException {
    List<String> names = listings.get(folder);
    if (names == null) {
      names = Files.isDirectory(root.resolve(folder)) ? read(folder) : List.of();
      listings.put(folder, names);
    }
    return names;
  }

  private List<String> read(String folder) throws IOException {
    List<String> names = new ArrayList<>();
    for (Path child : Folders.list(root.resolve(folder))) {
      Path file = child.getFileName();
      String name = file.toString();
      String path = RelativePaths.join(folder, name);
      if (name.indexOf('\uFFFD') >= 0 && !Path.of(name).equals(file)) {
        unreadable.add(path);
      }
      if (!hidden.contains(path) && !name.equals("__pycache__")) {
        names.add(name);
      }
    }
    return names;
  }
}
