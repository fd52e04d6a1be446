package dev.thunkgraph.properties;

import dev.thunkgraph.graph.Content;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The source tree of a {@link Script}: four folders of two modules each. A folder is there only
 * while it has a file.
 *
 * @param files the text at each path, as it would be with no link
 * @param links the folders that are links, with the folder that each leads to
 */
record Sources(Map<String, String> files, Map<String, String> links) {
  static final Sources EMPTY = new Sources(Map.of(), Map.of());

  sealed interface Edit {}

  /** Gives a module a new text; an empty one deletes its file. */
  record Write(int module, String text) implements Edit {}

  record RemoveFolder(int folder) implements Edit {}

  /** Puts a link in a folder's place; one to itself brings the folder back. */
  record Link(int folder, int target) implements Edit {}

  Sources after(List<Edit> edits) {
    Map<String, String> newFiles = new HashMap<>(files);
    Map<String, String> newLinks = new HashMap<>(links);
    for (Edit edit : edits) {
      if (edit instanceof Write write) {
        newFiles.compute(
            Script.path(write.module()),
            (path, old) -> write.text().isEmpty() ? null : write.text());
      } else if (edit instanceof RemoveFolder remove) {
        newFiles.keySet().removeIf(path -> path.startsWith(remove.folder() + "/"));
        newLinks.remove("" + remove.folder());
      } else if (edit instanceof Link link) {
        // A link leads only to a later folder, so that links form no loop.
        newLinks.compute(
            "" + Math.min(link.folder(), link.target()),
            (folder, old) ->
                link.folder() == link.target()
                    ? null
                    : "" + Math.max(link.folder(), link.target()));
      }
    }
    return new Sources(newFiles, newLinks);
  }

  /** The path once the links on the way have been followed. */
  String follow(String path) {
    String target = links.get(path.substring(0, 1));
    return target == null ? path : follow(target + path.substring(1));
  }

  Tree putIn(Content content) {
    Map<String, Map<String, TreeEntry>> folders = new HashMap<>();
    files.forEach(
        (path, text) ->
            folders
                .computeIfAbsent(path.substring(0, 1), name -> new HashMap<>())
                .put(path.substring(2), new TreeEntry.File(content.putText(text), false)));
    Map<String, TreeEntry> root = new HashMap<>();
    folders.forEach((name, entries) -> root.put(name, content.putTree(entries)));
    links.forEach((name, target) -> root.put(name, new TreeEntry.Link(target)));
    return content.putTree(root);
  }
}
