package dev.thunkgraph.commands;

import dev.thunkgraph.commands.files.TreeIndex;
import dev.thunkgraph.graph.Content;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;

/**
 * The output files and logs of a command that succeeded.
 *
 * @param files its outputs, at their own paths
 * @param out its standard output; empty if that went to a file
 * @param err its standard error
 */
public record CommandResult(Tree files, Blob out, Blob err) {

  /** The paths of the outputs that differ in {@code other}, and the names of the logs that do. */
  public List<String> differences(CommandResult other, Content content) {
    Map<String, TreeEntry> mine = TreeIndex.flatten(content, files);
    Map<String, TreeEntry> theirs = TreeIndex.flatten(content, other.files);
    Set<String> paths = new TreeSet<>(mine.keySet());
    paths.addAll(theirs.keySet());
    paths.removeIf(
        path ->
            Objects.equals(mine.get(path), theirs.get(path))
                || (mine.get(path) instanceof Tree && theirs.get(path) instanceof Tree));
    List<String> differences = new ArrayList<>(paths);
    if (!out.equals(other.out)) {
      differences.add("standard output");
    }
    if (!err.equals(other.err)) {
      differences.add("standard error");
    }
    return differences;
  }
}
