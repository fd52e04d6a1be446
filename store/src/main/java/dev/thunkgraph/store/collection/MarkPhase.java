package dev.thunkgraph.store.collection;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.bytes.ByteReader;
import dev.thunkgraph.store.Item;
import dev.thunkgraph.store.content.HashNumbering;
import dev.thunkgraph.store.content.ObjectStore;
import dev.thunkgraph.store.pins.PinTable;
import dev.thunkgraph.store.records.ColumnFamily;
import dev.thunkgraph.store.records.ObjectHead;
import dev.thunkgraph.store.records.PinRecord;
import dev.thunkgraph.store.records.RecordKey;
import dev.thunkgraph.store.records.Reduction;
import dev.thunkgraph.store.records.ReductionRecord;
import dev.thunkgraph.store.reductions.RaceWinners;
import dev.thunkgraph.store.storage.LocalStorage;
import dev.thunkgraph.store.storage.RecordScan;
import dev.thunkgraph.store.storage.UseJournal;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The first half of a collection, which works out the age and size of everything in the store.
 * Other threads may write meanwhile.
 */
public final class MarkPhase {

  /** What RocksDB adds to a chunk, with its key and its share of a file. */
  private static final int CHUNK_FRAMING = 256;

  /** What was written from this time on is not collected. */
  final long now;

  final ObjectAges marks;

  /** Objects and reductions. */
  final AgeHistogram results = new AgeHistogram();

  final AgeHistogram journal = new AgeHistogram();
  final AgeHistogram rows = new AgeHistogram();

  /** A chunk of each large object or run that had no head when marking began. */
  final Set<RecordKey> strayChunks = new HashSet<>();

  /** The latest time on any record. */
  long latest;

  char youngestOfRaces = AgeHistogram.UNUSED;
  char oldestReduction;

  private final RaceWinners winners;
  private final AgeTable uses = new AgeTable(HashNumbering.byFirstWord());
  private final Set<Hash> pinnedKeys = new HashSet<>();

  /**
   * Begins a collection in the store's {@link dev.thunkgraph.store.content.Holds}, which the caller
   * ends.
   *
   * @param recent an object that nothing names is needed only if it was used from this time on
   */
  public MarkPhase(
      LocalStorage storage, ObjectStore objects, RaceWinners winners, PinTable pins, long recent) {
    this.winners = winners;
    this.marks = new ObjectAges(objects);
    now = storage.uses().tick();
    List<Item> held = objects.holds.begin();
    storage
        .bulkChunks()
        .forEach(chunk -> strayChunks.add(new RecordKey(RecordKey.sibling(chunk, 0))));
    storage.flush();

    RecordScan.kind(storage, RecordKey.SEGMENT, this::addSegment);
    RecordScan.kind(
        storage,
        RecordKey.ROW,
        (key, row) -> rows.add(ageOfTimed(row), RecordKey.storedSize(key, row)));
    for (Item.Kind kind : RecordKey.OBJECT_KINDS) {
      RecordScan.kind(
          storage, RecordKey.prefix(kind), (key, head) -> addObject(kind, key, head, recent));
    }
    held.forEach(item -> marks.lower(item, AgeHistogram.HELD));
    pins.read().values().forEach(this::addPin);
    RecordScan.all(storage, ColumnFamily.REDUCTIONS, this::addReduction);
    marks.propagate();
    RecordKey.OBJECT_KINDS.forEach(kind -> marks.of(kind).addTo(results));
  }

  char ageOf(Hash key, @Nullable ReductionRecord reduction) {
    if (reduction == null || winners.isVoid(reduction.basis, reduction.time)) {
      return AgeHistogram.UNUSED;
    }
    if (pinnedKeys.contains(key)) {
      return AgeHistogram.PINNED;
    }
    if (reduction.basis == Reduction.Basis.WINNER) {
      return AgeHistogram.WINNER;
    }
    return reduction.time >= now ? AgeHistogram.HELD : lastUse(key, reduction.time);
  }

  /** Of a row or a journal segment, which both start with a time. */
  char ageOfTimed(byte @Nullable [] record) {
    return record == null
        ? AgeHistogram.UNUSED
        : AgeHistogram.of(now, new ByteReader(record).readVarint());
  }

  private char lastUse(Hash hash, long written) {
    return (char) Math.min(AgeHistogram.of(now, written), uses.age(hash, AgeHistogram.UNUSED));
  }

  private void addPin(PinRecord pin) {
    if (pin.item().kind() != Item.Kind.THUNK) {
      marks.lower(pin.item(), AgeHistogram.PINNED);
      return;
    }
    pinnedKeys.add(pin.item().hash());
    if (pin.reduction() == null) {
      marks.lacksPinned = true;
    } else {
      pin.reduction().namedIfAble().forEach(item -> marks.lower(item, AgeHistogram.PINNED));
    }
  }

  private void addSegment(byte[] key, byte @Nullable [] segment) {
    journal.add(ageOfTimed(segment), RecordKey.storedSize(key, segment));
    if (segment != null) {
      UseJournal.read(
          segment,
          (word, time) -> uses.add(new Hash(word, 0, 0, 0), AgeHistogram.of(now, time), 0));
    }
  }

  private void addObject(Item.Kind kind, byte[] key, byte @Nullable [] record, long recent) {
    Hash hash = RecordKey.hashIn(key);
    ObjectHead head = ObjectHead.parse(record);
    long size = RecordKey.storedSize(key, record);
    char age = AgeHistogram.UNUSED;
    if (head != null) {
      latest = Math.max(latest, head.time());
      age = head.time() >= now ? AgeHistogram.HELD : lastUse(hash, head.time());
      age = age > AgeHistogram.of(now, recent) ? AgeHistogram.UNUSED : age;
      size += head.isInline() ? 0 : head.size() + (long) CHUNK_FRAMING * head.chunks();
      if (head.isBulk()) {
        strayChunks.remove(new RecordKey(RecordKey.chunk(head.owner(), 0)));
      }
    }
    marks.of(kind).add(hash, age, size);
  }

  private void addReduction(byte[] key, byte @Nullable [] record) {
    Hash hash = Hash.read(key, 0);
    ReductionRecord reduction = ReductionRecord.parse(record);
    char age = ageOf(hash, reduction);
    results.add(age, RecordKey.storedSize(key, record));
    oldestReduction = (char) Math.max(oldestReduction, age);
    if (reduction == null || age == AgeHistogram.UNUSED) {
      return;
    }
    latest = Math.max(latest, reduction.time);
    if (reduction.basis != Reduction.Basis.KEY) {
      youngestOfRaces = (char) Math.min(youngestOfRaces, lastUse(hash, reduction.time));
    }
    for (Item item : reduction.namedIfAble()) {
      marks.lower(item, age);
    }
  }
}
