package dev.thunkgraph.store.rocks.formats;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.store.StoreException;
import dev.thunkgraph.store.files.BootId;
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
 * The file {@code db/ledger}, which records how far RocksDB's logs and manifest have been written.
 * Those files cannot show by themselves that their end has been cut off. The ledger is written
 * after them, in place and with no sync, so it may lag behind but is never ahead. Losing it loses
 * only this check.
 */
public final class DatabaseLedger implements AutoCloseable {
  private static final String NAME = "ledger";
  private static final byte[] KEY = NAME.getBytes(UTF_8);
  private static final int DIGEST_AT = 8 * Long.BYTES;

  /**
   * What the file says.
   *
   * @param sequence RocksDB's number for the latest write that must be there. After a new start of
   *     the system, that is the latest which was synced
   */
  public record State(
      Digest digest,
      boolean isOfThisBoot,
      long sequence,
      long synced,
      long manifest,
      long manifestLength,
      ClosedLogs closedLogs) {}

  /** Whether the system may have lost power since the last writer. */
  public final boolean followsRestart;

  private final Path db;
  private final byte[] digest;
  private @Nullable RandomAccessFile file;
  private long written;
  private long synced;
  private long manifest;
  private long manifestLength;
  private ClosedLogs closedLogs = ClosedLogs.NONE;
  private @Nullable File manifestFile;

  /** For a writer that has just opened the database, and had found {@code earlier} before. */
  public DatabaseLedger(Path db, Digest digest, long sequence, @Nullable State earlier) {
    this.db = db;
    this.digest = digest.toString().getBytes(UTF_8);
    followsRestart = earlier == null || !earlier.isOfThisBoot;
    synced = earlier == null ? 0 : Math.min(earlier.synced, sequence);
    noteFiles(sequence);
  }

  public static boolean exists(Path db) {
    return db.resolve(NAME).toFile().exists();
  }

  /** Null if the file is absent or damaged. */
  public static @Nullable State read(Path db) {
    try (InputStream in = new FileInputStream(db.resolve(NAME).toFile())) {
      byte[] record = in.readNBytes(256);
      byte[] bytes = Checksum.strip(KEY, record, record.length);
      if (bytes == null || bytes.length < DIGEST_AT) {
        return null;
      }
      ByteBuffer fields = ByteBuffer.wrap(bytes);
      boolean isSameBoot = fields.getLong() == BootId.HASH;
      long written = fields.getLong();
      long synced = fields.getLong();
      return new State(
          Digest.named(new String(bytes, DIGEST_AT, bytes.length - DIGEST_AT, UTF_8)),
          isSameBoot,
          isSameBoot ? written : synced,
          synced,
          fields.getLong(),
          fields.getLong(),
          new ClosedLogs(fields.getLong(), fields.getLong(), fields.getLong()));
    } catch (IOException | IllegalArgumentException unreadable) {
      return null;
    }
  }

  public synchronized void noteWritten(long sequence) {
    if (sequence > written) {
      written = sequence;
      save();
    }
  }

  public synchronized void noteSynced(long sequence) {
    synced = Math.max(synced, sequence);
    written = Math.max(written, sequence);
    save();
  }

  /** As {@link #noteWritten}, and takes in any change of the manifest. */
  public synchronized void noteFiles(long sequence) {
    if (manifestFile != null && manifestFile.length() == manifestLength) {
      noteWritten(sequence);
    } else {
      lookAtFiles(sequence);
    }
  }

  @Override
  public synchronized void close() {
    noteFiles(written);
    try {
      if (file != null) {
        file.close();
      }
    } catch (IOException e) {
      // The ledger lags behind, which is safe.
    }
  }

  private void lookAtFiles(long sequence) {
    try {
      DatabaseFiles files = new DatabaseFiles(db);
      Manifest current = Manifest.read(db);
      // What has been lost under this writer must still show to the next.
      if (current != null && !current.isBefore(manifest, manifestLength)) {
        manifest = current.number;
        manifestLength = current.length;
        manifestFile = db.resolve(current.name).toFile();
        if (!closedLogs.areCutIn(files, current)) {
          closedLogs = ClosedLogs.of(files, current);
        }
      }
    } catch (IOException | StoreException e) {
      // The earlier figures still hold.
    }
    written = Math.max(written, sequence);
    save();
  }

  private void save() {
    ByteBuffer fields = ByteBuffer.allocate(DIGEST_AT + digest.length);
    fields.putLong(BootId.HASH).putLong(written).putLong(synced);
    fields.putLong(manifest).putLong(manifestLength);
    fields.putLong(closedLogs.first()).putLong(closedLogs.end()).putLong(closedLogs.bytes());
    fields.put(digest);
    byte[] record = Checksum.append(KEY, fields.array());
    try {
      if (file == null) {
        file = new RandomAccessFile(db.resolve(NAME).toFile(), "rw");
        if (file.length() > record.length) {
          file.setLength(record.length);
        }
      }
      file.seek(0);
      file.write(record);
    } catch (IOException diskIsFull) {
      // The ledger lags behind, which is safe.
    }
  }
}
