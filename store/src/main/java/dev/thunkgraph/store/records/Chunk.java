package dev.thunkgraph.store.records;

import org.jspecify.annotations.Nullable;

/**
 * A piece of an object or of a run's record: the first {@code length} bytes of an array, which must
 * not be changed.
 */
@SuppressWarnings("ArrayRecordComponent")
public record Chunk(byte[] bytes, int length) {
  public static @Nullable Chunk of(byte @Nullable [] bytes) {
    return bytes == null ? null : new Chunk(bytes, bytes.length);
  }
}
