package dev.thunkgraph.store.protocol;

import dev.thunkgraph.hashing.bytes.ByteWriter;
import java.io.IOException;

/** A client's way to the owner, for one request at a time: a socket, or a call within a process. */
public interface Exchange extends AutoCloseable {
  /**
   * Sends a message, and returns the reply.
   *
   * @param onSilence is run now and then while there is none, and may throw to give up
   * @throws IOException if the owner has gone, which may or may not have done what was asked
   */
  byte[] exchange(ByteWriter message, Runnable onSilence) throws IOException;

  @Override
  void close();
}
