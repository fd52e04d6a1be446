package dev.thunkgraph.cli.store;

import dev.thunkgraph.cli.shared.Text;
import dev.thunkgraph.cli.shared.UsageException;
import dev.thunkgraph.graph.history.History;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Ref;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import dev.thunkgraph.store.Item;
import dev.thunkgraph.store.Store;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Finds the stored file or folder that {@code thunk cat} or {@code thunk get} is asked for. */
final class ContentLookup {
  private static final int LISTED = 10;

  private ContentLookup() {}

  /**
   * The entry at a path within what a reference names. A result that is not content itself stands
   * for its only tree, or else its only blob.
   */
  static TreeEntry find(Store store, History history, String reference, @Nullable String path) {
    List<Ref> refs =
        history.valueOf(history.resolve(reference)).refs().stream().distinct().toList();
    List<Ref> trees = refs.stream().filter(ref -> ref instanceof Tree).toList();
    if (refs.isEmpty()) {
      throw new UsageException(
          "'"
              + Text.clean(reference)
              + "' is a value with no blob or tree in it: see 'thunk show'");
    }
    if (trees.size() != 1 && refs.size() != 1) {
      throw choices(
          "'" + reference + "' names more than one blob or tree; give one of:",
          refs.stream().map(Item::of).toList());
    }
    Ref ref = trees.isEmpty() ? refs.get(0) : trees.get(0);
    TreeEntry entry = ref instanceof Blob blob ? new TreeEntry.File(blob, false) : (Tree) ref;
    for (String name : path == null ? new String[0] : path.split("/", -1)) {
      if (!name.isEmpty() && !name.equals(".")) {
        entry = child(store, entry, name, reference);
      }
    }
    return entry;
  }

  /** The file that an entry is, or the only one that it holds. */
  static Blob onlyFile(Store store, TreeEntry root, String subject) {
    TreeEntry entry = root;
    while (entry instanceof Tree tree) {
      SortedMap<String, TreeEntry> entries = store.contents().list(tree);
      if (entries.size() != 1) {
        throw choices(
            "'"
                + subject
                + "' is a folder"
                + (entries.isEmpty() ? " with nothing in it" : "; add a path. It has:"),
            List.copyOf(entries.keySet()));
      }
      entry = entries.values().iterator().next();
    }
    if (entry instanceof TreeEntry.Link link) {
      throw new UsageException(Text.clean("'" + subject + "' is a link to " + link.target()));
    }
    return ((TreeEntry.File) entry).blob();
  }

  private static TreeEntry child(Store store, TreeEntry parent, String name, String reference) {
    SortedMap<String, TreeEntry> entries =
        parent instanceof Tree tree ? store.contents().list(tree) : new TreeMap<>();
    TreeEntry child = entries.get(name);
    if (child == null) {
      throw choices(
          "'" + reference + "' has no '" + name + "' there" + (entries.isEmpty() ? "" : ", but:"),
          List.copyOf(entries.keySet()));
    }
    return child;
  }

  private static UsageException choices(String message, List<?> choices) {
    StringBuilder text = new StringBuilder(Text.clean(message));
    choices.stream()
        .limit(LISTED)
        .forEach(choice -> text.append("\n  ").append(Text.clean(choice.toString())));
    return new UsageException(text + (choices.size() > LISTED ? "\n  and more" : ""));
  }
}
