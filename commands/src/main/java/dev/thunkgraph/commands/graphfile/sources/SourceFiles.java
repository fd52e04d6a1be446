package dev.thunkgraph.commands.graphfile.sources;

import dev.thunkgraph.commands.files.Exclusions;
import dev.thunkgraph.commands.files.RelativePaths;
import dev.thunkgraph.commands.graphfile.model.ThunkDefinition;
import dev.thunkgraph.commands.state.FolderStats;
import dev.thunkgraph.commands.system.Programs;
import dev.thunkgraph.hashing.files.FileStat;
import dev.thunkgraph.hashing.files.Signature;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.PatternSyntaxException;
import org.jspecify.annotations.Nullable;

/**
 * The files on disk that match a graph's {@link SourcePatterns}, with their stat data. A named link
 * to something in the graph's folder brings its target along, and one that leads outside is
 * replaced by its target. A link within a named folder stays a link.
 */
final class SourceFiles {
  /** {@code elsewhere} is where the file lies, if that is not at its path. */
  record Found(String path, @Nullable Path elsewhere, FileStat stat) {}

  /** The tools that are used where they lie, by how they are written. */
  final Map<String, Path> installed = new LinkedHashMap<>();

  private final SourceFolder folder;
  private final FolderStats stats;
  private final Map<String, Found> found = new LinkedHashMap<>();
  private final Map<List<String>, Exclusions> exclusions = new HashMap<>();

  /** The paths that have been added only with some exclusions, and each of those. */
  private final Map<String, Set<Exclusions>> filtered = new HashMap<>();

  private final long startedAt = FileStat.now();
  private final Signature signature = new Signature();
  private boolean settled = true;
  private boolean hasLinks;

  SourceFiles(SourceFolder folder, SourcePatterns wants) throws IOException {
    this.folder = folder;
    this.stats = new FolderStats(folder.root);
    try (stats) {
      addMatches(wants.sources());
      for (String tool : wants.tools()) {
        addTool(tool);
      }
      if (hasLinks) {
        openLinkedParents();
      }
    }
  }

  private void addMatches(List<SourcePatterns.Source> sources) throws IOException {
    List<String> paths = new ArrayList<>(sources.size());
    List<Exclusions> excludedFrom = new ArrayList<>(sources.size());
    for (SourcePatterns.Source source : sources) {
      Exclusions excluded =
          source.except().isEmpty()
              ? Exclusions.NONE
              : exclusions.computeIfAbsent(source.except(), this::exclusionsOf);
      for (String path : folder.match(source.pattern())) {
        if (!excluded.covers(path)) {
          paths.add(path);
          excludedFrom.add(excluded);
        }
      }
    }
    @Nullable FileStat[] all = stats.find(paths);
    for (int at = 0; at < all.length; at++) {
      addNamed(paths.get(at), all[at], excludedFrom.get(at));
    }
  }

  Path fileOf(Found source) {
    return source.elsewhere != null ? source.elsewhere : folder.root.resolve(source.path);
  }

  /** Changes when any of the files does, or when one comes or goes. */
  long signature() {
    return signature.value();
  }

  /** Whether every file is old enough that a further write is sure to change the signature. */
  boolean isSettled() {
    return settled;
  }

  /** As {@link #isSettled()}, for one of them. */
  boolean isSettled(FileStat stat) {
    return stat.isSettled(startedAt);
  }

  Path root() {
    return folder.root;
  }

  Collection<Found> all() {
    return found.values();
  }

  /** A mistake excludes nothing here, and the planner reports it. */
  private Exclusions exclusionsOf(List<String> inputs) {
    List<String> globs = new ArrayList<>();
    for (String input : inputs) {
      if (input.indexOf('\0') < 0
          && !RelativePaths.resolve("", input).map(folder::exists).orElse(false)) {
        RelativePaths.resolve("", input.substring(1)).ifPresent(globs::add);
      }
    }
    try {
      return globs.isEmpty() ? Exclusions.NONE : new Exclusions(globs);
    } catch (PatternSyntaxException e) {
      return Exclusions.NONE;
    }
  }

  /** A link through which another source is named is taken as the folder that it leads to. */
  private void openLinkedParents() throws IOException {
    for (String path : List.copyOf(found.keySet())) {
      for (String at = path; !at.isEmpty(); ) {
        at = RelativePaths.parent(at);
        Found parent = found.get(at);
        if (parent != null && parent.stat.isLink()) {
          for (Exclusions excluded :
              List.copyOf(filtered.getOrDefault(at, Set.of(Exclusions.NONE)))) {
            addTargetOf(at, fileOf(parent), parent.stat, excluded);
          }
        }
      }
    }
  }

  private void addTargetOf(String path, Path link, FileStat stat, Exclusions excluded)
      throws IOException {
    Path real = link.toRealPath();
    add(path, real, Objects.requireNonNullElse(FileStat.find(real), stat), excluded);
  }

  private void addTool(String written) throws IOException {
    if (written.isEmpty() || written.indexOf('\0') >= 0) {
      return;
    }
    Path tool =
        written.startsWith("~/")
            ? Path.of(System.getenv().getOrDefault("HOME", "/"), written.substring(2))
            : folder.root.resolve(written).normalize();
    String place = ThunkDefinition.placeInView(written);
    if (place != null && !Programs.isEnvironment(tool) && !Files.isSymbolicLink(tool)) {
      addNamed(place, Exclusions.NONE);
    } else if (Files.exists(tool)) {
      installed.put(written, tool);
    }
  }

  private void addNamed(String path, Exclusions excluded) throws IOException {
    addNamed(
        path, excluded.covers(path) ? null : FileStat.find(folder.root.resolve(path)), excluded);
  }

  private void addNamed(String path, @Nullable FileStat stat, Exclusions excluded)
      throws IOException {
    if (stat == null) {
      return;
    }
    if (stat.isLink() && Files.exists(folder.root.resolve(path))) {
      Path file = folder.root.resolve(path);
      Path text = Files.readSymbolicLink(file);
      String target =
          RelativePaths.resolve(RelativePaths.parent(path), text.toString()).orElse(null);
      if (target != null && isPlainWay(file, target)) {
        add(path, null, stat, excluded);
        addNamed(target, excluded);
      } else {
        addTargetOf(path, file, stat, excluded);
      }
    } else {
      add(path, null, stat, excluded);
    }
  }

  /** Whether a link's text, read without the file system, leads where the link does. */
  private boolean isPlainWay(Path link, String target) throws IOException {
    Path file = folder.root.resolve(target);
    return Files.exists(file) && Files.isSameFile(link, file);
  }

  private void add(String path, @Nullable Path elsewhere, FileStat stat, Exclusions excluded)
      throws IOException {
    // A link that is named, and is within a named folder too, is taken as named.
    Found earlier = found.get(path);
    boolean isNew = earlier == null || (earlier.stat.isLink() && !stat.isLink());
    if (isNew) {
      found.put(path, new Found(path, elsewhere, stat));
      signature.add(path).add(stat.signature());
      hasLinks |= stat.isLink();
      settled &= stat.isFolder() || stat.isSettled(startedAt);
    }
    if (!stat.isFile() && mayBringMore(path, isNew, excluded) && stat.isFolder()) {
      List<String> children = folder.children(path);
      children.removeIf(excluded::covers);
      @Nullable FileStat[] all = stats.find(children);
      for (int at = 0; at < all.length; at++) {
        FileStat inner = all[at];
        if (inner != null) {
          add(children.get(at), null, inner, excluded);
        }
      }
    }
  }

  /** Notes that a folder or a link is added with these exclusions. False if that is nothing new. */
  private boolean mayBringMore(String path, boolean isNew, Exclusions excluded) {
    if (excluded.isEmpty()) {
      return filtered.remove(path) != null || isNew;
    }
    if (isNew) {
      filtered.put(path, new LinkedHashSet<>());
    }
    Set<Exclusions> earlier = filtered.get(path);
    return earlier != null && earlier.add(excluded);
  }
}
