package dev.thunkgraph.commands.state;

import dev.thunkgraph.commands.files.RelativePaths;
import dev.thunkgraph.commands.files.TreeIndex;
import dev.thunkgraph.graph.Content;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import dev.thunkgraph.hashing.files.Signature;
import dev.thunkgraph.store.MissingContentException;
import dev.thunkgraph.store.snapshot.SnapshotOrigins;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds the files on disk that a command's inputs came from, if the command names no project. It
 * searches the snapshots that this process has taken, and matches a folder by its content and a
 * file by its content and name.
 */
final class InputOrigins {
  static final String QUESTION = "origin ";
  private static final String ALL = "all";

  private record Origin(Hash snapshot, Path path) {}

  /** The inputs that were found, by their paths in the view. */
  final Map<String, Path> places = new HashMap<>();

  /** The trees for which the search depends on whether they are snapshots. */
  private final Set<Hash> asked = new HashSet<>();

  /** Whether an input file is in no snapshot. Any other set of snapshots might hold it. */
  private boolean hasUnknownFile;

  private final Map<Hash, Path> snapshots = SnapshotOrigins.folders();

  /**
   * Entries of the snapshots, keyed by path and content, by name and content, and for a folder by
   * content alone.
   */
  private final Map<Object, Origin> known = new HashMap<>();

  /** {@code entries} is the flattened {@code inputs}. */
  InputOrigins(Tree inputs, Map<String, TreeEntry> entries, Content content) {
    snapshots.forEach((tree, folder) -> index(new Tree(tree), folder, content));
    place("", inputs);
    entries.forEach(this::place);
  }

  private void index(Tree snapshot, Path folder, Content content) {
    Map<String, TreeEntry> entries;
    try {
      entries = TreeIndex.flatten(content, snapshot);
    } catch (MissingContentException ofAnotherStore) {
      return;
    }
    entries.forEach(
        (path, entry) -> {
          Origin origin = new Origin(snapshot.hash(), folder.resolve(path));
          known.put(List.of("/".concat(path), entry), origin);
          known.put(
              entry instanceof Tree ? entry : List.of(RelativePaths.name(path), entry), origin);
        });
    known.put(snapshot, new Origin(snapshot.hash(), folder));
  }

  private void place(String path, TreeEntry entry) {
    Path parent = path.isEmpty() ? null : places.get(RelativePaths.parent(path));
    if (parent != null) {
      places.put(path, parent.resolve(RelativePaths.name(path)));
      return;
    }
    Origin origin = find(path, entry);
    if (origin != null) {
      places.put(path, origin.path);
      asked.add(origin.snapshot);
    } else if (entry instanceof Tree tree) {
      asked.add(tree.hash());
    } else {
      hasUnknownFile = true;
    }
  }

  private @Nullable Origin find(String path, TreeEntry entry) {
    Origin origin = known.get(List.of("/".concat(path), entry));
    return origin != null
        ? origin
        : known.get(entry instanceof Tree ? entry : List.of(RelativePaths.name(path), entry));
  }

  /** The questions on which the search rests, with their answers. */
  Map<String, String> answers() {
    Map<String, String> answers = new HashMap<>();
    asked.forEach(tree -> answers.put(QUESTION + tree, Objects.toString(snapshots.get(tree), "")));
    if (hasUnknownFile) {
      answers.put(QUESTION + ALL, summary(snapshots));
    }
    return answers;
  }

  static String answerNow(String tree) {
    Map<Hash, Path> snapshots = SnapshotOrigins.folders();
    return tree.equals(ALL)
        ? summary(snapshots)
        : Objects.toString(snapshots.get(Hash.parse(tree)), "");
  }

  private static String summary(Map<Hash, Path> snapshots) {
    Signature summary = new Signature();
    snapshots.entrySet().stream().map(Object::toString).sorted().forEach(summary::add);
    return Long.toHexString(summary.value());
  }
}
