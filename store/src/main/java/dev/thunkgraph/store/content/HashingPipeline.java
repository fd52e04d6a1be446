package dev.thunkgraph.store.content;

import dev.thunkgraph.hashing.Hasher;
import dev.thunkgraph.store.records.ObjectHead;
import dev.thunkgraph.store.threads.BackgroundTasks;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Future;
import java.util.function.Consumer;

/**
 * Reads a long stream in chunks while another thread hashes them. Hashing is the slowest part, so
 * the reading thread also hands the chunks to their receiver, while they are in its core's cache.
 */
public final class HashingPipeline {
  /** A thread that is woken for much less than a millisecond of work stays on its waker's core. */
  private static final int CHUNKS_IN_GROUP = 8;

  /** Enough to ride out a short stall of the disk. */
  private static final int GROUPS_IN_FLIGHT = 3;

  private record Group(List<byte[]> chunks, Future<?> hashed) {}

  private final Hasher hasher;
  private final Consumer<ByteBuffer> receiver;
  private final BackgroundTasks background;
  private final Deque<Group> inFlight = new ArrayDeque<>();
  private final Deque<byte[]> spares = new ArrayDeque<>();
  private long size;

  /** The receiver is given every chunk in order, and must not keep or change one. */
  public HashingPipeline(BackgroundTasks background, Hasher hasher, Consumer<ByteBuffer> receiver) {
    this.background = background;
    this.hasher = hasher;
    this.receiver = receiver;
  }

  /**
   * Passes on some whole chunks, then the rest of the stream, and returns how many bytes that was.
   * If it throws, the hasher may still be in use.
   */
  public long transfer(List<byte[]> first, InputStream in) throws IOException {
    for (int at = 0; at < first.size(); at += CHUNKS_IN_GROUP) {
      send(first.subList(at, Math.min(first.size(), at + CHUNKS_IN_GROUP)));
    }
    for (boolean hasMore = true; hasMore; ) {
      List<byte[]> chunks = new ArrayList<>();
      hasMore = read(in, chunks);
      send(chunks);
    }
    while (!inFlight.isEmpty()) {
      awaitOldest();
    }
    return size;
  }

  /** Fills a group; false at the end of the stream. */
  private boolean read(InputStream in, List<byte[]> chunks) throws IOException {
    if (inFlight.size() >= GROUPS_IN_FLIGHT
        || (!inFlight.isEmpty() && inFlight.element().hashed.isDone())) {
      awaitOldest();
    }
    while (chunks.size() < CHUNKS_IN_GROUP) {
      byte[] chunk = spares.isEmpty() ? new byte[ObjectHead.CHUNK_SIZE] : spares.pop();
      int length = in.readNBytes(chunk, 0, chunk.length);
      if (length < chunk.length) {
        if (length > 0) {
          chunks.add(Arrays.copyOf(chunk, length));
        }
        return false;
      }
      chunks.add(chunk);
    }
    return true;
  }

  private void send(List<byte[]> chunks) {
    Group previous = inFlight.peekLast();
    Runnable hash =
        () -> {
          if (previous != null) {
            BackgroundTasks.await(previous.hashed);
          }
          chunks.forEach(chunk -> hasher.update(chunk, 0, chunk.length));
        };
    inFlight.add(new Group(chunks, background.run(hash)));
    for (byte[] chunk : chunks) {
      receiver.accept(ByteBuffer.wrap(chunk));
      size += chunk.length;
    }
  }

  private void awaitOldest() {
    Group oldest = inFlight.remove();
    BackgroundTasks.await(oldest.hashed);
    spares.addAll(oldest.chunks);
  }
}
