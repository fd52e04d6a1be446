package dev.thunkgraph.store.rocks.formats;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thunkgraph.hashing.MalformedDataException;
import dev.thunkgraph.hashing.bytes.ByteReader;
import dev.thunkgraph.store.records.Checksum;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Reads the intact records of a possibly damaged file in RocksDB's block-based table format,
 * uncompressed. RocksDB itself reads nothing of a file whose end is gone. This reads from the start
 * and relies on each record's own checksum. It needs the index only to get past a damaged block.
 */
public final class TableFileReader {
  /**
   * The property in which a {@link dev.thunkgraph.store.rocks.TableFileWriter} gives the latest
   * write before it.
   */
  public static final String SEQUENCE = "thunkgraph.sequence";

  public static final int RECORDS_FOR_A_RESTART = 16;

  /** The format version of the tables that the store writes itself. */
  public static final int VERSION = 5;

  private static final int FOOTER_SIZE = 53;
  private static final int TRAILER_SIZE = 5;
  private static final int LONGEST_ENTRY_HEADER = 15;
  private static final int LONGEST_KEY = 1 << 20;
  private static final int WINDOW_SIZE = 1 << 20;
  private static final int DELETE = 0;
  private static final int PUT = 1;

  /** Receives records in the order of their keys, and removals, whose value is null, in any. */
  public interface Visitor {
    void visit(byte[] key, byte @Nullable [] value);
  }

  public final Path path;
  private final long size;
  private final Map<String, byte[]> properties = new HashMap<>();

  /** The highest number of a write that {@link #read} has seen; 0 in a file that was ingested. */
  public long highestSequence;

  /** Its offset and size. */
  private byte[] indexHandle = {};

  private boolean indexHasLengths;
  private byte[] window = {};
  private long windowStart;

  public TableFileReader(Path path) throws IOException {
    this.path = path;
    size = Files.size(path);
    try {
      readFooter();
    } catch (MalformedDataException damaged) {
      // The records are read all the same.
    }
    window = new byte[0];
  }

  public boolean wasIngested() {
    return properties.containsKey("rocksdb.external_sst_file.version");
  }

  /** The latest write that it holds or, if it was ingested, follows; 0 if it does not say. */
  public long statedSequence() {
    return number(wasIngested() ? SEQUENCE : "rocksdb.key.largest.seqno");
  }

  /** Returns whether that was every record of the file. */
  public boolean read(Visitor visitor) throws IOException {
    long end = number("rocksdb.data.size");
    NavigableSet<Long> blocks = blockStarts();
    Block block = new Block(visitor);
    boolean isWhole = true;
    for (Long start = 0L; start != null; ) {
      Long indexed = blocks.higher(start);
      if (block.read(start, indexed == null ? size : indexed)) {
        start = block.end;
      } else {
        // What follows the records is no block of records either.
        isWhole &= start == end && end > 0;
        start = indexed == null && block.end > start ? Long.valueOf(block.end) : indexed;
      }
    }
    window = new byte[0];
    return isWhole;
  }

  private long number(String property) {
    try {
      return new ByteReader(properties.getOrDefault(property, new byte[1])).readVarint();
    } catch (MalformedDataException damaged) {
      return 0;
    }
  }

  /** From version 6 on, the footer has only the size of the list of blocks, which precedes it. */
  private void readFooter() throws IOException {
    byte[] footer = at(size - FOOTER_SIZE, FOOTER_SIZE).readRaw(FOOTER_SIZE);
    ByteBuffer fixed = ByteBuffer.wrap(footer).order(ByteOrder.LITTLE_ENDIAN);
    Map<String, byte[]> blocks = new HashMap<>();
    indexHasLengths = fixed.getInt(FOOTER_SIZE - 12) == VERSION;
    if (indexHasLengths) {
      ByteReader handles = new ByteReader(footer, 1, FOOTER_SIZE - 1);
      readNames(block(handles), blocks);
      indexHandle = handles.readRaw(handles.remaining());
    } else {
      int length = fixed.getInt(13);
      readNames(at(size - FOOTER_SIZE - TRAILER_SIZE - length, length), blocks);
      indexHandle = blocks.getOrDefault("rocksdb.index", indexHandle);
    }
    readNames(
        block(new ByteReader(blocks.getOrDefault("rocksdb.properties", new byte[0]))), properties);
  }

  private static void readNames(ByteReader in, Map<String, byte[]> names) {
    byte[] name = {};
    while (true) {
      long shared = in.readVarint();
      int rest = in.readCount();
      if (rest == 0) {
        return;
      }
      int length = in.readCount();
      name = nextKey(name, shared, in, rest);
      names.put(new String(name, UTF_8), in.readRaw(length));
    }
  }

  /** No key of an index shares bytes with the one before, so each has its block's whole handle. */
  private NavigableSet<Long> blockStarts() throws IOException {
    NavigableSet<Long> starts = new TreeSet<>();
    try {
      ByteReader in = block(new ByteReader(indexHandle));
      for (int keyLength; in.readVarint() == 0 && (keyLength = in.readCount()) > 0; ) {
        in.skip(indexHasLengths ? 1 + keyLength : keyLength);
        starts.add(in.readVarint());
        in.readVarint();
      }
    } catch (MalformedDataException damaged) {
      // Then a block that is damaged as well may hide those after it.
    }
    return starts;
  }

  private static byte[] nextKey(byte[] previous, long shared, ByteReader in, int rest) {
    if (shared < 0 || shared > previous.length) {
      throw new MalformedDataException("a key shares more than the one before it has");
    }
    byte[] key = Arrays.copyOf(previous, (int) shared + rest);
    System.arraycopy(in.readRaw(rest), 0, key, (int) shared, rest);
    return key;
  }

  private ByteReader block(ByteReader handle) throws IOException {
    return at(handle.readVarint(), handle.readVarint());
  }

  private ByteReader at(long offset, long length) throws IOException {
    if (offset < 0 || length < 0 || length > Math.min(size - offset, 1 << 30)) {
      throw new MalformedDataException("a part lies outside its file");
    }
    if (offset < windowStart || offset + length > windowStart + window.length) {
      window = new byte[(int) Math.min(size - offset, Math.max(length, WINDOW_SIZE))];
      windowStart = offset;
      try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "r")) {
        file.seek(offset);
        file.readFully(window);
      }
    }
    return new ByteReader(window, (int) (offset - windowStart), (int) length);
  }

  /** Reads one block of records after another. */
  private final class Block {
    private final Visitor visitor;
    private final List<byte[]> removals = new ArrayList<>();
    private byte[] lastKey = {};

    /** Of the last block; its start, if it is too damaged to tell. */
    long end;

    Block(Visitor visitor) {
      this.visitor = visitor;
    }

    /**
     * Returns whether it is intact. A removal has no checksum, so it counts only then.
     *
     * @param limit where the index puts its end, so that no damaged length fills the heap
     */
    boolean read(long start, long limit) throws IOException {
      removals.clear();
      end = start;
      boolean isIntact = true;
      long sequence = 0;
      try {
        byte[] entry = {};
        long offset = start;
        int count = 0;
        for (; ; count++) {
          ByteReader in = at(offset, Math.min(LONGEST_ENTRY_HEADER, size - offset));
          int before = in.remaining();
          long shared = in.readVarint();
          long rest = in.readVarint();
          if (shared == 0 && rest == 0) {
            // No key is empty, and the list of restarts begins with zeros.
            break;
          }
          long length = in.readVarint();
          offset += before - in.remaining();
          if (rest < 0
              || length < 0
              || rest > LONGEST_KEY
              || length > Math.max(WINDOW_SIZE, limit - offset)
              || shared + rest <= Long.BYTES) {
            return false;
          }
          in = at(offset, rest + length);
          offset += rest + length;
          entry = nextKey(entry, shared, in, (int) rest);
          long tag = Long.reverseBytes(ByteBuffer.wrap(entry).getLong(entry.length - Long.BYTES));
          sequence = Math.max(sequence, tag >>> 8);
          byte[] key = Arrays.copyOf(entry, entry.length - Long.BYTES);
          isIntact &= take(key, (byte) tag, in.readRaw((int) length));
        }
        int restarts = (count + RECORDS_FOR_A_RESTART - 1) / RECORDS_FOR_A_RESTART;
        offset += (long) restarts * Integer.BYTES;
        ByteReader stated = at(offset, Integer.BYTES);
        if (count == 0 || (stated.readByte() | stated.readByte() << 8) != restarts) {
          return false;
        }
        end = offset + Integer.BYTES + TRAILER_SIZE;
      } catch (MalformedDataException damaged) {
        return false;
      }
      if (isIntact) {
        highestSequence = Math.max(highestSequence, sequence);
        removals.forEach(key -> visitor.visit(key, null));
      }
      return isIntact;
    }

    /** Of two records under one key, the first is the later. */
    private boolean take(byte[] key, int kind, byte[] record) {
      byte[] value = Checksum.strip(key, record, record.length);
      if (value != null) {
        if (Arrays.compareUnsigned(key, lastKey) > 0) {
          lastKey = key;
          visitor.visit(key, value);
        }
        return kind == PUT;
      }
      if (!Arrays.equals(key, lastKey)) {
        removals.add(key);
      }
      return kind == DELETE && record.length == 0;
    }
  }
}
