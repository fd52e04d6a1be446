package dev.thunkgraph.store.owner;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.MalformedDataException;
import dev.thunkgraph.hashing.bytes.ByteReader;
import dev.thunkgraph.store.Item;
import dev.thunkgraph.store.content.ObjectStore;
import dev.thunkgraph.store.disk.DiskStorage;
import dev.thunkgraph.store.protocol.Fields;
import dev.thunkgraph.store.records.ColumnFamily;
import dev.thunkgraph.store.records.ObjectHead;
import dev.thunkgraph.store.records.OperatorSet;
import dev.thunkgraph.store.records.RecordKey;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Makes the writes that a client asks for, under the monitors that the owner's own such writes
 * hold. Each survives a kill when it returns. A client writes objects, runs, rows and reductions,
 * and none of the records by which the store keeps track of itself.
 */
final class ClientWrites {
  private final StoreService service;
  private final DiskStorage disk;
  private final ObjectStore objects;

  ClientWrites(StoreService service) {
    this.service = service;
    disk = service.disk;
    objects = service.store.objects;
  }

  /** Chunks of runs, then records, then reductions: nothing before what it refers to. */
  void writeBatch(ClientSession writer, ByteReader in) {
    int bytes = in.remaining();
    for (int left = in.readCount(); left > 0; left--) {
      byte[] key = in.readBytes();
      require(RecordKey.isRunChunk(key));
      disk.append(RecordKey.runIn(key), RecordKey.indexIn(key), in.readBytes());
    }
    Map<RecordKey, byte @Nullable []> records = new LinkedHashMap<>();
    for (int left = in.readCount(); left > 0; left--) {
      byte[] key = in.readBytes();
      byte[] value = Fields.readRecord(in);
      require(key.length > 0 && mayWrite(key, value));
      records.put(new RecordKey(key), value);
    }
    synchronized (objects) {
      disk.putAll(records);
    }
    service.noteOperators(writer, new OperatorSet(in.readBytes()));
    for (int left = in.readCount(); left > 0; left--) {
      Hash key = in.readHash();
      byte[] record = in.readBytes();
      synchronized (objects.holds) {
        disk.putReduction(key, record);
      }
      writer.countWrite();
    }
    disk.flush();
    records.forEach(
        (key, value) -> {
          if (key.bytes[0] == RecordKey.RUN && value == null) {
            disk.dropBulk(RecordKey.runChunk(RecordKey.runIn(key.bytes), 0));
          }
        });
    disk.throttle().note(bytes);
  }

  private static boolean mayWrite(byte[] key, byte @Nullable [] value) {
    return switch (key[0]) {
      case RecordKey.ROW -> value == null || value.length > 0;
      case RecordKey.RUN -> key.length == 1 + Long.BYTES;
      case RecordKey.RUN_CHUNK -> value == null && RecordKey.isRunChunk(key);
      case RecordKey.CHUNK -> value != null && key.length == 1 + Hash.SIZE + Integer.BYTES;
      default ->
          isObject(key) ? ObjectHead.parse(value) != null : Arrays.equals(key, RecordKey.LAST_LOSS);
    };
  }

  boolean compareAndSet(ClientSession writer, ByteReader in) {
    ColumnFamily family = RequestHandler.familyIn(in);
    byte[] key = in.readBytes();
    byte[] expected = Fields.readRecord(in);
    byte[] value = Fields.readRecord(in);
    boolean isReduction = family == ColumnFamily.REDUCTIONS;
    require(
        isReduction
            ? key.length == Hash.SIZE
            : (isObject(key) && value == null) || Arrays.equals(key, RecordKey.FORGET_MARKS));
    service.noteOperators(writer, new OperatorSet(in.readBytes()));
    boolean isSet;
    synchronized (isReduction ? objects.holds : objects) {
      isSet = disk.compareAndSet(family, key, expected, value);
    }
    if (isSet && isReduction) {
      writer.countWrite();
    }
    disk.flush();
    return isSet;
  }

  void addLargeFile(ClientSession writer, ByteReader in) {
    byte[] key = in.readBytes();
    byte[] record = in.readBytes();
    ObjectHead head = ObjectHead.parse(record);
    if (head == null || !head.isBulk() || !isObject(key)) {
      throw new MalformedDataException("a large object has no head");
    }
    Item.Kind kind = Objects.requireNonNull(RecordKey.kindOf(key[0]));
    synchronized (objects) {
      if (objects.head(kind, RecordKey.hashIn(key)) == null) {
        disk.adoptBulk(writer.folder.resolve(head.owner().toString()), head.owner(), key, record);
        disk.throttle().note(head.size());
      }
    }
    disk.flush();
  }

  private static boolean isObject(byte[] key) {
    return key.length == 1 + Hash.SIZE
        && RecordKey.isObject(key)
        && RecordKey.kindOf(key[0]) != Item.Kind.THUNK;
  }

  private static void require(boolean isAllowed) {
    if (!isAllowed) {
      throw new MalformedDataException("a client cannot write that record");
    }
  }
}
