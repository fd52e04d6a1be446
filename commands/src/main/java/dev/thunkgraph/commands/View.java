package dev.thunkgraph.commands;

import dev.thunkgraph.commands.files.RelativePaths;
import dev.thunkgraph.graph.Content;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributeView;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * A command's inputs on disk: copies with fixed times and modes, which share nothing with the
 * store. In the sandbox, a large folder is left empty here and mounted.
 */
final class View {
  /** What {@link Content#checkout} gives to files. */
  private static final FileTime TIME = FileTime.from(Instant.ofEpochSecond(946_684_800));

  /** From this many entries on, a folder is mounted. */
  private static final int LARGE = 32;

  /** Bubblewrap reads the whole mount table for each mount. */
  private static final int MAX_MOUNTS = 64;

  /** The folders to mount, by their paths. */
  final Map<String, Tree> mounts = new LinkedHashMap<>();

  final List<Path> links = new ArrayList<>();

  private final Content content;

  /** The folders that must be there, each with the names of those that it holds. */
  private final Map<String, List<String>> needed = new HashMap<>(Map.of("", new ArrayList<>()));

  private final List<String> outputs;
  private final boolean mounting;

  private View(Content content, List<String> outputs, boolean mounting) {
    this.content = content;
    this.outputs = outputs;
    this.mounting = mounting;
  }

  /** Writes the inputs, the command's working folder and its outputs' parents at {@code root}. */
  static View write(
      Content content, Invocation invocation, Tree inputs, Path root, boolean mounting)
      throws IOException {
    View view = new View(content, invocation.outputs(), mounting);
    view.need(invocation.cwd());
    for (String output : invocation.outputs()) {
      view.need(RelativePaths.parent(output));
    }
    view.writeFolder(content.list(inputs), "", root);
    return view;
  }

  private void need(String folder) {
    if (!needed.containsKey(folder)) {
      String parent = RelativePaths.parent(folder);
      need(parent);
      Objects.requireNonNull(needed.get(parent)).add(RelativePaths.name(folder));
      needed.put(folder, new ArrayList<>());
    }
  }

  private void writeFolder(Map<String, TreeEntry> entries, String at, Path folder)
      throws IOException {
    SpareFolders.create(folder);
    for (Map.Entry<String, TreeEntry> named : entries.entrySet()) {
      write(
          named.getValue(), RelativePaths.join(at, named.getKey()), folder.resolve(named.getKey()));
    }
    for (String name : needed.getOrDefault(at, List.of())) {
      if (!entries.containsKey(name)) {
        writeFolder(Map.of(), RelativePaths.join(at, name), folder.resolve(name));
      }
    }
    Files.getFileAttributeView(folder, BasicFileAttributeView.class).setTimes(TIME, TIME, null);
  }

  private void write(TreeEntry entry, String at, Path path) throws IOException {
    if (entry instanceof Tree tree) {
      boolean mounted = isMounted(tree, at);
      if (mounted) {
        mounts.put(at, tree);
      }
      writeFolder(mounted ? Map.of() : content.list(tree), at, path);
    } else if (needed.containsKey(at)) {
      throw new IOException(
          "the input '" + at + "' is no folder, so it cannot hold an output or be the cwd");
    } else {
      content.checkout(entry, path);
      if (entry instanceof TreeEntry.Link) {
        links.add(path);
      }
    }
  }

  private boolean isMounted(Tree tree, String at) {
    return mounting
        && mounts.size() < MAX_MOUNTS
        && !needed.containsKey(at)
        && count(tree, LARGE) >= LARGE
        && outputs.stream().noneMatch(output -> RelativePaths.isWithin(at, output));
  }

  /** How many entries are in a tree, at least up to {@code enough}. */
  private int count(Tree tree, int enough) {
    Map<String, TreeEntry> entries = content.list(tree);
    int count = entries.size();
    for (TreeEntry entry : entries.values()) {
      if (count >= enough) {
        break;
      }
      if (entry instanceof Tree folder) {
        count += count(folder, enough - count);
      }
    }
    return count;
  }
}
