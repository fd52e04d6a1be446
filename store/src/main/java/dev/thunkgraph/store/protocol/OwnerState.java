package dev.thunkgraph.store.protocol;

import dev.thunkgraph.hashing.bytes.ByteReader;
import dev.thunkgraph.hashing.bytes.ByteWriter;

/**
 * What the owner tells a client with each reply of its session, as it is after the request.
 *
 * @param sweeps how often this owner's collections have turned from reductions to content
 * @param heapClears how often they have needed to know what is really held
 * @param winnersSince the time before which nothing that rests on a race counts
 */
public record OwnerState(
    long clock,
    int sweeps,
    int heapClears,
    long winnersSince,
    long lostWinners,
    boolean hasMetDamage) {

  public void writeTo(ByteWriter out) {
    out.writeVarint(clock);
    out.writeVarint(sweeps);
    out.writeVarint(heapClears);
    out.writeVarint(winnersSince);
    out.writeVarint(lostWinners);
    Fields.writeBoolean(out, hasMetDamage);
  }

  public static OwnerState read(ByteReader in) {
    return new OwnerState(
        in.readVarint(),
        (int) in.readVarint(),
        (int) in.readVarint(),
        in.readVarint(),
        in.readVarint(),
        Fields.readBoolean(in));
  }
}
