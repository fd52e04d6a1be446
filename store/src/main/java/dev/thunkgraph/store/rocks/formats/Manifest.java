package dev.thunkgraph.store.rocks.formats;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thunkgraph.hashing.MalformedDataException;
import dev.thunkgraph.hashing.bytes.ByteReader;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import dev.thunkgraph.store.records.ColumnFamily;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What RocksDB's manifest says, read without RocksDB, which acts on it as soon as it opens. */
public final class Manifest {
  private static final String PREFIX = "MANIFEST-";

  // The tags of RocksDB's db/version_edit.h.
  private static final int COMPARATOR = 1;
  private static final int LOG_NUMBER = 2;
  private static final int NEXT_FILE = 3;
  private static final int LAST_SEQUENCE = 4;
  private static final int DELETED_FILE = 6;
  private static final int PREVIOUS_LOG = 9;
  private static final int OLDEST_LOG = 10;
  private static final int NEW_FILE = 103;
  private static final int FAMILY = 200;
  private static final int NEW_FAMILY = 201;
  private static final int LAST_FAMILY = 203;
  private static final int IN_GROUP = 300;
  private static final int IGNORABLE = 1 << 13;
  private static final int END_OF_FILE_FIELDS = 1;

  public final String name;
  final long number;

  /** The size of each table file, by its number. */
  public final Map<Long, Long> tables = new HashMap<>();

  /** The highest number of a table that it has listed, also of one that is deleted since. */
  public long highestTable;

  /** Logs with lower numbers are obsolete. */
  public long oldestLog;

  /** There is a log with this number, or a higher one. */
  public long newestLog;

  public long lastSequence;

  /** Where its last intact record ends. */
  public long length;

  private int families = 1;
  private boolean isDamaged;

  private Manifest(String name) {
    this.name = name;
    number = Long.parseLong(name.substring(PREFIX.length()));
  }

  /** The one that the file CURRENT names; null if it names none that is there. */
  public static @Nullable Manifest read(Path db) throws IOException {
    try (InputStream current = Files.newInputStream(db.resolve("CURRENT"))) {
      String line = new String(current.readNBytes(64), UTF_8);
      if (!line.startsWith(PREFIX) || !line.endsWith("\n")) {
        return null;
      }
      Manifest manifest = new Manifest(line.substring(0, line.length() - 1));
      LogFile file = LogFile.read(db.resolve(manifest.name), manifest::apply);
      manifest.isDamaged |= file.isDamaged();
      manifest.length = file.length();
      return manifest;
    } catch (NoSuchFileException | NumberFormatException lost) {
      return null;
    }
  }

  /** Takes a table of the first level off the list, while RocksDB is closed. */
  public static void dropTable(Path db, int family, long table) throws IOException {
    Manifest manifest = read(db);
    if (manifest == null || !manifest.isSound()) {
      throw new IOException("its manifest is damaged");
    }
    ByteWriter edit = new ByteWriter(32);
    for (long number : new long[] {DELETED_FILE, 0, table, FAMILY, family}) {
      edit.writeVarint(number);
    }
    LogFile.append(db.resolve(manifest.name), manifest.length, edit.toBytes());
  }

  /** Whether it ends before that place in the manifest of that number. */
  public boolean isBefore(long otherNumber, long otherLength) {
    return number == otherNumber ? length < otherLength : number < otherNumber;
  }

  public boolean isSound() {
    return !isDamaged && families == ColumnFamily.values().length;
  }

  private void apply(byte[] edit, boolean isIntact) {
    try {
      for (ByteReader in = new ByteReader(edit); isIntact && in.remaining() > 0; ) {
        applyField((int) in.readVarint(), in);
      }
    } catch (MalformedDataException e) {
      isDamaged = true;
    }
  }

  private void applyField(int tag, ByteReader in) {
    switch (tag) {
      case LOG_NUMBER -> newestLog = Math.max(newestLog, in.readVarint());
      case OLDEST_LOG -> oldestLog = Math.max(oldestLog, in.readVarint());
      case LAST_SEQUENCE -> lastSequence = Math.max(lastSequence, in.readVarint());
      case NEXT_FILE, PREVIOUS_LOG, FAMILY, LAST_FAMILY, IN_GROUP -> in.readVarint();
      case NEW_FILE -> addTable(in);
      case DELETED_FILE -> {
        long unusedLevel = in.readVarint();
        tables.remove(in.readVarint());
      }
      default -> {
        if (tag != COMPARATOR && tag != NEW_FAMILY && (tag & IGNORABLE) == 0) {
          throw new MalformedDataException("a manifest has the tag " + tag);
        }
        families += tag == NEW_FAMILY ? 1 : 0;
        in.skip(in.readCount());
      }
    }
  }

  /** Its level, number and size, two keys, two sequence numbers, and then tagged fields. */
  private void addTable(ByteReader in) {
    in.readVarint();
    long table = in.readVarint();
    tables.put(table, in.readVarint());
    highestTable = Math.max(highestTable, table);
    in.skip(in.readCount());
    in.skip(in.readCount());
    in.readVarint();
    lastSequence = Math.max(lastSequence, in.readVarint());
    while (in.readVarint() != END_OF_FILE_FIELDS) {
      in.skip(in.readCount());
    }
  }
}
