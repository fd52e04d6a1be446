package dev.thunkgraph.cluster;

import com.google.common.base.Throwables;
import dev.thunkgraph.graph.DetachedTask;
import dev.thunkgraph.graph.Observed;
import dev.thunkgraph.hashing.ByteReader;
import dev.thunkgraph.hashing.ByteWriter;
import dev.thunkgraph.store.MissingContentException;
import java.util.Optional;

/**
 * How one call ended.
 *
 * @param bytes the encoding of a value: the result, a {@link Thrown}, or the {@link Ref} that is
 *     missing
 * @param reads the encoding of what an {@link Observed} body has read; otherwise empty
 */
@SuppressWarnings("ArrayRecordComponent")
record Outcome(Kind kind, byte[] bytes, long nanos, byte[] reads) {
  private static final Kind[] KINDS = Kind.values();

  enum Kind {
    VALUE,
    EXPANSION,
    THROWN,
    MISSING
  }

  Outcome(Kind kind, byte[] bytes, long nanos) {
    this(kind, bytes, nanos, new byte[0]);
  }

  Outcome with(Observed.Reads read) {
    return new Outcome(kind, bytes, nanos, Wire.encode(read));
  }

  Optional<Observed.Reads> observed() {
    return reads.length == 0
        ? Optional.empty()
        : Optional.of(Wire.decode(reads, Observed.Reads.class));
  }

  /** Whether it may answer another's order. */
  boolean isShareable() {
    return isResult() && observed().map(Observed.Reads::isComplete).orElse(true);
  }

  static Outcome of(DetachedTask.Result result, long nanos) {
    return new Outcome(
        result.isExpansion() ? Kind.EXPANSION : Kind.VALUE, result.value().toBytes(), nanos);
  }

  static Outcome of(Throwable thrown, long nanos) {
    for (Throwable cause : Throwables.getCausalChain(thrown)) {
      if (cause instanceof MissingContentException missing) {
        return new Outcome(Kind.MISSING, Wire.encode(missing.ref()), nanos);
      }
    }
    return new Outcome(Kind.THROWN, Wire.encode(Thrown.of(thrown)), nanos);
  }

  boolean isResult() {
    return kind == Kind.VALUE || kind == Kind.EXPANSION;
  }

  @SuppressWarnings("EnumOrdinal") // Both ends run one version.
  void write(ByteWriter out) {
    out.writeByte(kind.ordinal());
    out.writeBytes(bytes);
    out.writeVarint(nanos);
    out.writeBytes(reads);
  }

  static Outcome read(ByteReader in) {
    return new Outcome(KINDS[in.readByte()], in.readBytes(), in.readVarint(), in.readBytes());
  }
}
