package dev.thunkgraph.store.rocks;

import dev.thunkgraph.store.files.Removal;
import dev.thunkgraph.store.rocks.formats.DatabaseFiles;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;

/**
 * The file {@code reserve}, which only occupies disk space. RocksDB has to write in order to open
 * and to delete, so on a full disk a collection or an unpinning first deletes this file.
 */
public final class ReservedSpace {
  private static final int LEAST = 256 << 10;
  private static final int MOST = 64 << 20;
  private static final int SHARE_OF_DATABASE = 16;

  private final Path store;
  private final File file;

  public ReservedSpace(Path store) {
    this.store = store;
    file = store.resolve("reserve").toFile();
  }

  /** Whether the disk may lack the room for a copy of the database. */
  static boolean isShort(Path store, long databaseSize) {
    return store.toFile().getUsableSpace() < 2 * (databaseSize + LEAST);
  }

  /** Whether the disk has no room to spare for anything that can wait. */
  public static boolean isFull(Path store) {
    return store.toFile().getUsableSpace() < LEAST / 2;
  }

  /** How much is set aside for a database of this size. */
  public static long sizeFor(long databaseSize) {
    return Math.max(LEAST, Math.min(MOST, databaseSize / SHARE_OF_DATABASE));
  }

  /** Gives up its room, if the disk is short of that. */
  public synchronized void release() {
    if (isShort(store, Database.size(store)) && !file.delete()) {
      // A store that has had no room for one has these to spare.
      new DatabaseFiles(store.resolve("db")).options.forEach(Removal::discard);
      Removal.discard(store.resolve("db").resolve(DatabaseFiles.KEY_FILTER));
    }
  }

  /** Takes its room, or as much as there is. */
  public synchronized void fill(long databaseSize) {
    long wanted = sizeFor(databaseSize);
    long length = file.length();
    if (length >= wanted - wanted / 4 && length <= 2 * wanted) {
      return;
    }
    try (RandomAccessFile out = new RandomAccessFile(file, "rw")) {
      if (length > wanted) {
        out.setLength(wanted);
      }
      out.seek(length);
      byte[] zeros = new byte[LEAST];
      for (; length < wanted; length += zeros.length) {
        out.write(zeros, 0, (int) Math.min(zeros.length, wanted - length));
      }
    } catch (IOException diskIsFull) {
      // The next writer tries again.
    }
  }

  /** As {@link #fill}, unless that could take the room from the next write. */
  public void fillIfRoom(long databaseSize) {
    if (!isShort(store, databaseSize)) {
      fill(databaseSize);
    }
  }
}
