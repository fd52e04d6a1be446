package dev.thunkgraph.cluster.transfer;

import dev.thunkgraph.cluster.ignite.Rpc;
import dev.thunkgraph.hashing.Ref;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/** Reads a download from another node's {@link ContentServer}, and prefetches one chunk. */
final class RemoteContentStream extends InputStream {
  /** The other node has left, or has found its content damaged. */
  static final class BrokenException extends IOException {
    BrokenException(Throwable cause) {
      super(cause);
    }
  }

  private final Rpc rpc;
  private final UUID node;
  private @Nullable CompletableFuture<ContentServer.Chunk> coming;
  private ByteBuffer chunk = ByteBuffer.allocate(0);

  RemoteContentStream(Rpc rpc, UUID node, List<Ref> refs) {
    this.rpc = rpc;
    this.node = node;
    this.coming = rpc.call(node, new ContentServer.Pull(refs));
  }

  @Override
  public int read() throws IOException {
    return fill() ? chunk.get() & 0xFF : -1;
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    if (length == 0) {
      return 0;
    }
    if (!fill()) {
      return -1;
    }
    int count = Math.min(length, chunk.remaining());
    chunk.get(into, offset, count);
    return count;
  }

  private boolean fill() throws IOException {
    while (!chunk.hasRemaining() && coming != null) {
      try {
        ContentServer.Chunk next = coming.get();
        coming = next.isLast() ? null : rpc.call(node, new ContentServer.More(next.stream()));
        chunk = ByteBuffer.wrap(next.bytes());
      } catch (ExecutionException e) {
        throw new BrokenException(e);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new InterruptedIOException();
      }
    }
    return chunk.hasRemaining();
  }

  @Override
  public void close() {
    if (coming != null) {
      var unused = coming.thenAccept(next -> rpc.tell(node, new ContentServer.Drop(next.stream())));
      coming = null;
    }
  }
}
