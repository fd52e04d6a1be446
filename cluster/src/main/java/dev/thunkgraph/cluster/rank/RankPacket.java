package dev.thunkgraph.cluster.rank;

import dev.thunkgraph.hashing.bytes.ByteReader;
import dev.thunkgraph.hashing.bytes.ByteWriter;

/**
 * One message between two ranks: an active message, a key to fulfil, or a step in detecting that a
 * join has ended.
 *
 * @param phase how many joins its sender had finished
 * @param name of an active message
 */
@SuppressWarnings("ArrayRecordComponent")
record RankPacket(Kind kind, int phase, String name, byte[] payload) {
  private static final Kind[] KINDS = Kind.values();

  enum Kind {
    MESSAGE,
    FULFIL,
    /** Rank 0 asks for a rank's counts, once that is idle. */
    PROBE,
    COUNTS,
    FINISH,
    /** The sender's program has returned. */
    GONE,
    /** The rank's own part of the family has no task left, or has failed. */
    IDLE
  }

  RankPacket(Kind kind, int phase) {
    this(kind, phase, "", new byte[0]);
  }

  @SuppressWarnings("EnumOrdinal") // Both ends run one version.
  void write(ByteWriter out) {
    out.writeByte(kind.ordinal());
    out.writeVarint(phase);
    out.writeString(name);
    out.writeBytes(payload);
  }

  static RankPacket read(ByteReader in) {
    return new RankPacket(
        KINDS[in.readByte()], (int) in.readVarint(), in.readString(), in.readBytes());
  }
}
