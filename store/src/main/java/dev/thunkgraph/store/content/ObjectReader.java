package dev.thunkgraph.store.content;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Hasher;
import dev.thunkgraph.store.StoreException;
import dev.thunkgraph.store.records.Chunk;
import dev.thunkgraph.store.records.ObjectHead;
import dev.thunkgraph.store.records.RecordKey;
import dev.thunkgraph.store.storage.Storage;
import dev.thunkgraph.store.threads.BackgroundTasks;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * Reads the chunks of a stored object in order. Each has passed its checksum, and the last is
 * returned only if the whole object matches its digest. For a large object, other threads read and
 * hash ahead.
 */
public final class ObjectReader {
  private static final int CHUNKS_IN_GROUP = 4;
  private static final int GROUPS_AHEAD = 4;
  private static final int CHUNKS_AHEAD = CHUNKS_IN_GROUP * GROUPS_AHEAD;

  private static final int MAX_ARRAY = Integer.MAX_VALUE - 16;

  private final Storage storage;
  private final Hasher hasher;
  private final Hash hash;
  private final ObjectHead head;
  private final Runnable drop;
  private final @Nullable Ahead ahead;
  private int index;
  private boolean damaged;

  ObjectReader(Storage storage, Hasher hasher, Hash hash, ObjectHead head, Runnable drop) {
    this.storage = storage;
    this.hasher = hasher;
    this.hash = hash;
    this.head = head;
    this.drop = drop;
    this.ahead = head.isBulk() ? new Ahead() : null;
  }

  public boolean hasNext() {
    return index < head.chunks();
  }

  /** The next chunk, good until the next call and not to be changed; null from damage on. */
  public @Nullable Chunk next() {
    if (damaged) {
      return null;
    }
    Chunk chunk = ahead != null ? ahead.next() : checked(fetch(), index);
    if (chunk != null) {
      index++;
      return chunk;
    }
    damaged = true;
    drop.run();
    return null;
  }

  /** The whole object, from its start; null if it is damaged. */
  public byte @Nullable [] readAll() {
    if (head.isInline()) {
      return next() == null ? null : head.rest();
    }
    if (head.size() > MAX_ARRAY) {
      throw new StoreException(
          hash.abbreviated()
              + " has "
              + head.size()
              + " bytes, too many for an array: open it as a stream");
    }
    ByteBuffer all = ByteBuffer.allocate((int) head.size());
    while (hasNext()) {
      Chunk chunk = next();
      if (chunk == null) {
        return null;
      }
      all.put(chunk.bytes(), 0, chunk.length());
    }
    return all.array();
  }

  private @Nullable Chunk fetch() {
    return Chunk.of(
        head.isInline() ? head.rest() : storage.get(RecordKey.chunk(head.owner(), index)));
  }

  /** Hashes the chunks, which must come in order; null for one that is not right. */
  private @Nullable Chunk checked(@Nullable Chunk chunk, int number) {
    long left = head.size() - (long) number * ObjectHead.CHUNK_SIZE;
    if (chunk == null || chunk.length() != Math.min(left, ObjectHead.CHUNK_SIZE)) {
      return null;
    }
    hasher.update(chunk.bytes(), 0, chunk.length());
    return left > chunk.length() || hasher.finish().equals(hash) ? chunk : null;
  }

  /** Groups of chunks that are being read and checked. */
  private final class Ahead {
    private final Deque<Future<@Nullable Chunk[]>> groups = new ArrayDeque<>();
    private final byte[][] buffers = new byte[CHUNKS_AHEAD][];
    private @Nullable Chunk[] current = {};
    private int asked;

    @Nullable Chunk next() {
      if (index % CHUNKS_IN_GROUP == 0) {
        // Only now is the caller done with the buffers of the group before.
        while (groups.size() < GROUPS_AHEAD && asked < head.chunks()) {
          ask(asked, Math.min(CHUNKS_IN_GROUP, head.chunks() - asked));
        }
        current = BackgroundTasks.await(groups.element());
        Future<?> unused = groups.remove();
      }
      return current[index % CHUNKS_IN_GROUP];
    }

    private void ask(int first, int count) {
      Future<?> previous = groups.peekLast();
      groups.add(
          storage
              .background()
              .submit(
                  () -> {
                    @Nullable Chunk[] chunks = read(first, count);
                    if (previous != null) {
                      BackgroundTasks.await(previous);
                    }
                    return check(first, chunks);
                  }));
      asked += count;
    }

    private @Nullable Chunk[] read(int first, int count) {
      @Nullable Chunk[] chunks = new Chunk[count];
      for (int at = 0; at < count; at++) {
        int slot = (first + at) % CHUNKS_AHEAD;
        if (buffers[slot] == null) {
          buffers[slot] = new byte[ObjectHead.STRIDE];
        }
        chunks[at] = storage.getChunk(RecordKey.chunk(head.owner(), first + at), buffers[slot]);
      }
      return chunks;
    }

    private @Nullable Chunk[] check(int first, @Nullable Chunk[] chunks) {
      for (int at = 0; at < chunks.length; at++) {
        chunks[at] = checked(chunks[at], first + at);
      }
      return chunks;
    }
  }
}
