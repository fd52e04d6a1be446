package dev.thunkgraph.ir.text;

import dev.thunkgraph.graph.Content;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.MalformedDataException;
import dev.thunkgraph.hashing.bytes.ByteReader;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import java.util.zip.DataFormatException;
import java.util.zip.Deflater;
import java.util.zip.Inflater;

/**
 * Stores and reads deflated blobs. They are used for data that is mostly mangled names, which would
 * take more room than the code.
 */
public final class CompressedBlobs {
  private static final int STEP = 1 << 16;

  private CompressedBlobs() {}

  public static Blob put(ByteWriter bytes, Content content) {
    ByteWriter out = new ByteWriter(bytes.size() / 4 + 64);
    out.writeVarint(bytes.size());
    Deflater deflater = new Deflater(Deflater.BEST_SPEED, true);
    try {
      deflater.setInput(bytes.array(), 0, bytes.size());
      deflater.finish();
      byte[] step = new byte[Math.min(STEP, bytes.size() + 64)];
      while (!deflater.finished()) {
        out.writeRaw(step, 0, deflater.deflate(step));
      }
    } finally {
      deflater.end();
    }
    return content.put(out.toBytes());
  }

  public static byte[] read(Blob blob, Content content) {
    byte[] packed = content.read(blob);
    ByteReader in = new ByteReader(packed);
    byte[] bytes = new byte[(int) in.readVarint()];
    Inflater inflater = new Inflater(true);
    try {
      inflater.setInput(packed, in.position(), in.remaining());
      // In steps, since garbage collection is blocked during each native call.
      for (int at = 0, read; at < bytes.length; at += read) {
        read = inflater.inflate(bytes, at, Math.min(4 * STEP, bytes.length - at));
        if (read == 0) {
          throw new DataFormatException();
        }
      }
      return bytes;
    } catch (DataFormatException e) {
      throw new MalformedDataException(blob + " is not compressed data");
    } finally {
      inflater.end();
    }
  }
}
