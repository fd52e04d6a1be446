package dev.thunkgraph.store.catalog;

import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.store.Item;
import dev.thunkgraph.store.content.ObjectStore;
import dev.thunkgraph.store.pins.PinTable;
import dev.thunkgraph.store.records.ColumnFamily;
import dev.thunkgraph.store.records.ObjectHead;
import dev.thunkgraph.store.records.RecordKey;
import dev.thunkgraph.store.storage.RecordScan;
import dev.thunkgraph.store.storage.Storage;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Finds what a store has by the start of its hash. Each search gives at most {@code limit} results,
 * in order, and costs one seek whatever the size of the store. A prefix is up to 64 hex digits.
 */
public final class Catalog {
  private final ObjectStore objects;
  private final Storage storage;
  private final PinTable pins;

  public Catalog(ObjectStore objects, Storage storage, PinTable pins) {
    this.pins = pins;
    this.objects = objects;
    this.storage = storage;
  }

  public List<Blob> blobs(String prefix, int limit) {
    List<Blob> blobs = new ArrayList<>();
    for (Hash hash : objects(Item.Kind.BLOB, prefix, limit)) {
      ObjectHead head = objects.head(Item.Kind.BLOB, hash);
      if (head != null) {
        blobs.add(new Blob(hash, head.size()));
      }
    }
    return blobs;
  }

  public List<Tree> trees(String prefix, int limit) {
    List<Tree> trees = new ArrayList<>();
    for (Hash hash : objects(Item.Kind.TREE, prefix, limit)) {
      trees.add(new Tree(hash));
    }
    return trees;
  }

  /** The values that are large enough to be stored under their own hashes. */
  public List<Hash> values(String prefix, int limit) {
    return objects(Item.Kind.VALUE, prefix, limit);
  }

  /** The keys of reductions. */
  public List<Hash> reductions(String prefix, int limit) {
    return hashes(
        ColumnFamily.REDUCTIONS,
        padded(prefix, "0").toBytes(),
        padded(prefix, "f").toBytes(),
        limit);
  }

  /**
   * One of {@link #values}, or a pinned result, not bound to its classes; empty if it is absent or
   * damaged.
   */
  public Optional<Value> value(Hash hash) {
    byte[] bytes = objects.read(Item.Kind.VALUE, hash);
    bytes = bytes != null ? bytes : pins.value(hash);
    return bytes == null ? Optional.empty() : Optional.of(Value.fromBytes(bytes));
  }

  /** Stores a value under its own hash, which it returns. */
  public Hash putValue(Value value) {
    return objects.putValue(value);
  }

  private List<Hash> objects(Item.Kind kind, String prefix, int limit) {
    byte[] first = RecordKey.object(kind, padded(prefix, "0"));
    return hashes(ColumnFamily.RECORDS, first, RecordKey.object(kind, padded(prefix, "f")), limit);
  }

  /** The hashes that end the keys from {@code first} to {@code last}. Damage ends the list. */
  private List<Hash> hashes(ColumnFamily family, byte[] first, byte[] last, int limit) {
    storage.flush();
    List<Hash> hashes = new ArrayList<>();
    for (byte[] from = first; hashes.size() < limit; ) {
      RecordScan.Page page =
          storage.page(family, from, RecordScan.after(last), limit - hashes.size());
      if (page.entries().isEmpty()) {
        break;
      }
      for (RecordScan.Entry entry : page.entries()) {
        hashes.add(Hash.read(entry.key(), entry.key().length - Hash.SIZE));
        from = RecordScan.after(entry.key());
      }
    }
    return hashes;
  }

  private static Hash padded(String prefix, String digit) {
    return Hash.parse(prefix + digit.repeat(2 * Hash.SIZE - prefix.length()));
  }
}
