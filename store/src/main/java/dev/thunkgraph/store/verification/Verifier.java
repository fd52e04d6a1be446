package dev.thunkgraph.store.verification;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.store.Item;
import dev.thunkgraph.store.Verification;
import dev.thunkgraph.store.content.CompletenessCheck;
import dev.thunkgraph.store.content.ObjectReader;
import dev.thunkgraph.store.content.ObjectStore;
import dev.thunkgraph.store.errors.DamagedFileException;
import dev.thunkgraph.store.pins.PinTable;
import dev.thunkgraph.store.records.ColumnFamily;
import dev.thunkgraph.store.records.ObjectFormat;
import dev.thunkgraph.store.records.ObjectHead;
import dev.thunkgraph.store.records.PinRecord;
import dev.thunkgraph.store.records.RecordKey;
import dev.thunkgraph.store.records.Reduction;
import dev.thunkgraph.store.records.ReductionRecord;
import dev.thunkgraph.store.reductions.RaceWinners;
import dev.thunkgraph.store.runs.Runs;
import dev.thunkgraph.store.storage.LocalStorage;
import dev.thunkgraph.store.storage.RecordScan;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a whole store and checks every record. In a repair it also drops what is damaged. The
 * caller holds the upkeep lock.
 */
public final class Verifier {
  private static final int MOST_LISTED = 1000;
  private static final String DAMAGED = "is damaged";

  private final LocalStorage storage;
  private final ObjectStore objects;
  private final RaceWinners winners;
  private final Runs runs;
  private final PinTable pins;
  private final boolean repairs;
  private final List<Verification.Problem> problems = new ArrayList<>();
  private final List<byte[]> chunks = new ArrayList<>();

  /** The owners of the large files, until a head that names one is found. */
  private final Set<Hash> headless = new HashSet<>();

  private CompletenessCheck completeness;
  private boolean hasBrokenPin;
  private final Set<Item> restored = new HashSet<>();
  private long found;
  private long repaired;
  private long objectCount;
  private long bytes;
  private long reductionCount;
  private long runCount;
  private long pinCount;
  private long incomplete;
  private boolean mayHaveLostWinner;

  public Verifier(
      LocalStorage storage,
      ObjectStore objects,
      RaceWinners winners,
      Runs runs,
      PinTable pins,
      boolean repairs) {
    this.storage = storage;
    this.objects = objects;
    this.winners = winners;
    this.runs = runs;
    this.pins = pins;
    this.repairs = repairs;
    this.completeness = new CompletenessCheck(objects);
  }

  public Verification run() {
    for (byte[] chunk : storage.bulkChunks()) {
      if (chunk[0] == RecordKey.CHUNK) {
        headless.add(RecordKey.hashIn(chunk));
      }
    }
    storage.flush();
    if (repairs) {
      salvageIfNeeded();
    }
    pins.compareCopies(repairs);
    if (repairs) {
      pins.restoreRecords();
    }
    untilDamage(() -> RecordScan.all(storage, ColumnFamily.RECORDS, this::checkRecord));
    untilDamage(() -> RecordScan.all(storage, ColumnFamily.REDUCTIONS, this::checkReduction));
    storage.flush();
    pins.read().forEach(this::checkPin);
    for (String loss : storage.losses().all()) {
      reportFile(loss);
    }
    if (repairs) {
      finishRepair();
    }
    storage.flush();
    return new Verification(
        objectCount,
        bytes,
        reductionCount,
        runCount,
        pinCount,
        incomplete,
        List.copyOf(problems),
        found,
        repaired);
  }

  private void salvageIfNeeded() {
    for (ColumnFamily family : ColumnFamily.values()) {
      untilDamage(() -> RecordScan.all(storage, family, (key, value) -> {}));
    }
    if (storage.hasMetDamage()) {
      storage.salvage();
      mayHaveLostWinner = true;
    }
  }

  /** The storage lists the damage among its losses. */
  private static void untilDamage(Runnable check) {
    try {
      check.run();
    } catch (DamagedFileException hidesTheRest) {
      // Only a salvage gets past it.
    }
  }

  private void finishRepair() {
    pins.restoreCopies();
    if (!hasBrokenPin) {
      chunks.forEach(this::dropIfStray);
    }
    if (mayHaveLostWinner) {
      winners.dropAfterLoss();
    }
    storage.sync();
    storage.losses().acknowledge();
  }

  private void checkRecord(byte[] key, byte @Nullable [] value) {
    Item.Kind kind = RecordKey.kindOf(key[0]);
    if (kind != null) {
      checkObject(new Item(kind, RecordKey.hashIn(key)), ObjectHead.parse(value));
    } else if (key[0] == RecordKey.CHUNK || key[0] == RecordKey.RUN_CHUNK) {
      // A chunk is checked through its head. With none, it only takes room.
      if (repairs) {
        chunks.add(key);
      }
    } else if (value == null) {
      report(subjectOf(key), DAMAGED, repairs);
      if (repairs) {
        storage.put(key, null);
      }
    } else if (key[0] == RecordKey.RUN) {
      checkRun(RecordKey.runIn(key));
    }
  }

  private static String subjectOf(byte[] key) {
    return switch (key[0]) {
      case RecordKey.PIN -> "pin " + RecordKey.pinNameIn(key);
      case RecordKey.RUN -> "run:" + RecordKey.runOfPart(RecordKey.runIn(key));
      case RecordKey.ROW -> "a row of a table";
      default -> "the store's record '" + (char) key[0] + "'";
    };
  }

  private void checkObject(Item item, @Nullable ObjectHead head) {
    objectCount++;
    if (head != null && head.isBulk()) {
      headless.remove(head.owner());
    }
    if (head != null && isSound(item, head)) {
      bytes += head.size();
      if (item.kind() == Item.Kind.BLOB) {
        completeness.noteWhole(item);
      }
      return;
    }
    completeness.noteDamaged(item);
    report(item.toString(), DAMAGED, repairs);
    if (repairs) {
      objects.drop(item.kind(), item.hash(), head);
    }
  }

  private boolean isSound(Item item, ObjectHead head) {
    ObjectReader reader = objects.checker(item.hash(), head);
    if (item.kind() == Item.Kind.BLOB) {
      while (reader.hasNext()) {
        RecordScan.checkInterrupt();
        if (reader.next() == null) {
          return false;
        }
      }
      return true;
    }
    byte[] content = reader.readAll();
    return content != null && ObjectFormat.faultOf(item.kind(), content) == null;
  }

  private void dropIfStray(byte[] chunk) {
    // An object is written with its chunks under this monitor.
    synchronized (objects) {
      if (!hasHead(chunk)) {
        storage.put(chunk, null);
      }
    }
  }

  private boolean hasHead(byte[] chunk) {
    if (chunk[0] == RecordKey.RUN_CHUNK) {
      return storage.get(RecordKey.run(RecordKey.runIn(chunk))) != null;
    }
    return RecordKey.OBJECT_KINDS.stream()
        .anyMatch(
            kind -> objects.head(kind, ObjectHead.ownerOf(kind, RecordKey.hashIn(chunk))) != null);
  }

  private void checkRun(long run) {
    long owner = RecordKey.runOfPart(run);
    if (owner != run) {
      // A part is checked with its run. One that a crash has left without a run is only waste.
      if (repairs && !runs.partsOf(owner).contains(run)) {
        boolean unused = runs.drop(run);
      }
      return;
    }
    runCount++;
    if (lacksAChunk(run) || runs.partsOf(run).stream().anyMatch(this::lacksAChunk)) {
      report("run:" + run, DAMAGED, repairs && runs.drop(run));
    }
  }

  private boolean lacksAChunk(long run) {
    return runs.head(run) == null
        || IntStream.range(0, runs.chunkCount(run))
            .anyMatch(index -> storage.getChunk(RecordKey.runChunk(run, index)) == null);
  }

  private void checkReduction(byte[] key, byte @Nullable [] record) {
    ReductionRecord reduction = ReductionRecord.parse(record);
    if (reduction != null && winners.isVoid(reduction.basis, reduction.time)) {
      return;
    }
    reductionCount++;
    String fault = DAMAGED;
    if (reduction != null && reduction.isWellFormed()) {
      Item missing = completeness.missingOf(reduction.named());
      if (missing == null) {
        return;
      }
      if (!completeness.isDamaged(missing)) {
        incomplete++;
        return;
      }
      fault = lacks(missing);
    }
    Hash hash = Hash.read(key, 0);
    report(new Item(Item.Kind.THUNK, hash).toString(), fault, repairs);
    if (repairs) {
      storage.removeReduction(hash);
      mayHaveLostWinner |= reduction == null || reduction.basis == Reduction.Basis.WINNER;
    }
  }

  /** A pin stays, since storing the content again is the only cure. */
  private void checkPin(String name, PinRecord pin) {
    pinCount++;
    Item missing = pins.missingOf(pin, completeness);
    while (repairs && missing != null && restore(missing)) {
      completeness = new CompletenessCheck(objects);
      missing = pins.missingOf(pin, completeness);
    }
    if (missing != null) {
      hasBrokenPin = true;
      report("pin " + name, lacks(missing) + ": store that again, or unpin it", false);
    }
    if (pins.lacksCopy(name)) {
      reportFile("the second copy of the pin '" + name + "' in pins/");
    }
  }

  /** Looks for an object among the large files that have lost their heads, and so their kinds. */
  private boolean restore(Item missing) {
    for (Hash owner : headless) {
      storage.identifyBulk(owner, storage::put);
    }
    headless.clear();
    if (missing.kind() == Item.Kind.THUNK || objects.head(Item.Kind.BLOB, missing.hash()) == null) {
      return false;
    }
    byte[] bytes =
        missing.kind() == Item.Kind.BLOB ? null : objects.read(Item.Kind.BLOB, missing.hash());
    if (bytes != null) {
      objects.write(missing.kind(), missing.hash(), bytes);
    }
    return restored.add(missing);
  }

  private static String lacks(Item missing) {
    return "needs " + missing + ", which is absent or damaged";
  }

  private void reportFile(String loss) {
    report(Verification.Problem.FILE, "was lost or damaged (" + loss + ")", repairs);
  }

  private void report(String subject, String fault, boolean isRepaired) {
    found++;
    repaired += isRepaired ? 1 : 0;
    if (problems.size() < MOST_LISTED) {
      problems.add(new Verification.Problem(subject, fault, isRepaired));
    }
  }
}
