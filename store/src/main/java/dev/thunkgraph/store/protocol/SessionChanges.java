package dev.thunkgraph.store.protocol;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.bytes.ByteReader;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import dev.thunkgraph.store.Item;
import java.util.Collection;
import java.util.List;

/**
 * What a client tells the owner with each request of its session. It takes effect before the
 * request does.
 *
 * @param clock the client's, which the owner's must not be behind
 * @param usesWinners whether it has ever read or written what rests on a race
 * @param released what it holds no more
 * @param held what it has come to hold; all that it holds, in {@link Request#JOIN}
 */
public record SessionChanges(
    long clock,
    boolean holdsWinners,
    boolean usesWinners,
    boolean pausesCollections,
    Collection<Item> released,
    Collection<Item> held,
    List<Hash> uses) {

  public void writeTo(ByteWriter out) {
    out.writeVarint(clock);
    Fields.writeBoolean(out, holdsWinners);
    Fields.writeBoolean(out, usesWinners);
    Fields.writeBoolean(out, pausesCollections);
    Fields.writeAll(out, released, Fields::writeItem);
    Fields.writeAll(out, held, Fields::writeItem);
    // The journal of uses goes by the first word of a hash.
    Fields.writeAll(out, uses, (to, hash) -> to.writeFixed(hash.word0()));
  }

  public static SessionChanges read(ByteReader in) {
    return new SessionChanges(
        Fields.readTime(in),
        Fields.readBoolean(in),
        Fields.readBoolean(in),
        Fields.readBoolean(in),
        Fields.readAll(in, Fields::readItem),
        Fields.readAll(in, Fields::readItem),
        Fields.readAll(in, from -> new Hash(from.readFixed(), 0, 0, 0)));
  }
}
