package dev.thunkgraph.store;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/**
 * Reads a long stream while other threads hash and write it. Each stage has a thread, and is given
 * every chunk in order; it must not keep one.
 */
final class Relay {
  /** A thread that is woken for less than a millisecond of work stays on its waker's core. */
  static final int CHUNKS_IN_GROUP = 8;

  /** Enough to ride out a short stall of the disk. */
  private static final int GROUPS_IN_FLIGHT = 8;

  private record Stage(Consumer<byte[]> work, Executor thread) {}

  private record Group(List<byte[]> chunks, CompletableFuture<?> done) {}

  private final List<Stage> stages = new ArrayList<>();
  private final Deque<Group> inFlight = new ArrayDeque<>();
  private final Deque<byte[]> spares = new ArrayDeque<>();
  private long size;

  Relay to(String name, Consumer<byte[]> work) {
    stages.add(new Stage(work, Background.pool("thunkgraph-store-".concat(name), 1)));
    return this;
  }

  /**
   * Passes on some whole chunks, then the rest of the stream, and returns how many bytes that was.
   * Whether it returns or throws, the stages have ended.
   */
  long pump(List<byte[]> first, InputStream in) throws IOException {
    try {
      send(first);
      for (boolean hasMore = true; hasMore; ) {
        List<byte[]> chunks = new ArrayList<>();
        hasMore = read(in, chunks);
        send(chunks);
      }
      while (!inFlight.isEmpty()) {
        awaitOldest();
      }
      return size;
    } finally {
      for (Group group : inFlight) {
        group.done.handle((result, failure) -> result).join();
      }
    }
  }

  /** Fills a group; false at the end of the stream. */
  private boolean read(InputStream in, List<byte[]> chunks) throws IOException {
    if (inFlight.size() == GROUPS_IN_FLIGHT) {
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
    CompletableFuture<?>[] tasks = new CompletableFuture<?>[stages.size()];
    for (int at = 0; at < tasks.length; at++) {
      Stage stage = stages.get(at);
      tasks[at] = CompletableFuture.runAsync(() -> chunks.forEach(stage.work), stage.thread);
    }
    inFlight.add(new Group(chunks, CompletableFuture.allOf(tasks)));
    for (byte[] chunk : chunks) {
      size += chunk.length;
    }
  }

  private void awaitOldest() {
    Group oldest = inFlight.remove();
    Background.await(oldest.done);
    spares.addAll(oldest.chunks);
  }
}
