package dev.thunkgraph.store.rocks.formats;

import dev.thunkgraph.store.files.Removal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Backup copies of the write-ahead logs that hold pinned content when a writer closes. Users delete
 * files named {@code *.log}, and a copy costs far less than flushing a short log into tables, which
 * the next writer does anyway. A copy is not synced: it guards against a lost file, not a power
 * failure.
 */
public final class LogCopies {
  public static final String SUFFIX = ".copy";

  private LogCopies() {}

  /** For a writer that will write no more. Returns false if its log has been deleted. */
  public static boolean write(Path db) {
    Collection<Path> logs = new DatabaseFiles(db).logs.values();
    for (Path log : logs) {
      try {
        if (Files.size(log) > 0) {
          Files.copy(log, db.resolve(log.getFileName().toString().replace(".log", SUFFIX)));
        }
      } catch (IOException diskIsFull) {
        // The log is whole without it.
      }
    }
    return !logs.isEmpty();
  }

  /** For a writer that has opened the database, and so has found the logs whole. */
  public static void discard(DatabaseFiles files) {
    for (Path copy : files.logCopies.values()) {
      Removal.discard(copy);
    }
  }

  /** Each log, oldest first, or its copy if more of that is intact. */
  public static Collection<Path> bestOf(DatabaseFiles files) throws IOException {
    SortedMap<Long, Path> best = new TreeMap<>(files.logs);
    for (Map.Entry<Long, Path> copy : files.logCopies.entrySet()) {
      Path log = best.get(copy.getKey());
      if (log == null || intactBytes(copy.getValue()) > intactBytes(log)) {
        best.put(copy.getKey(), copy.getValue());
      }
    }
    return best.values();
  }

  private static long intactBytes(Path log) throws IOException {
    long[] bytes = {0};
    LogFile unused =
        LogFile.read(log, (batch, isIntact) -> bytes[0] += isIntact ? batch.length : 0);
    return bytes[0];
  }
}
