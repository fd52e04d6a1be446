package dev.thunkgraph.store.protocol;

import dev.thunkgraph.hashing.bytes.ByteWriter;

/**
 * What a client may ask. A message is {@link #VERSION}, the number of one of these, and its
 * arguments. A reply is {@link #DONE} and the result, or else the kind of a failure and its text.
 *
 * <p>A client sends a request again if the owner ends before it has answered. So each must be safe
 * to repeat, and each write survives a kill before it is answered.
 *
 * <p>A client has one connection for its session. Each message there has the client's {@link
 * SessionChanges} before the arguments, and each reply has the {@link OwnerState} before the
 * result. A request that may take long has a connection of its own, and neither of those.
 */
public enum Request {
  /** Begins or resumes a session: the name of the client's lease, its digest, and its runs. */
  JOIN,
  /** Only carries changes. */
  NOTHING,
  /** Gives a number that changes when others write reductions, and the operators of theirs. */
  CATCH_UP,
  /** Gives that number, and the filter of all keys if there is one within a given size. */
  COPY_KEYS,
  GET,
  PAGE,
  WRITE,
  COMPARE_AND_SET,
  ADD_LARGE_FILE,
  BEGIN_RUN,
  DROP_WINNERS,
  DISTRUST_WINNERS,
  SIZE,
  LOSSES,
  // These have a connection of their own.
  PIN,
  MOVE_PIN,
  UNPIN,
  SYNC_PINS,
  COLLECT,
  AWAIT_COLLECTION,
  VERIFY,
  REPAIR;

  /** It changes with any message. Processes that differ in it do not share a store. */
  public static final int VERSION = 2;

  public static final int DONE = 0;
  public static final int FAILED = 1;
  public static final int BAD_ARGUMENT = 2;

  public boolean isOfSession() {
    return compareTo(PIN) < 0;
  }

  /** The start of its message. */
  public ByteWriter begin() {
    ByteWriter out = new ByteWriter(128);
    out.writeByte(VERSION);
    Fields.writeConstant(out, this);
    return out;
  }
}
