package dev.thunkgraph.store.rocks;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thunkgraph.hashing.bytes.ByteWriter;
import dev.thunkgraph.store.records.Checksum;
import dev.thunkgraph.store.records.ColumnFamily;
import dev.thunkgraph.store.rocks.formats.LogFile;
import dev.thunkgraph.store.rocks.formats.TableFileReader;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/**
 * A file in RocksDB's block-based table format, version 5, written in key order and then moved into
 * the database. RocksDB's own {@code SstFileWriter} takes several times as long over a small
 * record, and drops the file from the system's cache.
 *
 * <p>It holds blocks of records, a filter, an index of the blocks' last keys, properties, a list of
 * the filter and properties, and a footer. Numbers of a fixed width are little-endian.
 */
public final class TableFileWriter implements AutoCloseable {
  private static final int BLOCK_SIZE = 4096;

  /** The system caches a file in larger pieces, and so for less, if its writes are aligned. */
  private static final int WRITE_SIZE = 256 << 10;

  /**
   * What follows a key: a byte for its kind, and sequence number 0. Ingestion assigns the real one.
   */
  private static final long PUT = 1L << 56;

  private static final long DELETE = 0;

  private static final int CRC32C_TYPE = 1;
  private static final int FOOTER_HANDLES = 40;

  private static final long MAGIC = 0x88E241B785F4CFF7L;

  private final Database database;
  private final ColumnFamily family;
  private final Path path;
  private final FileOutputStream file;
  private final ByteWriter unwritten = new ByteWriter(2 * WRITE_SIZE);
  private final Block records = new Block(unwritten, TableFileReader.RECORDS_FOR_A_RESTART);
  private final Block index = new Block(new ByteWriter(BLOCK_SIZE), 1);
  private final TableFilter filter = new TableFilter();
  private long written;
  private long count;
  private long deletions;
  private long blocks;
  private long keyBytes;
  private long valueBytes;
  private int lastKeyAt;
  private int lastKeyLength;

  public TableFileWriter(Database database, ColumnFamily family) {
    this.database = database;
    this.family = family;
    path = database.newIncomingFile();
    try {
      file = new FileOutputStream(path.toFile());
    } catch (IOException e) {
      throw database.failure("write to", e);
    }
  }

  /** Adds a record, whose key must be greater than the one before. */
  public void put(byte[] key, byte[] value, int offset, int length) {
    addKey(key, PUT, length + Checksum.SIZE);
    unwritten.writeRaw(value, offset, length);
    writeInt(unwritten, Integer.reverseBytes(Checksum.of(key, value, offset, length)));
  }

  public void remove(byte[] key) {
    addKey(key, DELETE, 0);
    deletions++;
  }

  boolean isEmpty() {
    return count == 0;
  }

  /** Completes the file, which must not be empty, and syncs it. */
  public void finish() {
    endRecords();
    long dataSize = written + unwritten.size();
    Block meta = new Block(new ByteWriter(128), 1);
    meta.add("fullfilter.rocksdb.BuiltinBloomFilter", addBlock(filter.toBytes()));
    byte[] indexHandle = addBlock(index.toBytes());
    meta.add("rocksdb.properties", addBlock(properties(dataSize)));
    byte[] metaHandle = addBlock(meta.toBytes());
    unwritten.writeByte(CRC32C_TYPE);
    unwritten.writeRaw(metaHandle, 0, metaHandle.length);
    int rest = FOOTER_HANDLES - metaHandle.length;
    unwritten.writeRaw(Arrays.copyOf(indexHandle, rest), 0, rest);
    writeInt(unwritten, TableFileReader.VERSION);
    unwritten.writeFixed(Long.reverseBytes(MAGIC));
    write(unwritten.size());
    try {
      file.getFD().sync();
    } catch (IOException e) {
      throw database.failure("write to", e);
    }
  }

  /** Moves the {@linkplain #finish finished} file into the database. */
  public void ingest() {
    database.ingest(family, path);
  }

  @Override
  public void close() {
    try {
      file.close();
      Files.deleteIfExists(path);
    } catch (IOException e) {
      // The next writer clears the folder.
    }
  }

  private void addKey(byte[] key, long kind, int valueLength) {
    if (unwritten.size() - records.start >= BLOCK_SIZE) {
      endRecords();
    }
    records.beginEntry(key.length + Long.BYTES, valueLength);
    lastKeyAt = unwritten.size();
    lastKeyLength = key.length + Long.BYTES;
    unwritten.writeRaw(key, 0, key.length);
    unwritten.writeFixed(kind);
    filter.add(key);
    count++;
    keyBytes += lastKeyLength;
    valueBytes += valueLength;
  }

  private void endRecords() {
    records.end();
    blocks++;
    byte[] handle = endBlock(records.start);
    index.add(Arrays.copyOfRange(unwritten.array(), lastKeyAt, lastKeyAt + lastKeyLength), handle);
    if (unwritten.size() >= WRITE_SIZE) {
      write(unwritten.size() / WRITE_SIZE * WRITE_SIZE);
    }
    records.start = unwritten.size();
  }

  private byte[] addBlock(byte[] block) {
    unwritten.writeRaw(block, 0, block.length);
    return endBlock(unwritten.size() - block.length);
  }

  /** Adds "not compressed" and a checksum, and gives the block's handle: its offset and size. */
  private byte[] endBlock(int start) {
    byte[] handle = varints(written + start, unwritten.size() - start);
    unwritten.writeByte(0);
    writeInt(unwritten, LogFile.masked(unwritten.array(), start, unwritten.size() - start));
    return handle;
  }

  /**
   * In the order of their names. RocksDB divides by some of the counts, so none may be left out.
   */
  private byte[] properties(long dataSize) {
    Block block = new Block(new ByteWriter(512), 1);
    block.add("rocksdb.block.based.table.index.type", new byte[Integer.BYTES]);
    block.add("rocksdb.comparator", "leveldb.BytewiseComparator".getBytes(UTF_8));
    block.add("rocksdb.compression", "NoCompression".getBytes(UTF_8));
    block.add("rocksdb.data.size", varints(dataSize));
    block.add("rocksdb.deleted.keys", varints(deletions));
    block.add("rocksdb.external_sst_file.global_seqno", new byte[Long.BYTES]);
    block.add("rocksdb.external_sst_file.version", new byte[] {2, 0, 0, 0});
    block.add("rocksdb.key.largest.seqno", varints(0));
    block.add("rocksdb.num.data.blocks", varints(blocks));
    block.add("rocksdb.num.entries", varints(count));
    block.add("rocksdb.raw.key.size", varints(keyBytes));
    block.add("rocksdb.raw.value.size", varints(valueBytes));
    block.add(TableFileReader.SEQUENCE, varints(database.latestWrite()));
    return block.toBytes();
  }

  private void write(int length) {
    byte[] bytes = unwritten.array();
    try {
      file.write(bytes, 0, length);
    } catch (IOException e) {
      throw database.failure("write to", e);
    }
    written += length;
    System.arraycopy(bytes, length, bytes, 0, unwritten.size() - length);
    unwritten.truncate(unwritten.size() - length);
  }

  private static byte[] varints(long... numbers) {
    ByteWriter out = new ByteWriter(20);
    for (long number : numbers) {
      out.writeVarint(number);
    }
    return out.toBytes();
  }

  private static void writeInt(ByteWriter out, int number) {
    out.writeFixed(Long.reverseBytes(number));
    out.truncate(out.size() - Integer.BYTES);
  }

  /** Entries, then the offsets of those at which a search may start, then the number of offsets. */
  private static final class Block {
    private final ByteWriter out;
    private final int interval;
    private final ByteWriter restarts = new ByteWriter(64);
    private int untilRestart;
    int start;

    Block(ByteWriter out, int interval) {
      this.out = out;
      this.interval = interval;
    }

    void beginEntry(int keyLength, int valueLength) {
      if (untilRestart-- == 0) {
        writeInt(restarts, out.size() - start);
        untilRestart = interval - 1;
      }
      // No bytes are shared with the key before: hashes have too few in common.
      out.writeByte(0);
      out.writeVarint(keyLength);
      out.writeVarint(valueLength);
    }

    void add(String name, byte[] value) {
      add(name.getBytes(UTF_8), value);
    }

    void add(byte[] key, byte[] value) {
      beginEntry(key.length, value.length);
      out.writeRaw(key, 0, key.length);
      out.writeRaw(value, 0, value.length);
    }

    void end() {
      out.writeRaw(restarts.array(), 0, restarts.size());
      writeInt(out, restarts.size() / Integer.BYTES);
      restarts.truncate(0);
      untilRestart = 0;
    }

    byte[] toBytes() {
      end();
      return out.toBytes();
    }
  }
}
