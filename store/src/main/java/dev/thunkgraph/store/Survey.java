package dev.thunkgraph.store;

import dev.thunkgraph.hashing.ByteReader;
import dev.thunkgraph.hashing.Hash;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The first half of a collection: the age and size of everything. Others may write meanwhile. */
final class Survey {


  /**
 * What RocksDB adds to a chunk, with its key and its share of a file.
 */
  private static final int CHUNK_FRAMING = 256;

  /** What was written from this time on is not collected. */
  final long now;

  final Marks marks;

  /** Objects and reductions. */
  final Ages results = new Ages();

  final Ages journal = new Ages();
  final Ages rows = new Ages();

  /** A chunk of each bulk object or run that had no head when the survey began. */
  final Set<Key> strayChunks = new HashSet<>();

  /** The latest time on any record. */
  long latest;

  char youngestOfRaces = Ages.UNUSED;
  char oldestReduction;

  private final Winners winners;
  private final AgeTable uses = new AgeTable(HashNumbers.byFirstWord());
  private final Set<Hash> pinnedKeys = new HashSet<>();

  /**
   * Begins a collection in the store's {@link Holds}, which the caller ends.
   *
   * @param recent an object that nothing names is needed only if it was used from this time on
   */
  Survey(Storage storage, ObjectStore objects, Winners winners, PinTable pins, long recent) {
    this.winners = winners;
    this.marks = new Marks(objects);
    now = storage.uses().tick();
    List<Item> held = objects.holds.begin();
    storage.bulkChunks().forEach(chunk -> strayChunks.add(new Key(Key.sibling(chunk, 0))));
    storage.flush();

    Scan.kind(storage, Key.SEGMENT, this::addSegment);
    Scan.kind(storage, Key.ROW, (key, row) -> rows.add(ageOfTimed(row), Key.storedSize(key, row)));
    for (Item.Kind kind : Key.OBJECT_KINDS) {
      Scan.kind(storage, Key.prefix(kind), (key, head) -> addObject(kind, key, head, recent));
    }
    held.forEach(item -> marks.lower(item, Ages.HELD));
    pins.read().values().forEach(this::addPin);
    Scan.all(storage, Family.REDUCTIONS, this::addReduction);
    marks.passDown();
    Key.OBJECT_KINDS.forEach(kind -> marks.of(kind).addTo(results));
  }

  char ageOf(Hash key, @Nullable ReductionFormat reduction) {
    if (reduction == null || winners.isVoid(reduction.basis, reduction.time)) {
      return Ages.UNUSED;
    }
    if (pinnedKeys.contains(key)) {
      return Ages.PINNED;
    }
    if (reduction.basis == Reduction.Basis.WINNER) {
      return Ages.WINNER;
    }
    return reduction.time >= now ? Ages.HELD : lastUse(key, reduction.time);
  }

  /** Of a row or a journal segment, which both start with a time. */
  char ageOfTimed(byte @Nullable [] record) {
    return record == null ? Ages.UNUSED : Ages.of(now, new ByteReader(record).readVarint());
  }

  private char lastUse(Hash hash, long written) {
    return (char) Math.min(Ages.of(now, written), uses.age(hash, Ages.UNUSED));
  }

  private void addPin(Pin pin) {
    if (pin.item().kind() != Item.Kind.THUNK) {
      marks.lower(pin.item(), Ages.PINNED);
      return;
    }
    pinnedKeys.add(pin.item().hash());
    if (pin.reduction() == null) {
      marks.lacksPinned = true;
    } else {
      pin.reduction().namedIfAble().forEach(item -> marks.lower(item, Ages.PINNED));
    }
  }

  private void addSegment(byte[] key, byte @Nullable [] segment) {
    journal.add(ageOfTimed(segment), Key.storedSize(key, segment));
    if (segment != null) {
      Uses.read(segment, (word, time) -> uses.add(new Hash(word, 0, 0, 0), Ages.of(now, time), 0));
    }
  }

  private void addObject(Item.Kind kind, byte[] key, byte @Nullable [] record, long recent) {
    Hash hash = Key.hashIn(key);
    ObjectHead head = ObjectHead.parse(record);
    long size = Key.storedSize(key, record);
    char age = Ages.UNUSED;
    if (head != null) {
      latest = Math.max(latest, head.time());
      age = head.time() >= now ? Ages.HELD : lastUse(hash, head.time());
      age = age > Ages.of(now, recent) ? Ages.UNUSED : age;
      size += head.isInline() ? 0 : head.size() + (long) CHUNK_FRAMING * head.chunks();
      if (head.isBulk()) {
        strayChunks.remove(new Key(Key.chunk(head.owner(), 0)));
      }
    }
    marks.of(kind).add(hash, age, size);
  }

  private void addReduction(byte[] key, byte @Nullable [] record) {
    Hash hash = Hash.read(key, 0);
    ReductionFormat reduction = ReductionFormat.parse(record);
    char age = ageOf(hash, reduction);
    results.add(age, Key.storedSize(key, record));
    oldestReduction = (char) Math.max(oldestReduction, age);
    if (reduction == null || age == Ages.UNUSED) {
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
