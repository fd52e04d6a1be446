package dev.thunkgraph.store.records;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The last four bytes of every record: a CRC-32C of its key and value. RocksDB checks its files;
 * this catches what was wrong before it got into one.
 */
public final class Checksum {
  public static final int SIZE = 4;

  private Checksum() {}

  public static byte[] append(byte[] key, byte[] value) {
    byte[] record = Arrays.copyOf(value, value.length + SIZE);
    ByteBuffer.wrap(record).putInt(value.length, of(key, value, value.length));
    return record;
  }

  /** The value in a record; null if it does not match. */
  public static byte @Nullable [] strip(byte[] key, byte[] record, int recordLength) {
    return holds(key, record, recordLength) ? Arrays.copyOf(record, recordLength - SIZE) : null;
  }

  public static boolean holds(byte[] key, byte[] record, int recordLength) {
    int length = recordLength - SIZE;
    return length >= 0 && ByteBuffer.wrap(record).getInt(length) == of(key, record, length);
  }

  public static int of(byte[] key, byte[] value, int length) {
    return of(key, value, 0, length);
  }

  public static int of(byte[] key, byte[] value, int offset, int length) {
    CRC32C crc = new CRC32C();
    crc.update(key, 0, key.length);
    crc.update(value, offset, length);
    return (int) crc.getValue();
  }
}
