package dev.thunkgraph.cluster.jobs;

import com.google.common.base.Throwables;
import dev.thunkgraph.cluster.codec.MessageCodec;
import dev.thunkgraph.cluster.codec.SerializedException;
import dev.thunkgraph.graph.memo.Observed;
import dev.thunkgraph.graph.tasks.DetachedTask;
import dev.thunkgraph.hashing.bytes.ByteReader;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import dev.thunkgraph.store.MissingContentException;
import java.util.Optional;

/**
 * How one call of an operator ended on a worker: with a value, an expansion, an exception or
 * missing content.
 *
 * @param bytes the encoding of a value: the result, a {@link SerializedException}, or the {@link
 *     Ref} that is missing
 * @param reads the encoding of what an {@link Observed} body has read; otherwise empty
 */
@SuppressWarnings("ArrayRecordComponent")
public record CallOutcome(Kind kind, byte[] bytes, long nanos, byte[] reads) {
  private static final Kind[] KINDS = Kind.values();

  public enum Kind {
    VALUE,
    EXPANSION,
    THROWN,
    MISSING
  }

  public CallOutcome(Kind kind, byte[] bytes, long nanos) {
    this(kind, bytes, nanos, new byte[0]);
  }

  public CallOutcome with(Observed.Reads read) {
    return new CallOutcome(kind, bytes, nanos, MessageCodec.encode(read));
  }

  public Optional<Observed.Reads> observed() {
    return reads.length == 0
        ? Optional.empty()
        : Optional.of(MessageCodec.decode(reads, Observed.Reads.class));
  }

  /** Whether it may be given to another submitter that asks for the same call. */
  public boolean isShareable() {
    return isResult() && observed().map(Observed.Reads::isComplete).orElse(true);
  }

  public static CallOutcome of(DetachedTask.Result result, long nanos) {
    return new CallOutcome(
        result.isExpansion() ? Kind.EXPANSION : Kind.VALUE, result.value().toBytes(), nanos);
  }

  public static CallOutcome of(Throwable thrown, long nanos) {
    for (Throwable cause : Throwables.getCausalChain(thrown)) {
      if (cause instanceof MissingContentException missing) {
        return new CallOutcome(Kind.MISSING, MessageCodec.encode(missing.ref()), nanos);
      }
    }
    return new CallOutcome(Kind.THROWN, MessageCodec.encode(SerializedException.of(thrown)), nanos);
  }

  public boolean isResult() {
    return kind == Kind.VALUE || kind == Kind.EXPANSION;
  }

  @SuppressWarnings("EnumOrdinal") // Both ends run one version.
  public void write(ByteWriter out) {
    out.writeByte(kind.ordinal());
    out.writeBytes(bytes);
    out.writeVarint(nanos);
    out.writeBytes(reads);
  }

  public static CallOutcome read(ByteReader in) {
    return new CallOutcome(KINDS[in.readByte()], in.readBytes(), in.readVarint(), in.readBytes());
  }
}
