package dev.thunkgraph.store.disk;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.store.StoreException;
import dev.thunkgraph.store.errors.StoreErrors;
import dev.thunkgraph.store.records.Checksum;
import dev.thunkgraph.store.records.ObjectHead;
import dev.thunkgraph.store.records.RecordKey;
import dev.thunkgraph.store.storage.Storage;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.BiConsumer;

/** Writes the chunks of a large object to a file, which is deleted unless it is moved away. */
public final class LargeUpload implements Storage.Bulk {
  /** The system caches a file in larger pieces, and so for less, if its writes are aligned. */
  private static final int WRITE_SIZE = ObjectHead.CHUNK_SIZE;

  private final Path store;
  private final Path path;
  private final Hash owner;
  private final BiConsumer<byte[], byte[]> onCommit;

  /** Not a channel, which an interrupt would close. */
  private final OutputStream file;

  private final ByteBuffer unwritten = ByteBuffer.allocate(WRITE_SIZE + ObjectHead.STRIDE);
  private int chunks;

  /** {@code onCommit} is given the object's key and head once the file is whole. */
  public LargeUpload(Path store, Path path, Hash owner, BiConsumer<byte[], byte[]> onCommit) {
    this.store = store;
    this.path = path;
    this.owner = owner;
    this.onCommit = onCommit;
    try {
      file = new FileOutputStream(path.toFile());
    } catch (IOException e) {
      throw failure(e);
    }
  }

  @Override
  public void add(ByteBuffer chunk) {
    int start = unwritten.position();
    int length = chunk.remaining();
    unwritten.put(chunk);
    unwritten.putInt(
        Checksum.of(RecordKey.chunk(owner, chunks++), unwritten.array(), start, length));
    while (unwritten.position() >= WRITE_SIZE) {
      write(WRITE_SIZE);
    }
  }

  private void write(int length) {
    try {
      file.write(unwritten.array(), 0, length);
    } catch (IOException e) {
      throw failure(e);
    }
    unwritten.flip().position(length).compact();
  }

  @Override
  public void commit(byte[] key, byte[] head) {
    write(unwritten.position());
    try {
      file.close();
    } catch (IOException e) {
      throw failure(e);
    }
    onCommit.accept(key, head);
  }

  @Override
  public void close() {
    try {
      file.close();
      Files.deleteIfExists(path);
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private StoreException failure(IOException e) {
    return StoreErrors.cannotUse("write to", store, e);
  }
}
