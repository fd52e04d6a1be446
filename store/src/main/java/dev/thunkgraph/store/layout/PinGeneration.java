package dev.thunkgraph.store.layout;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thunkgraph.store.files.BootId;
import dev.thunkgraph.store.files.FileSync;
import dev.thunkgraph.store.records.Checksum;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * The file {@code generation}, which counts the changes of pins. The database keeps the same count,
 * and updates it first. So a database with a lower count has been restored from a backup, which its
 * own files cannot show.
 *
 * @param synced how many of those survive a loss of power
 * @param isChanging whether a pin's two copies may differ for no worse reason than a kill
 */
public record PinGeneration(long written, long synced, boolean isChanging, boolean isOfThisBoot) {
  private static final String NAME = "generation";
  private static final byte[] KEY = NAME.getBytes(UTF_8);
  private static final int SIZE = 3 * Long.BYTES + 1;
  private static final PinGeneration NONE = new PinGeneration(0, 0, false, false);

  /** An absent or damaged file reads as a count of 0, which any database has reached. */
  public static PinGeneration read(Path store) {
    File file = store.resolve(NAME).toFile();
    // A read beside a write may see half of it.
    for (int attempt = 0; attempt < 2 && file.exists(); attempt++) {
      try (InputStream in = new FileInputStream(file)) {
        byte[] record = new byte[SIZE + Checksum.SIZE];
        if (in.read(record) == record.length && Checksum.holds(KEY, record, record.length)) {
          ByteBuffer fields = ByteBuffer.wrap(record);
          return new PinGeneration(
              fields.getLong(),
              fields.getLong(),
              fields.get() != 0,
              fields.getLong() == BootId.HASH);
        }
      } catch (IOException unreadable) {
        break;
      }
    }
    return NONE;
  }

  /** In place, and with no sync. */
  public static void write(Path store, long written, long synced, boolean isChanging) {
    ByteBuffer fields = ByteBuffer.allocate(SIZE).putLong(written).putLong(synced);
    fields.put((byte) (isChanging ? 1 : 0)).putLong(BootId.HASH);
    try (RandomAccessFile out = new RandomAccessFile(store.resolve(NAME).toFile(), "rw")) {
      out.write(Checksum.append(KEY, fields.array()));
    } catch (IOException diskIsFull) {
      // The count lags behind, which is safe.
    }
  }

  public static void sync(Path store) {
    FileSync.content(store, store.resolve(NAME));
  }

  /**
   * The count in the database's record {@link dev.thunkgraph.store.records.RecordKey#GENERATION}.
   */
  public static long countIn(byte @Nullable [] record) {
    return record == null ? 0 : ByteBuffer.wrap(record).getLong();
  }

  public static byte[] recordOf(long count) {
    return ByteBuffer.allocate(Long.BYTES).putLong(count).array();
  }

  /** The count that the database must have reached. */
  public long least() {
    return isOfThisBoot ? written : synced;
  }
}
