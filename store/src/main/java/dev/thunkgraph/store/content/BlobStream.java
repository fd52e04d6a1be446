package dev.thunkgraph.store.content;

import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.store.MissingContentException;
import dev.thunkgraph.store.records.Chunk;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Objects;

/** Reads a stored blob as a stream. It throws {@link MissingContentException} on meeting damage. */
final class BlobStream extends InputStream {
  private final Blob blob;
  private final ObjectReader reader;
  private byte[] chunk = {};
  private int position;
  private int end;

  BlobStream(Blob blob, ObjectReader reader) {
    this.blob = blob;
    this.reader = reader;
    fill();
  }

  @Override
  public int read() {
    return fill() ? chunk[position++] & 0xFF : -1;
  }

  @Override
  public int read(byte[] to, int offset, int length) {
    Objects.checkFromIndexSize(offset, length, to.length);
    if (length == 0) {
      return 0;
    }
    if (!fill()) {
      return -1;
    }
    int count = Math.min(length, available());
    System.arraycopy(chunk, position, to, offset, count);
    position += count;
    return count;
  }

  @Override
  public int available() {
    return end - position;
  }

  @Override
  public long transferTo(OutputStream out) throws IOException {
    long total = 0;
    while (fill()) {
      out.write(chunk, position, available());
      total += available();
      position = end;
    }
    return total;
  }

  private boolean fill() {
    if (position == end && reader.hasNext()) {
      Chunk next = reader.next();
      if (next == null) {
        throw new MissingContentException(blob);
      }
      chunk = next.bytes();
      end = next.length();
      position = 0;
    }
    return position < end;
  }
}
