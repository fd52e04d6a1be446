package dev.thunkgraph.store;

import dev.thunkgraph.hashing.Hash;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The second half of a collection: it removes what is past a {@link Cut}. Reductions go before the
 * content that they name, and heads before their large chunks, so a kill leaves nothing dangling.
 * Others wait only while one slice of records is removed.
 */
final class Sweep {
  private static final int SLICE = 4096;

  long reductionsDropped;
  long objectsDropped;

  private record Doomed(Hash hash, @Nullable ObjectHead head) {}

  private final Storage storage;
  private final Holds holds;
  private final Survey survey;
  private final Cut cut;
  private final List<byte[]> bulk = new ArrayList<>();

  Sweep(Storage storage, Holds holds, Survey survey, Cut cut) {
    this.storage = storage;
    this.holds = holds;
    this.survey = survey;
    this.cut = cut;
  }

  void run() {
    if (survey.oldestReduction > cut.results()) {
      Scan.all(storage, Family.REDUCTIONS, this::sweepReduction);
      storage.flush();
    }
    holds.countSweep();
    for (Item.Kind kind : List.of(Item.Kind.VALUE, Item.Kind.TREE, Item.Kind.BLOB)) {
      if (survey.marks.of(kind).hasOlderThan(cut.results())) {
        sweepObjects(kind);
      }
    }
    Scan.kind(storage, Key.SEGMENT, this::sweepSegment);
    Scan.kind(storage, Key.ROW, this::sweepRow);
    storage.flush();
    for (Key chunk : survey.strayChunks) {
      if (chunk.bytes[0] == Key.CHUNK || storage.get(Key.run(Key.runIn(chunk.bytes))) == null) {
        bulk.add(chunk.bytes);
      }
    }
    bulk.forEach(storage::dropBulk);
  }

  private void sweepReduction(byte[] key, byte @Nullable [] record) {
    Hash hash = Hash.read(key, 0);
    ReductionFormat reduction = ReductionFormat.parse(record);
    if (survey.ageOf(hash, reduction) <= cut.results()) {
      return;
    }
    if (reduction != null && reduction.basis == Reduction.Basis.KEY) {
      storage.removeReduction(hash);
      reductionsDropped++;
      return;
    }
    // The race may have been run again since, and that winner must stay.
    synchronized (holds) {
      if (survey.ageOf(hash, ReductionFormat.parse(storage.getReduction(hash))) > cut.results()) {
        storage.removeReduction(hash);
        reductionsDropped++;
      }
    }
  }

  private void sweepObjects(Item.Kind kind) {
    List<Doomed> slice = new ArrayList<>();
    Scan.kind(
        storage,
        Key.prefix(kind),
        (key, record) -> {
          Hash hash = Key.hashIn(key);
          if (isDoomed(kind, hash)) {
            ObjectHead head = ObjectHead.parse(record);
            slice.add(new Doomed(hash, head == null || head.isInline() ? null : head));
          }
          if (slice.size() == SLICE) {
            remove(kind, slice);
          }
        });
    remove(kind, slice);
  }

  private boolean isDoomed(Item.Kind kind, Hash hash) {
    return survey.marks.of(kind).age(hash, Ages.HELD) > cut.results();
  }

  private void remove(Item.Kind kind, List<Doomed> slice) {
    survey.marks.rescue(holds.drain(), cut.results());
    synchronized (holds) {
      survey.marks.rescue(holds.drain(), cut.results());
      Map<Key, byte @Nullable []> records = new LinkedHashMap<>();
      for (Doomed object : slice) {
        if (isDoomed(kind, object.hash)) {
          ObjectStore.remove(kind, object.hash, object.head, records);
          objectsDropped++;
          if (object.head != null && object.head.isBulk()) {
            bulk.add(Key.chunk(object.head.owner(), 0));
          }
        }
      }
      storage.putAll(records);
    }
    slice.clear();
  }

  private void sweepSegment(byte[] key, byte @Nullable [] segment) {
    if (survey.ageOfTimed(segment) > cut.journal()) {
      storage.put(key, null);
    }
  }

  private void sweepRow(byte[] key, byte @Nullable [] row) {
    Hash blob = row == null ? null : StatCache.blobIn(key, row);
    if (survey.ageOfTimed(row) > cut.rows() || (blob != null && isDoomed(Item.Kind.BLOB, blob))) {
      storage.put(key, null);
    }
  }
}
