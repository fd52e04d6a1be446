package dev.thunkgraph.store.records;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.store.Item;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The stored form of a pin: the item that it keeps.
 *
 * @param reduction of a thunk, a copy of its reduction, which no loss or change of the stored one
 *     touches; null for an object, and in a pin of format 2
 */
public record PinRecord(Item item, @Nullable ReductionRecord reduction) {
  private static final int ITEM_SIZE = 1 + Hash.SIZE;

  /** Null if there is no record, or it is no pin. */
  public static @Nullable PinRecord parse(byte @Nullable [] record) {
    Item.Kind kind =
        record == null || record.length < ITEM_SIZE ? null : RecordKey.kindOf(record[0]);
    if (record == null || kind == null) {
      return null;
    }
    return new PinRecord(
        new Item(kind, RecordKey.hashIn(record)),
        ReductionRecord.parse(Arrays.copyOfRange(record, ITEM_SIZE, record.length)));
  }

  /** Its name where it has lost its own. */
  public String recoveredName() {
    return "recovered-" + item.hash();
  }

  public byte[] toBytes() {
    byte[] rest = reduction == null ? new byte[0] : reduction.toBytes();
    return ByteBuffer.allocate(ITEM_SIZE + rest.length)
        .put(RecordKey.object(item.kind(), item.hash()))
        .put(rest)
        .array();
  }
}
