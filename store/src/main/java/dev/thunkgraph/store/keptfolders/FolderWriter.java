package dev.thunkgraph.store.keptfolders;

import dev.thunkgraph.hashing.TreeEntry;
import dev.thunkgraph.hashing.files.FileStat;
import dev.thunkgraph.store.content.Checkout;
import dev.thunkgraph.store.content.ContentStore;
import dev.thunkgraph.store.errors.StoreErrors;
import dev.thunkgraph.store.files.Removal;
import dev.thunkgraph.store.keptfolders.ExpandedTree.Folder;
import dev.thunkgraph.store.threads.BackgroundTasks;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes a tree out as a kept folder. Files and subfolders that lie untouched in an earlier kept
 * folder are moved in, not written again.
 *
 * <p>Nothing is patched in place. Each folder above a change is made anew and gets its entries in
 * the order of their names, so it has the size and the order of listing of one that has no history,
 * also on file systems that list by age.
 */
final class FolderWriter {
  private final Checkout checkout;
  private final Path root;
  private final @Nullable FolderCheck earlier;

  FolderWriter(ContentStore contents, Path root, @Nullable FolderCheck earlier) {
    this.checkout = new Checkout(contents);
    this.root = root;
    this.earlier = earlier;
  }

  /** Afterwards the outline has the stamps of all its entries. */
  void write(ExpandedTree outline) throws IOException {
    if (earlier != null) {
      earlier.mark(outline);
    }
    Checkout.createFolder(root);
    for (List<Folder> depth = List.of(outline.root); !depth.isEmpty(); ) {
      List<Folder> below = Collections.synchronizedList(new ArrayList<>());
      BackgroundTasks.forEach(depth, folder -> fill(folder, below));
      depth = below;
    }
  }

  private void fill(Folder folder, List<Folder> stillEmpty) {
    Path here = root.resolve(folder.path);
    Path path = here;
    try {
      int at = 0;
      for (Map.Entry<String, TreeEntry> named : folder.entries.entrySet()) {
        TreeEntry entry = named.getValue();
        Folder subfolder = folder.subfolders.get(named.getKey());
        path = here.resolve(named.getKey());
        boolean movable = subfolder == null ? folder.present : subfolder.intact;
        FileStat moved = movable ? move(entry, folder.path.resolve(named.getKey()), path) : null;
        if (subfolder == null) {
          if (moved == null) {
            checkout.createLeaf(entry, path);
          }
          folder.stamps[at] = FolderStamps.of(entry, moved != null ? moved : FileStat.of(path));
        } else if (moved != null) {
          subfolder.stamps[subfolder.entries.size()] = FolderStamps.of(entry, moved);
        } else {
          Checkout.createFolder(path);
          stillEmpty.add(subfolder);
        }
        at++;
      }
      path = here;
      Checkout.stamp(here);
      folder.stamps[at] = FolderStamps.of(folder.tree, FileStat.of(here));
    } catch (IOException e) {
      throw StoreErrors.cannot("write " + path, e);
    }
  }

  /** Gives the entry's stat data at its new place; null if it has to be written. */
  private @Nullable FileStat move(TreeEntry entry, Path relative, Path to) throws IOException {
    if (earlier == null) {
      return null;
    }
    Path from = earlier.root.resolve(relative);
    FileStat before = earlier.untouched(entry, from);
    if (before == null) {
      return null;
    }
    try {
      Files.move(from, to, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException cannotBeMoved) {
      return null;
    }
    // The move has set the ctime, which would hide a write that came just before it.
    FileStat after = FileStat.of(to);
    if (after.isSameFile(before) && after.mtime() == before.mtime()) {
      return after;
    }
    Removal.delete(to);
    return null;
  }
}
