package dev.thunkgraph.store.keptfolders;

import dev.thunkgraph.hashing.Hash;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * The header of the index file beside a kept folder: which tree it holds, and how large it is. The
 * {@link FolderStamps} follow it. The file needs no checksum, since the header only suggests which
 * folder to look at, and a damaged stamp matches nothing.
 *
 * @param bytes as {@link ExpandedTree#bytes}
 * @param sketch as {@link ExpandedTree#sketch}
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
record FolderIndex(Hash tree, long bytes, long[] sketch) {
  private static final int HEAD = Hash.SIZE + Long.BYTES * (1 + ExpandedTree.SKETCH);

  /** Null if there is no index, which means that the folder was never finished. */
  static @Nullable FolderIndex read(Path file) {
    byte[] head;
    try (InputStream in = Files.newInputStream(file)) {
      head = in.readNBytes(HEAD);
    } catch (IOException absent) {
      return null;
    }
    if (head.length < HEAD) {
      return null;
    }
    ByteBuffer rest = ByteBuffer.wrap(head).position(Hash.SIZE);
    long bytes = rest.getLong();
    long[] sketch = new long[ExpandedTree.SKETCH];
    rest.asLongBuffer().get(sketch);
    return bytes > 0 && bytes < 1L << 50
        ? new FolderIndex(Hash.read(head, 0), bytes, sketch)
        : null;
  }

  static FolderStamps readStamps(Path file) {
    byte[] all;
    try {
      all = Files.readAllBytes(file);
    } catch (IOException soNothingIsKnown) {
      all = new byte[0];
    }
    ByteBuffer rest = ByteBuffer.wrap(all).position(Math.min(HEAD, all.length));
    long[] stamps = new long[rest.remaining() / Long.BYTES];
    rest.asLongBuffer().get(stamps);
    return new FolderStamps(stamps);
  }

  void write(Path file, FolderStamps stamps) throws IOException {
    ByteBuffer all = ByteBuffer.allocate(HEAD + Long.BYTES * stamps.sorted.length);
    all.put(tree.toBytes()).putLong(bytes).asLongBuffer().put(sketch).put(stamps.sorted);
    Files.write(file, all.array());
  }
}
