package dev.thunkgraph.store.files;

import dev.thunkgraph.hashing.files.Folders;
import dev.thunkgraph.store.errors.StoreErrors;
import java.io.File;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Lists the store's own folders. One that cannot be read must never pass for an empty one. */
public final class FolderListing {
  private FolderListing() {}

  /** The names in a folder; none if it is not there. */
  public static List<String> of(Path folder) {
    String[] names = folder.toFile().list();
    if (names != null) {
      return List.of(names);
    }
    // File.list does not tell why it has failed.
    try {
      return Folders.listUnsorted(folder).stream()
          .map(file -> file.getFileName().toString())
          .toList();
    } catch (NoSuchFileException absent) {
      return List.of();
    } catch (IOException e) {
      throw StoreErrors.cannot("list " + folder, e);
    }
  }

  /** As {@link #of}, with their paths. */
  public static List<File> files(Path folder) {
    List<File> files = new ArrayList<>();
    for (String name : of(folder)) {
      files.add(folder.resolve(name).toFile());
    }
    return files;
  }
}
