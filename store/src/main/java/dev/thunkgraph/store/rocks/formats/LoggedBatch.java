package dev.thunkgraph.store.rocks.formats;

import dev.thunkgraph.hashing.MalformedDataException;
import dev.thunkgraph.hashing.bytes.ByteReader;
import dev.thunkgraph.store.records.Checksum;
import dev.thunkgraph.store.records.ColumnFamily;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/** A record of RocksDB's log: writes that were made together, and are numbered in a row. */
public final class LoggedBatch {
  private static final int HEADER_SIZE = 12;
  private static final int DELETE = 0;
  private static final int PUT = 1;

  /** Added to either, if the number of a column family other than the first follows. */
  private static final int IN_FAMILY = 4;

  /** Receives writes. The value is null for a removal. */
  public interface Visitor {
    void visit(ColumnFamily family, long sequence, byte[] key, byte @Nullable [] value);
  }

  private LoggedBatch() {}

  public static long firstSequence(byte[] batch) {
    return ByteBuffer.wrap(batch).order(ByteOrder.LITTLE_ENDIAN).getLong();
  }

  public static int count(byte[] batch) {
    return ByteBuffer.wrap(batch).order(ByteOrder.LITTLE_ENDIAN).getInt(Long.BYTES);
  }

  /** Of a batch that is not intact, only what passes its own checksum, which no removal has. */
  public static void read(byte[] batch, boolean isIntact, Visitor visitor) {
    try {
      ByteReader in = new ByteReader(batch);
      in.skip(HEADER_SIZE);
      for (long sequence = firstSequence(batch); in.remaining() > 0; sequence++) {
        int tag = in.readByte();
        boolean isReduction = (tag & IN_FAMILY) != 0 && in.readVarint() != 0;
        ColumnFamily family = isReduction ? ColumnFamily.REDUCTIONS : ColumnFamily.RECORDS;
        byte[] key = in.readBytes();
        if ((tag & ~IN_FAMILY) == PUT) {
          byte[] record = in.readBytes();
          byte[] value = Checksum.strip(key, record, record.length);
          if (value != null && key.length > 0) {
            visitor.visit(family, sequence, key, value);
          }
        } else if ((tag & ~IN_FAMILY) == DELETE && isIntact) {
          visitor.visit(family, sequence, key, null);
        }
      }
    } catch (MalformedDataException damaged) {
      // Nothing tells where the next write begins.
    }
  }
}
