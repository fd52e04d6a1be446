package dev.thunkgraph.ir.jvm;

import dev.thunkgraph.graph.Content;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.TreeEntry;
import dev.thunkgraph.hashing.bytes.ByteReader;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/**
 * Stores a binary file losslessly as separate pieces, which other files may share, and one frame
 * with all the other bytes. Bytes of a piece can be blanked, and are then kept in the frame.
 */
public final class SplitBinary {
  private static final String FRAME = "frame";

  private final byte[] file;
  private final Content content;
  private final ByteWriter frame = new ByteWriter(1 << 10);
  private final Map<String, TreeEntry> parts = new HashMap<>();
  private int done;

  public SplitBinary(byte[] file, Content content) {
    this.file = file;
    this.content = content;
  }

  /** Cuts out the bytes from {@code start} to {@code end}, which come after all earlier pieces. */
  void cut(int start, int end, int... blanked) {
    byte[] piece = Arrays.copyOfRange(file, start, end);
    frame.writeBytes(Arrays.copyOfRange(file, done, start));
    frame.writeVarint(blanked.length);
    for (int offset : blanked) {
      frame.writeVarint(offset);
      frame.writeByte(piece[offset]);
      piece[offset] = 0;
    }
    parts.put(Integer.toString(parts.size()), new TreeEntry.File(content.put(piece), false));
    done = end;
  }

  /** The entries of the tree that {@link #restore} takes. */
  public Map<String, TreeEntry> finish() {
    frame.writeBytes(Arrays.copyOfRange(file, done, file.length));
    parts.put(FRAME, new TreeEntry.File(content.put(frame.toBytes()), false));
    return parts;
  }

  public static byte[] restore(Map<String, TreeEntry> parts, Content content) {
    ByteReader frame = new ByteReader(content.read(blob(parts, FRAME)));
    ByteWriter out = new ByteWriter(2 * frame.remaining());
    for (int number = 0; ; number++) {
      byte[] between = frame.readBytes();
      out.writeRaw(between, 0, between.length);
      if (frame.remaining() == 0) {
        return out.toBytes();
      }
      byte[] piece = content.read(blob(parts, Integer.toString(number)));
      int start = out.size();
      out.writeRaw(piece, 0, piece.length);
      for (int left = frame.readCount(); left > 0; left--) {
        out.array()[start + (int) frame.readVarint()] = (byte) frame.readByte();
      }
    }
  }

  private static Blob blob(Map<String, TreeEntry> parts, String name) {
    return ((TreeEntry.File) Objects.requireNonNull(parts.get(name))).blob();
  }
}
