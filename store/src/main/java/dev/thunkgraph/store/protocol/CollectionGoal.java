package dev.thunkgraph.store.protocol;

import dev.thunkgraph.hashing.bytes.ByteReader;
import dev.thunkgraph.hashing.bytes.ByteWriter;

/**
 * What one collection is to do. Sizes are in bytes.
 *
 * @param least it does nothing to a store that is no larger than this
 * @param aim the size to collect down to
 * @param most it goes on with a lower aim while the store is larger than this
 * @param keptRuns the records of all but this many of the latest runs are dropped first
 * @param freed what the caller has just given back beside the database
 */
public record CollectionGoal(long least, long aim, long most, int keptRuns, long freed) {
  public CollectionGoal {
    if (keptRuns < 0) {
      throw new IllegalArgumentException("a limit cannot be negative, but got " + keptRuns);
    }
  }

  public void writeTo(ByteWriter out) {
    Fields.writeNumbers(out, least, aim, most, keptRuns, freed);
  }

  public static CollectionGoal read(ByteReader in) {
    return new CollectionGoal(
        in.readSigned(), in.readSigned(), in.readSigned(), (int) in.readSigned(), in.readSigned());
  }
}
