package dev.thunkgraph.store;

import dev.thunkgraph.hashing.Hash;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * What a pin keeps.
 *
 * @param reduction of a thunk, a copy of its reduction, which no loss or change of the stored one
 *     touches; null for an object, and in a pin of format 2
 */
record Pin(Item item, @Nullable ReductionFormat reduction) {
  private static final int ITEM_SIZE = 1 + Hash.SIZE;

  /** Null if there is no record, or it is no pin. */
  static @Nullable Pin parse(byte @Nullable [] record) {
    Item.Kind kind =
        record == null || record.length < ITEM_SIZE ? null : Key.kindOf(record[0]);
    if (record == null || kind == null) {
      return null;
    }
    return new Pin(
        new Item(kind, Key.hashIn(record)),
        ReductionFormat.parse(Arrays.copyOfRange(record, ITEM_SIZE, record.length)));
  }

  /** Its name where it has lost its own. */
  String recoveredName() {
    return "recovered-" + item.hash();
  }

  byte[] toBytes() {
    byte[] rest = reduction == null ? new byte[0] : reduction.toBytes();
    return ByteBuffer.allocate(ITEM_SIZE + rest.length)
        .put(Key.object(item.kind(), item.hash()))
        .put(rest)
        .array();
  }
}
