package dev.thunkgraph.store.keptfolders;

import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import dev.thunkgraph.hashing.files.FileStat;
import dev.thunkgraph.store.keptfolders.ExpandedTree.Folder;
import dev.thunkgraph.store.threads.BackgroundTasks;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Compares a kept folder on disk with the stat data that was recorded when it was written, to find
 * the parts that are untouched.
 */
final class FolderCheck {
  final Path root;
  private final FolderStamps stamps;

  FolderCheck(Path root, FolderStamps stamps) {
    this.root = root;
    this.stamps = stamps;
  }

  /** Notes in each folder of the outline what is on the disk. Tells whether all is intact. */
  boolean mark(ExpandedTree outline) {
    List<Folder> candidates = new ArrayList<>();
    outline.root.present = true;
    for (Folder folder : outline.folders) {
      FileStat stat = folder.present ? FileStat.ifReachable(root.resolve(folder.path)) : null;
      folder.present = stat != null && stat.isFolder();
      folder.subfolders.values().forEach(subfolder -> subfolder.present = folder.present);
      if (matchesStamp(folder, folder.entries.size(), folder.tree, stat)) {
        candidates.add(folder);
      }
    }
    BackgroundTasks.forEach(candidates, folder -> folder.intact = hasItsFiles(folder));
    for (int at = candidates.size() - 1; at >= 0; at--) {
      Folder folder = candidates.get(at);
      folder.subfolders.values().forEach(subfolder -> folder.intact &= subfolder.intact);
    }
    return outline.root.intact;
  }

  /** The stat data of what is at a path, if that is {@code entry} as it was written. */
  @Nullable FileStat untouched(TreeEntry entry, Path path) {
    FileStat stat = FileStat.ifReachable(path);
    return stat != null && stamps.contain(FolderStamps.of(entry, stat)) ? stat : null;
  }

  private boolean hasItsFiles(Folder folder) {
    Path path = root.resolve(folder.path);
    int at = 0;
    for (Map.Entry<String, TreeEntry> named : folder.entries.entrySet()) {
      TreeEntry entry = named.getValue();
      if (!(entry instanceof Tree)
          && !matchesStamp(folder, at, entry, FileStat.ifReachable(path.resolve(named.getKey())))) {
        return false;
      }
      at++;
    }
    return true;
  }

  private boolean matchesStamp(Folder folder, int at, TreeEntry entry, @Nullable FileStat stat) {
    if (stat == null) {
      return false;
    }
    folder.stamps[at] = FolderStamps.of(entry, stat);
    return stamps.contain(folder.stamps[at]);
  }
}
