package dev.thunkgraph.store.protocol;

import dev.thunkgraph.hashing.bytes.ByteWriter;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One end of a connection to a store's socket. Each message is a u32 length and so many bytes. A
 * client's channel does not block, since an interrupt would close one that does.
 */
public final class SocketConnection implements Exchange {
  private static final long SILENCE_MILLIS = 50;

  /** The JDK copies each read and write through a direct buffer of its size, and keeps that. */
  private static final int MOST_AT_ONCE = 256 << 10;

  private static final int USUAL_SIZE = 8 << 10;

  private final SocketChannel channel;

  /** Null at the owner's end. */
  private final @Nullable SelectionKey key;

  private final ByteBuffer start = ByteBuffer.allocateDirect(USUAL_SIZE);

  private SocketConnection(SocketChannel channel, @Nullable SelectionKey key) {
    this.channel = channel;
    this.key = key;
  }

  public static SocketConnection ofOwner(SocketChannel accepted) {
    return new SocketConnection(accepted, null);
  }

  /** For a channel that does not block. */
  static SocketConnection ofClient(SocketChannel connected) throws IOException {
    return new SocketConnection(connected, connected.register(Selector.open(), 0));
  }

  @Override
  public byte[] exchange(ByteWriter message, Runnable onSilence) throws IOException {
    send(message, onSilence);
    await(SelectionKey.OP_READ, onSilence);
    return receive(onSilence);
  }

  public void send(ByteWriter message, Runnable onSilence) throws IOException {
    int size = message.size();
    int sent = Math.min(size, USUAL_SIZE - Integer.BYTES);
    write(start.clear().putInt(size).put(message.array(), 0, sent).flip(), onSilence);
    for (int length; sent < size; sent += length) {
      length = Math.min(MOST_AT_ONCE, size - sent);
      write(ByteBuffer.wrap(message.array(), sent, length), onSilence);
    }
  }

  /** The other end sends nothing more until it has had an answer. */
  public byte[] receive(Runnable onSilence) throws IOException {
    start.clear();
    while (start.position() < Integer.BYTES) {
      read(start, onSilence);
    }
    int size = start.flip().getInt();
    int received = start.remaining();
    if (size < received) {
      throw new IOException("a message is longer than it says");
    }
    // The array grows with what arrives, whatever the length claims.
    byte[] message = new byte[Math.min(size, MOST_AT_ONCE)];
    start.get(message, 0, received);
    while (received < size) {
      if (received == message.length) {
        message = Arrays.copyOf(message, (int) Math.min(size, 4L * received));
      }
      int most = Math.min(MOST_AT_ONCE, message.length - received);
      received += read(ByteBuffer.wrap(message, received, most), onSilence);
    }
    return message;
  }

  private void write(ByteBuffer bytes, Runnable onSilence) throws IOException {
    while (bytes.hasRemaining()) {
      if (channel.write(bytes) == 0) {
        await(SelectionKey.OP_WRITE, onSilence);
      }
    }
  }

  private int read(ByteBuffer into, Runnable onSilence) throws IOException {
    int count;
    while ((count = channel.read(into)) == 0) {
      await(SelectionKey.OP_READ, onSilence);
    }
    if (count < 0) {
      throw new EOFException();
    }
    return count;
  }

  /** An interrupt stays pending. */
  private void await(int operation, Runnable onSilence) throws IOException {
    Selector selector = Objects.requireNonNull(key).interestOps(operation).selector();
    while (true) {
      boolean interrupted = Thread.interrupted();
      int ready;
      try {
        ready = selector.select(selected -> {}, SILENCE_MILLIS);
      } finally {
        if (interrupted) {
          Thread.currentThread().interrupt();
        }
      }
      if (ready > 0) {
        return;
      }
      onSilence.run();
    }
  }

  @Override
  public void close() {
    try (channel) {
      if (key != null) {
        key.selector().close();
      }
    } catch (IOException e) {
      // Nothing more is sent or read either way.
    }
  }
}
