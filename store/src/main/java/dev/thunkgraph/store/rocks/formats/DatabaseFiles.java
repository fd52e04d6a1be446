package dev.thunkgraph.store.rocks.formats;

import dev.thunkgraph.store.files.FolderListing;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/** The files in RocksDB's folder at one moment, sorted by kind. */
public final class DatabaseFiles {
  /** The name of the saved Bloom filter of keys, which is only a cache. */
  public static final String KEY_FILTER = "keys";

  public final Path db;

  /** By their numbers. */
  public final SortedMap<Long, Path> tables = new TreeMap<>();

  public final SortedMap<Long, Path> logs = new TreeMap<>();

  /** See {@link LogCopies}. */
  final SortedMap<Long, Path> logCopies = new TreeMap<>();

  /** RocksDB writes these whenever it has opened, and never reads them. */
  public final List<Path> options = new ArrayList<>();

  /** Every name, and the length of the manifest. */
  private final Set<String> state = new HashSet<>();

  public DatabaseFiles(Path db) {
    this.db = db;
    for (String name : FolderListing.of(db)) {
      Path file = db.resolve(name);
      state.add(name);
      if (name.startsWith("MANIFEST")) {
        state.add(Long.toString(file.toFile().length()));
      } else if (name.startsWith("OPTIONS") && !name.endsWith("tmp")) {
        options.add(file);
      } else if (name.endsWith(".sst")) {
        add(file, tables);
      } else if (name.endsWith(".log")) {
        add(file, logs);
      } else if (name.endsWith(LogCopies.SUFFIX)) {
        add(file, logCopies);
      }
    }
  }

  private static void add(Path file, SortedMap<Long, Path> numbered) {
    try {
      numbered.put(numberOf(file), file);
    } catch (NumberFormatException foreign) {
      // RocksDB leaves it alone too.
    }
  }

  public static long numberOf(Path file) {
    String name = file.getFileName().toString();
    return Long.parseLong(name.substring(0, name.lastIndexOf('.')));
  }

  /** The tables, and then the logs. */
  public List<Path> withRecords() {
    List<Path> files = new ArrayList<>(tables.values());
    files.addAll(logs.values());
    return files;
  }

  /** Whether a writer has since neither added a file nor made these stale. */
  public boolean areCurrent() {
    return new DatabaseFiles(db).state.equals(state);
  }

  /** Whether a writer has since deleted a file, or changed the manifest. */
  public boolean areStale() {
    return !new DatabaseFiles(db).state.containsAll(state);
  }
}
