package dev.thunkgraph.cluster.codec;

import com.google.common.base.Throwables;
import dev.thunkgraph.cluster.ClusterException;
import java.io.IOException;

/**
 * An exception in the form in which it is sent to another process, with its stack trace as a
 * fallback.
 *
 * @param bytes empty if it could not be written
 */
@SuppressWarnings("ArrayRecordComponent")
public record SerializedException(byte[] bytes, String trace) {
  public static SerializedException of(Throwable thrown) {
    byte[] bytes;
    try {
      bytes = ClosureCodec.write(thrown);
    } catch (IOException | RuntimeException | StackOverflowError e) {
      bytes = new byte[0];
    }
    return new SerializedException(bytes, Throwables.getStackTraceAsString(thrown));
  }

  /** The exception itself, or else one that has its text. */
  public Throwable restore(ClassLoader loader) {
    try {
      return (Throwable) ClosureCodec.read(bytes, loader);
    } catch (IOException | ClassNotFoundException | RuntimeException | LinkageError e) {
      return new ClusterException(trace.strip());
    }
  }
}
