package dev.thunkgraph.store.rocks.formats;

import dev.thunkgraph.hashing.bytes.ByteWriter;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.zip.CRC32C;

/**
 * Reads RocksDB's log format, which its manifest has too: blocks of 32 KiB that hold fragments of
 * records, each after a checksum, a length and a type. RocksDB's own reader passes over a block of
 * zeros in silence.
 */
public final class LogFile {
  private static final int BLOCK_SIZE = 32 << 10;
  private static final int HEADER_SIZE = 7;
  private static final int WHOLE = 1;
  private static final int FIRST = 2;
  private static final int MIDDLE = 3;
  private static final int LAST = 4;

  /** Receives records, and what is left of those that are not intact. */
  public interface Visitor {
    void visit(byte[] record, boolean isIntact);
  }

  private final Visitor visitor;
  private final ByteWriter record = new ByteWriter(256);
  private boolean isInRecord;
  private boolean isIntact = true;
  private boolean followsZeros;
  private boolean isDamaged;
  private long length;

  private LogFile(Visitor visitor) {
    this.visitor = visitor;
  }

  public static LogFile read(Path file, Visitor visitor) throws IOException {
    LogFile log = new LogFile(visitor);
    try (InputStream in = Files.newInputStream(file)) {
      int size = BLOCK_SIZE;
      for (long start = 0; size == BLOCK_SIZE; start += size) {
        byte[] block = in.readNBytes(BLOCK_SIZE);
        size = block.length;
        log.readBlock(ByteBuffer.wrap(block).order(ByteOrder.LITTLE_ENDIAN), start);
      }
    }
    log.endRecord(false);
    return log;
  }

  /** Writes and syncs a short record after the first {@code length} bytes. */
  static void append(Path file, long length, byte[] record) throws IOException {
    ByteBuffer out = ByteBuffer.allocate(3 * HEADER_SIZE + record.length);
    int room = (int) (BLOCK_SIZE - length % BLOCK_SIZE) - HEADER_SIZE;
    if (room < 0) {
      out.position(room + HEADER_SIZE);
    }
    if (room < 0 || room >= record.length) {
      addFragment(out, WHOLE, record);
    } else {
      addFragment(out, FIRST, Arrays.copyOf(record, room));
      addFragment(out, LAST, Arrays.copyOfRange(record, room, record.length));
    }
    try (RandomAccessFile log = new RandomAccessFile(file.toFile(), "rw")) {
      log.setLength(length);
      log.seek(length);
      log.write(out.array(), 0, out.position());
      log.getFD().sync();
    }
  }

  private static void addFragment(ByteBuffer out, int type, byte[] bytes) {
    int at = out.position();
    out.order(ByteOrder.LITTLE_ENDIAN).putInt(0).putChar((char) bytes.length);
    out.put((byte) type).put(bytes);
    out.putInt(at, masked(out.array(), out.arrayOffset() + at + HEADER_SIZE - 1, bytes.length + 1));
  }

  /** Whether anything is wrong but an unfinished last record, which a kill leaves. */
  public boolean isDamaged() {
    return isDamaged;
  }

  /** Where the last intact record ends. */
  public long length() {
    return length;
  }

  /** RocksDB stores a CRC-32C in this form. */
  public static int masked(byte[] bytes, int offset, int length) {
    CRC32C crc = new CRC32C();
    crc.update(bytes, offset, length);
    return Integer.rotateRight((int) crc.getValue(), 15) + 0xA282EAD8;
  }

  private void readBlock(ByteBuffer block, long start) {
    while (block.remaining() >= HEADER_SIZE) {
      int checksum = block.getInt();
      int size = block.getChar();
      int type = block.get();
      if (checksum == 0 && size == 0 && type == 0) {
        skipZeros(block);
        return;
      }
      int at = block.position();
      boolean continues = type == MIDDLE || type == LAST;
      boolean isCut = size > block.remaining();
      boolean holds =
          !isCut && checksum == masked(block.array(), block.arrayOffset() + at - 1, size + 1);
      isDamaged |= followsZeros || (isCut ? at + size > BLOCK_SIZE : !holds);
      size = Math.min(size, block.remaining());
      block.position(at + size);
      isDamaged |= continues != isInRecord;
      if (!continues) {
        endRecord(false);
      } else if (!isInRecord) {
        continue;
      }
      isInRecord = true;
      record.writeRaw(block.array(), block.arrayOffset() + at, size);
      isIntact &= holds;
      if (type != FIRST && type != MIDDLE) {
        length = isIntact ? start + block.position() : length;
        endRecord(isIntact);
      }
    }
  }

  /** After a loss of power a file may end in zeros, which is as if it were shorter. */
  private void skipZeros(ByteBuffer block) {
    followsZeros = true;
    while (block.hasRemaining()) {
      isDamaged |= block.get() != 0;
    }
    endRecord(false);
  }

  private void endRecord(boolean isWhole) {
    if (record.size() > 0) {
      visitor.visit(record.toBytes(), isWhole);
    }
    record.truncate(0);
    isInRecord = false;
    isIntact = true;
  }
}
