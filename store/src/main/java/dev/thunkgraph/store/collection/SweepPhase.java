package dev.thunkgraph.store.collection;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.store.Item;
import dev.thunkgraph.store.content.Holds;
import dev.thunkgraph.store.content.ObjectStore;
import dev.thunkgraph.store.records.ColumnFamily;
import dev.thunkgraph.store.records.ObjectHead;
import dev.thunkgraph.store.records.RecordKey;
import dev.thunkgraph.store.records.Reduction;
import dev.thunkgraph.store.records.ReductionRecord;
import dev.thunkgraph.store.snapshot.StatTable;
import dev.thunkgraph.store.storage.LocalStorage;
import dev.thunkgraph.store.storage.RecordScan;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The second half of a collection, which removes what is older than the {@link Cutoffs}. Reductions
 * go before the content that they refer to, and heads before their large chunks, so a kill leaves
 * nothing dangling. Other threads wait only while one slice of records is removed.
 */
public final class SweepPhase {
  private static final int SLICE = 4096;

  long reductionsDropped;
  long objectsDropped;

  private record Garbage(Hash hash, @Nullable ObjectHead head) {}

  private final LocalStorage storage;
  private final Holds holds;
  private final MarkPhase marked;
  private final Cutoffs cutoffs;
  private final List<byte[]> bulk = new ArrayList<>();

  public SweepPhase(LocalStorage storage, Holds holds, MarkPhase marked, Cutoffs cutoffs) {
    this.storage = storage;
    this.holds = holds;
    this.marked = marked;
    this.cutoffs = cutoffs;
  }

  public void run() {
    if (marked.oldestReduction > cutoffs.results()) {
      RecordScan.all(storage, ColumnFamily.REDUCTIONS, this::sweepReduction);
      storage.flush();
    }
    holds.countSweep();
    for (Item.Kind kind : List.of(Item.Kind.VALUE, Item.Kind.TREE, Item.Kind.BLOB)) {
      if (marked.marks.of(kind).hasOlderThan(cutoffs.results())) {
        sweepObjects(kind);
      }
    }
    RecordScan.kind(storage, RecordKey.SEGMENT, this::sweepSegment);
    RecordScan.kind(storage, RecordKey.ROW, this::sweepRow);
    storage.flush();
    for (RecordKey chunk : marked.strayChunks) {
      if (chunk.bytes[0] == RecordKey.CHUNK
          || storage.get(RecordKey.run(RecordKey.runIn(chunk.bytes))) == null) {
        bulk.add(chunk.bytes);
      }
    }
    bulk.forEach(storage::dropBulk);
  }

  private void sweepReduction(byte[] key, byte @Nullable [] record) {
    Hash hash = Hash.read(key, 0);
    ReductionRecord reduction = ReductionRecord.parse(record);
    if (marked.ageOf(hash, reduction) <= cutoffs.results()) {
      return;
    }
    if (reduction != null && reduction.basis == Reduction.Basis.KEY) {
      storage.removeReduction(hash);
      reductionsDropped++;
      return;
    }
    // The race may have been run again since, and that winner must stay.
    synchronized (holds) {
      if (marked.ageOf(hash, ReductionRecord.parse(storage.getReduction(hash)))
          > cutoffs.results()) {
        storage.removeReduction(hash);
        reductionsDropped++;
      }
    }
  }

  private void sweepObjects(Item.Kind kind) {
    List<Garbage> slice = new ArrayList<>();
    RecordScan.kind(
        storage,
        RecordKey.prefix(kind),
        (key, record) -> {
          Hash hash = RecordKey.hashIn(key);
          if (isGarbage(kind, hash)) {
            ObjectHead head = ObjectHead.parse(record);
            slice.add(new Garbage(hash, head == null || head.isInline() ? null : head));
          }
          if (slice.size() == SLICE) {
            remove(kind, slice);
          }
        });
    remove(kind, slice);
  }

  private boolean isGarbage(Item.Kind kind, Hash hash) {
    return marked.marks.of(kind).age(hash, AgeHistogram.HELD) > cutoffs.results();
  }

  private void remove(Item.Kind kind, List<Garbage> slice) {
    marked.marks.markHeld(holds.drain(), cutoffs.results());
    synchronized (holds) {
      marked.marks.markHeld(holds.drain(), cutoffs.results());
      Map<RecordKey, byte @Nullable []> records = new LinkedHashMap<>();
      for (Garbage object : slice) {
        if (isGarbage(kind, object.hash)) {
          ObjectStore.remove(kind, object.hash, object.head, records);
          objectsDropped++;
          if (object.head != null && object.head.isBulk()) {
            bulk.add(RecordKey.chunk(object.head.owner(), 0));
          }
        }
      }
      storage.putAll(records);
    }
    slice.clear();
  }

  private void sweepSegment(byte[] key, byte @Nullable [] segment) {
    if (marked.ageOfTimed(segment) > cutoffs.journal()) {
      storage.put(key, null);
    }
  }

  private void sweepRow(byte[] key, byte @Nullable [] row) {
    Hash blob = row == null ? null : StatTable.blobIn(key, row);
    if (marked.ageOfTimed(row) > cutoffs.rows()
        || (blob != null && isGarbage(Item.Kind.BLOB, blob))) {
      storage.put(key, null);
    }
  }
}
