package dev.thunkgraph.store.rocks.formats;

import java.nio.file.Path;

/**
 * The logs that RocksDB no longer writes but still needs. It begins a new log whenever it moves one
 * family into a table, and keeps the old log for the other family. The manifest's sequence number
 * is then past the old log's end, so only its size shows that it is whole.
 *
 * @param first the lowest number that such a log may have
 * @param end the number of the log that is being written
 * @param bytes the size of the logs between those
 */
public record ClosedLogs(long first, long end, long bytes) {
  static final ClosedLogs NONE = new ClosedLogs(0, 0, 0);

  static ClosedLogs of(DatabaseFiles files, Manifest manifest) {
    long first = manifest.oldestLog;
    long end = files.logs.isEmpty() ? first : Math.max(first, files.logs.lastKey());
    return new ClosedLogs(first, end, bytesOf(files, first, end));
  }

  /** Whether any part of them is gone, though RocksDB still needs all. */
  public boolean areCutIn(DatabaseFiles files, Manifest manifest) {
    return manifest.oldestLog <= first && bytesOf(files, first, end) < bytes;
  }

  private static long bytesOf(DatabaseFiles files, long first, long end) {
    long bytes = 0;
    for (Path log : files.logs.subMap(first, end).values()) {
      bytes += log.toFile().length();
    }
    return bytes;
  }
}
