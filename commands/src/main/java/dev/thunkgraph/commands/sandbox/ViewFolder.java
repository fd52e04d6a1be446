package dev.thunkgraph.commands.sandbox;

import dev.thunkgraph.commands.files.RelativePaths;
import dev.thunkgraph.commands.state.InputTimes;
import dev.thunkgraph.graph.Content;
import dev.thunkgraph.store.files.Removal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributeView;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The folder on disk that holds a command's inputs. It is updated to match each new {@link
 * ViewPlan}, and keeps the files that the previous command left unchanged and the next one needs.
 */
public final class ViewFolder {
  private static final Set<PosixFilePermission> MODE = PosixFilePermissions.fromString("rwxr-xr-x");

  private final Path root;
  private final NavigableMap<String, ViewPlan.Item> present = new TreeMap<>();

  /** The folders whose times must be set again. */
  private final Set<String> changed = new HashSet<>(Set.of(""));

  public ViewFolder(Path root) throws IOException {
    this.root = root;
    createFolder(root);
  }

  /** Makes an empty folder with a fixed mode. */
  static void createFolder(Path folder) throws IOException {
    Files.setPosixFilePermissions(Files.createDirectory(folder), MODE);
  }

  public void update(ViewPlan plan, Content content) throws IOException {
    for (String path : List.copyOf(present.keySet())) {
      ViewPlan.Item item = present.get(path);
      if (item != null && !item.equals(plan.items.get(path))) {
        remove(path);
      }
    }
    for (Map.Entry<String, ViewPlan.Item> wanted : plan.items.entrySet()) {
      if (!present.containsKey(wanted.getKey())) {
        write(wanted.getKey(), wanted.getValue(), content);
      }
    }
    for (String folder : changed) {
      ViewPlan.Item item = folderAt(folder);
      if (item != null) {
        setTime(root.resolve(folder), item.time());
      }
    }
    changed.clear();
  }

  /** Removes what a command may have changed. No path is the root's. */
  void discard(Set<String> written) throws IOException {
    // A folder comes first, so that no link which has taken its place is followed.
    for (String path : new TreeSet<>(written)) {
      if (folderAt(RelativePaths.parent(path)) != null) {
        remove(path);
      }
    }
  }

  private ViewPlan.@Nullable Item folderAt(String path) {
    ViewPlan.Item item = path.isEmpty() ? ViewPlan.Item.FOLDER : present.get(path);
    return item != null && item.entry() == null ? item : null;
  }

  private void write(String path, ViewPlan.Item item, Content content) throws IOException {
    Path file = root.resolve(path);
    if (item.entry() == null) {
      createFolder(file);
      changed.add(path);
    } else {
      content.checkout(item.entry(), file);
      if (!item.time().equals(InputTimes.FIXED)) {
        setTime(file, item.time());
      }
    }
    present.put(path, item);
    changed.add(RelativePaths.parent(path));
  }

  private void remove(String path) throws IOException {
    Removal.delete(root.resolve(path));
    present.remove(path);
    present.subMap(path.concat("/"), path.concat("0")).clear();
    changed.add(RelativePaths.parent(path));
  }

  private static void setTime(Path path, FileTime time) throws IOException {
    Files.getFileAttributeView(path, BasicFileAttributeView.class).setTimes(time, time, null);
  }
}
