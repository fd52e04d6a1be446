package dev.thunkgraph.store.rocks;

import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.store.Item;
import dev.thunkgraph.store.files.FileSync;
import dev.thunkgraph.store.files.Removal;
import dev.thunkgraph.store.layout.ForgetFile;
import dev.thunkgraph.store.layout.LargeFiles;
import dev.thunkgraph.store.layout.PinFiles;
import dev.thunkgraph.store.layout.PinGeneration;
import dev.thunkgraph.store.layout.StoreHeader;
import dev.thunkgraph.store.records.ColumnFamily;
import dev.thunkgraph.store.records.ObjectHead;
import dev.thunkgraph.store.records.OperatorSet;
import dev.thunkgraph.store.records.PinRecord;
import dev.thunkgraph.store.records.RecordKey;
import dev.thunkgraph.store.records.Reduction;
import dev.thunkgraph.store.records.ReductionRecord;
import dev.thunkgraph.store.rocks.formats.DatabaseFiles;
import dev.thunkgraph.store.rocks.formats.LogCopies;
import dev.thunkgraph.store.rocks.formats.LogFile;
import dev.thunkgraph.store.rocks.formats.LoggedBatch;
import dev.thunkgraph.store.rocks.formats.TableFileReader;
import dev.thunkgraph.store.storage.LossLog;
import dev.thunkgraph.store.storage.RecordScan;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Makes a new database of every record that can still be read in the tables and logs of a damaged
 * one. It needs no manifest. RocksDB can neither merge a damaged table nor be told to forget it,
 * and its own repair is not open to Java.
 *
 * <p>The new one is made in the folder {@code salvage}, and takes the old one's place by two
 * renames. The next writer completes those after a kill.
 */
final class Salvage {
  private static final String FOLDER = "salvage";

  /** A table, with what its records tell of it. */
  private static final class Source {
    final TableFileReader file;
    boolean isOfReductions = true;
    boolean isOfRun = true;

    /** Twice the number of its latest write, and one more if it was ingested after that. */
    long age;

    Source(TableFileReader file) {
      this.file = file;
    }

    ColumnFamily family() {
      return isOfReductions
          ? ColumnFamily.REDUCTIONS
          : isOfRun && file.wasIngested() ? ColumnFamily.BULK : ColumnFamily.RECORDS;
    }
  }

  private final Path store;
  private final Digest digest;
  private final Database fresh;
  private final Database.Update update;
  private final List<Path> damaged = new ArrayList<>();
  private final Map<ColumnFamily, Long> newest = new EnumMap<>(ColumnFamily.class);
  private final @Nullable ForgetFile forgotten;
  private long lastRun;

  private Salvage(Path store, Digest digest, Database fresh, Database.Update update) {
    this.store = store;
    this.digest = digest;
    this.fresh = fresh;
    this.update = update;
    forgotten = ForgetFile.read(store);
  }

  /** Replaces the database of a store, which must be closed, and keeps its damaged files. */
  static void replace(Path store, Digest digest, LossLog losses) throws IOException {
    finishOrDiscard(store);
    Path db = Files.createDirectories(store.resolve("db"));
    Path folder = Files.createDirectory(store.resolve(FOLDER));
    try {
      for (Path file : copy(store, new DatabaseFiles(db), digest, folder)) {
        losses.keep(file);
      }
      FileSync.all(store, folder, store.resolve("damaged"), store);
      Files.move(db, folder.resolve("old"));
    } finally {
      finishOrDiscard(store);
    }
  }

  /** Makes the new database in {@code folder}, and returns the files that were not read through. */
  static List<Path> copy(Path store, DatabaseFiles files, Digest digest, Path folder)
      throws IOException {
    try (Database fresh = new Database(folder, digest, OpenMode.WRITE);
        Database.Update update = fresh.update()) {
      Salvage salvage = new Salvage(store, digest, fresh, update);
      List<Source> tables = salvage.sortByAge(files.tables.values());
      Collection<Path> logs = LogCopies.bestOf(files);
      // A log stays for as long as any family needs it, so it may hold what tables have replaced.
      salvage.copyLogs(logs, false);
      for (Source table : tables) {
        salvage.copyTable(table);
      }
      salvage.copyLogs(logs, true);
      boolean arePinsKnown = salvage.arePinsKnown();
      if (StoreHeader.isLatest(store)) {
        salvage.renameRemovedPins();
      }
      salvage.checkHeads(arePinsKnown);
      salvage.restorePins();
      salvage.restoreForgetMarks();
      salvage.resetCounters();
      fresh.write(RocksConnection::flushTables);
      return salvage.damaged;
    }
  }

  /** The folder of the database, which between the two renames is the new one. */
  static Path database(Path store) {
    Path db = store.resolve("db");
    Path replacement = store.resolve(FOLDER).resolve("db");
    return !db.toFile().exists() && replacement.toFile().exists() ? replacement : db;
  }

  /** Puts a finished copy in place, and deletes whatever else is left of a salvage. */
  static void finishOrDiscard(Path store) throws IOException {
    Path folder = store.resolve(FOLDER);
    if (folder.toFile().exists()) {
      Files.move(Files.createDirectories(database(store)), store.resolve("db"));
      FileSync.all(store, store);
      Removal.delete(folder);
    }
  }

  /** The tables, oldest first. Those of one family never overlap in age. */
  private List<Source> sortByAge(Collection<Path> tables) throws IOException {
    List<Source> sources = new ArrayList<>();
    for (Path path : tables) {
      Source source = new Source(new TableFileReader(path));
      boolean isWhole =
          source.file.read(
              (key, value) -> {
                source.isOfReductions &= key.length == Hash.SIZE;
                source.isOfRun &= RecordKey.isRunChunk(key);
              });
      if (!isWhole) {
        damaged.add(path);
      }
      long sequence = source.file.statedSequence();
      if (sequence == 0) {
        // An ingested file of format 2 follows all that have a lower number.
        sequence =
            source.file.wasIngested()
                ? newest.getOrDefault(source.family(), 0L)
                : source.file.highestSequence;
      }
      source.age = 2 * sequence + (source.file.wasIngested() ? 1 : 0);
      newest.merge(source.family(), sequence, Math::max);
      sources.add(source);
    }
    sources.sort(Comparator.comparingLong(source -> source.age));
    return sources;
  }

  private void copyTable(Source table) throws IOException {
    ColumnFamily family = table.family();
    try (TableFileWriter copy = new TableFileWriter(fresh, family)) {
      table.file.read(
          (key, record) -> {
            byte[] value = kept(family, key, record);
            if (value == null) {
              update.add(family, key, null);
            } else {
              copy.put(key, value, 0, value.length);
            }
          });
      update.commit();
      if (!copy.isEmpty()) {
        copy.finish();
        copy.ingest();
      }
    }
  }

  private void copyLogs(Collection<Path> logs, boolean afterTables) throws IOException {
    LoggedBatch.Visitor copier =
        (family, sequence, key, record) -> {
          if (afterTables == (sequence > newest.getOrDefault(family, 0L))) {
            update.add(family, key, kept(family, key, record));
          }
        };
    for (Path log : logs) {
      LogFile read =
          LogFile.read(log, (batch, isIntact) -> LoggedBatch.read(batch, isIntact, copier));
      if (afterTables && (read.isDamaged() || read.length() < Files.size(log))) {
        damaged.add(log);
      }
    }
    update.commit();
  }

  /**
   * A race's winner may be among what is lost, so nothing that rests on any race is kept. So may
   * the removal of a forgotten result, so nothing from before the latest forgetting is kept either.
   */
  private byte @Nullable [] kept(ColumnFamily family, byte[] key, byte @Nullable [] record) {
    if (record == null) {
      return null;
    }
    if (family == ColumnFamily.REDUCTIONS) {
      ReductionRecord reduction = key.length == Hash.SIZE ? ReductionRecord.parse(record) : null;
      lastRun = Math.max(lastRun, reduction == null ? 0 : reduction.run);
      boolean isSure =
          reduction != null
              && reduction.basis == Reduction.Basis.KEY
              && (forgotten == null || reduction.run > forgotten.latestRun());
      return isSure ? record : null;
    }
    if (key[0] == RecordKey.RUN || key[0] == RecordKey.RUN_CHUNK) {
      lastRun = Math.max(lastRun, RecordKey.runOfPart(RecordKey.runIn(key)));
    }
    return record;
  }

  /**
   * Whether {@code pins/} can be relied on to have every pin. Format 2 has no such copies. And if
   * the database is out of date but agrees with every copy, the copies are out of date too.
   */
  private boolean arePinsKnown() {
    if (!StoreHeader.isLatest(store)) {
      return false;
    }
    if (PinGeneration.countIn(fresh.get(ColumnFamily.RECORDS, RecordKey.GENERATION))
        >= PinGeneration.read(store).least()) {
      return true;
    }
    return new PinFiles(store)
        .all().entrySet().stream()
            .anyMatch(
                copy ->
                    !Arrays.equals(
                        copy.getValue(),
                        fresh.get(ColumnFamily.RECORDS, RecordKey.pin(copy.getKey()))));
  }

  /** Drops the heads that have lost a chunk, and makes new ones for the large files with none. */
  private void checkHeads(boolean arePinsKnown) throws IOException {
    LargeFiles large = new LargeFiles(store);
    Set<Hash> headless = new HashSet<>(large.owners());
    for (Item.Kind kind : RecordKey.OBJECT_KINDS) {
      forEachOfKind(
          RecordKey.prefix(kind),
          (key, record) -> {
            ObjectHead head = ObjectHead.parse(record);
            if (head == null
                || !(head.isBulk() ? headless.remove(head.owner()) : hasChunks(head))) {
              update.add(ColumnFamily.RECORDS, key, null);
            }
          });
    }
    update.commit();
    for (Hash owner : headless) {
      large.identify(
          owner,
          digest,
          (key, head) -> {
            update.add(ColumnFamily.RECORDS, key, head);
            if (!arePinsKnown) {
              // Its own pin may have been lost together with its head.
              pinAsRecovered(new PinRecord(new Item(Item.Kind.BLOB, RecordKey.hashIn(key)), null));
            }
          });
    }
  }

  private void pinAsRecovered(PinRecord pin) {
    update.add(ColumnFamily.RECORDS, RecordKey.pin(pin.recoveredName()), pin.toBytes());
  }

  /**
   * A pin with no copy was removed, and that removal has been lost; or else its copy is lost too.
   * So it keeps its content, but its name leads nowhere.
   */
  private void renameRemovedPins() {
    PinFiles copies = new PinFiles(store);
    forEachOfKind(
        RecordKey.PIN,
        (key, record) -> {
          PinRecord pin = PinRecord.parse(record);
          if (pin != null && copies.lacksFile(RecordKey.pinNameIn(key))) {
            update.add(ColumnFamily.RECORDS, key, null);
            pinAsRecovered(pin);
          }
        });
  }

  private void restoreForgetMarks() {
    if (forgotten != null) {
      update.add(ColumnFamily.RECORDS, RecordKey.FORGET_MARKS, forgotten.marks());
      lastRun = Math.max(lastRun, forgotten.latestRun());
    }
  }

  private void forEachOfKind(int prefix, RecordScan.Visitor visitor) {
    byte[] end = {(byte) (prefix + 1)};
    for (byte[] from = {(byte) prefix}; ; ) {
      List<RecordScan.Entry> page =
          fresh.page(ColumnFamily.RECORDS, from, end, Integer.MAX_VALUE).entries();
      if (page.isEmpty()) {
        return;
      }
      page.forEach(entry -> visitor.visit(entry.key(), entry.value()));
      from = RecordScan.after(page.get(page.size() - 1).key());
    }
  }

  private boolean hasChunks(ObjectHead head) {
    for (int index = 0; !head.isInline() && index < head.chunks(); index++) {
      if (fresh.get(ColumnFamily.RECORDS, RecordKey.chunk(head.owner(), index)) == null) {
        return false;
      }
    }
    return true;
  }

  /** A pin's copy of a reduction stays in the pin, since the stored one may have been forgotten. */
  private void restorePins() {
    for (Map.Entry<String, byte[]> copy : new PinFiles(store).all().entrySet()) {
      update.add(ColumnFamily.RECORDS, RecordKey.pin(copy.getKey()), copy.getValue());
    }
  }

  /** Resets the summary records, since the salvaged data may be newer or older than they are. */
  private void resetCounters() {
    for (byte[] key : List.of(RecordKey.FILTER, RecordKey.UNSYNCED)) {
      update.add(ColumnFamily.RECORDS, key, null);
    }
    update.add(
        ColumnFamily.RECORDS,
        RecordKey.GENERATION,
        PinGeneration.recordOf(PinGeneration.read(store).written()));
    update.add(ColumnFamily.RECORDS, RecordKey.OPERATORS, new OperatorSet(null).toBytes());
    update.add(ColumnFamily.RECORDS, RecordKey.LAST_LOSS, ObjectHead.newOwner().toBytes());
    List<RecordScan.Entry> oldest =
        fresh.page(ColumnFamily.RECORDS, RecordKey.run(0), RecordKey.run(-1), 1).entries();
    long firstRun = oldest.isEmpty() ? lastRun + 1 : RecordKey.runIn(oldest.get(0).key());
    update.add(ColumnFamily.RECORDS, RecordKey.LAST_RUN, RecordKey.runSpan(lastRun, firstRun));
    update.commit();
  }
}
