package dev.thunkgraph.commands.launch;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.thunkgraph.store.threads.Threads;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * A named pipe that carries standard output or standard error from a launcher's commands, and a
 * thread that copies each command's bytes to its log file. If a command wrote to the file itself,
 * {@code >/dev/stderr} would truncate it.
 *
 * <p>The launcher writes a random marker when a command has exited, and later bytes are dropped.
 * The pipe is free for another command only once all its writers have closed it.
 */
final class LogPipe implements Runnable {
  private static final Duration CLOSING = Duration.ofSeconds(1);

  final Path path;
  private final byte[] marker;
  private final Thread reader = Threads.create("log", this);
  private final Semaphore complete = new Semaphore(0);
  private final ByteBuffer buffer = ByteBuffer.allocate(1 << 16);
  private volatile @Nullable CommandLog file;
  private volatile @Nullable IOException problem;
  private @Nullable OutputStream log;

  /** Starts to read the named pipe at {@code path}. */
  LogPipe(Path path, String marker) {
    this.path = path;
    this.marker = marker.getBytes(US_ASCII);

    reader.start();
  }

  /** Whether no process of an earlier command can write to it any more. */
  boolean isFree() {
    return file == null;
  }

  /** Sends the next command's bytes to {@code file}. */
  void sendTo(CommandLog file) {
    this.file = file;
  }

  /** Waits until all before the marker is in the file. */
  void awaitMarker() throws IOException, InterruptedException {
    complete.acquire();
    IOException failure = problem;
    if (failure != null) {
      throw new IOException(
          "cannot keep what the command prints: " + failure.getMessage(), failure);
    }
  }

  /** Copies what has been read so far, whoever still holds the pipe, and reads no more. */
  void close() {
    if (!reader.isAlive()) {
      return;
    }
    reader.interrupt();
    // A reader that waits for a first writer takes no interrupt.
    try (RandomAccessFile writer = new RandomAccessFile(path.toFile(), "rw")) {
      Uninterruptibles.joinUninterruptibly(reader, CLOSING);
    } catch (IOException e) {
      problem = e;
    }
  }

  @Override
  public void run() {
    try {
      while (true) {
        try (FileChannel pipe = FileChannel.open(path)) {
          copyUntilMarker(pipe);
          while (pipe.read(buffer) >= 0) {
            buffer.clear();
          }
        }
        file = null;
      }
    } catch (IOException interruptedByClose) {
      problem = interruptedByClose;
      complete.release();
    }
  }

  private void copyUntilMarker(FileChannel pipe) throws IOException {
    int end = -1;
    try {
      while (end < 0 && pipe.read(buffer) >= 0) {
        end = findMarker();
        copy(end >= 0 ? end : startOfPartialMarker());
      }
    } finally {
      if (end < 0) {
        // A read that is interrupted may still have brought the marker.
        int late = findMarker();
        copy(late >= 0 ? late : buffer.position());
      }
      buffer.clear();
      closeLog();
    }
    if (end >= 0) {
      complete.release();
    }
  }

  private int findMarker() {
    byte[] bytes = buffer.array();
    for (int at = 0, last = buffer.position() - marker.length; at <= last; at++) {
      if (bytes[at] == marker[0]
          && Arrays.equals(bytes, at, at + marker.length, marker, 0, marker.length)) {
        return at;
      }
    }
    return -1;
  }

  /** The last bytes may be the start of the marker. All before them can be shown at once. */
  private int startOfPartialMarker() {
    int end = buffer.position();
    int at = Math.max(0, end - marker.length);
    while (!Arrays.equals(buffer.array(), at, end, marker, 0, end - at)) {
      at++;
    }
    return at;
  }

  /** After a failure the bytes are dropped, so that the command is not left waiting. */
  private void copy(int length) {
    try {
      if (problem == null && length > 0) {
        if (log == null) {
          log = Objects.requireNonNull(file).open();
        }
        log.write(buffer.array(), 0, length);
      }
    } catch (IOException e) {
      problem = e;
    }
    buffer.flip().position(length).compact();
  }

  private void closeLog() {
    try (OutputStream closing = log) {
      log = null;
    } catch (IOException e) {
      problem = e;
    }
  }
}
