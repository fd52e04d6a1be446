package dev.thunkgraph.store;

import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Hash;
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
    final TableFile file;
    boolean isOfReductions = true;
    boolean isOfRun = true;

    /** Twice the number of its latest write, and one more if it was ingested after that. */
    long age;

    Source(TableFile file) {
      this.file = file;
    }

    Family family() {
      return isOfReductions
          ? Family.REDUCTIONS
          : isOfRun && file.wasIngested() ? Family.BULK : Family.RECORDS;
    }
  }

  private final Path store;
  private final Digest digest;
  private final Database fresh;
  private final Database.Update update;
  private final List<Path> damaged = new ArrayList<>();
  private final Map<Family, Long> newest = new EnumMap<>(Family.class);
  private long lastRun;

  private Salvage(Path store, Digest digest, Database fresh, Database.Update update) {
    this.store = store;
    this.digest = digest;
    this.fresh = fresh;
    this.update = update;
  }

  /** Replaces the database of a store, which must be closed, and keeps its damaged files. */
  static void replace(Path store, Digest digest, Losses losses) throws IOException {
    settle(store);
    Path db = Files.createDirectories(store.resolve("db"));
    Path folder = Files.createDirectory(store.resolve(FOLDER));
    try {
      for (Path file : copy(store, new DatabaseFiles(db), digest, folder)) {
        losses.keep(file);
      }
      Syncs.all(store, folder, store.resolve("damaged"), store);
      Files.move(db, folder.resolve("old"));
    } finally {
      settle(store);
    }
  }

  /** Makes the new database in {@code folder}, and returns the files that were not read through. */
  static List<Path> copy(Path store, DatabaseFiles files, Digest digest, Path folder)
      throws IOException {
    try (Database fresh = new Database(folder, digest, Access.WRITE);
        Database.Update update = fresh.update()) {
      Salvage salvage = new Salvage(store, digest, fresh, update);
      List<Source> tables = salvage.survey(files.tables.values());
      Collection<Path> logs = LogCopies.bestOf(files);
      // A log stays for as long as any family needs it, so it may hold what tables have replaced.
      salvage.copyLogs(logs, false);
      for (Source table : tables) {
        salvage.copyTable(table);
      }
      salvage.copyLogs(logs, true);
      salvage.checkHeads(salvage.arePinsKnown());
      salvage.restorePins();
      salvage.resetCounters();
      fresh.write(Connection::flushTables);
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
  static void settle(Path store) throws IOException {
    Path folder = store.resolve(FOLDER);
    if (folder.toFile().exists()) {
      Files.move(Files.createDirectories(database(store)), store.resolve("db"));
      Syncs.all(store, store);
      Removal.delete(folder);
    }
  }

  /** The tables, oldest first. Those of one family never overlap in age. */
  private List<Source> survey(Collection<Path> tables) throws IOException {
    List<Source> sources = new ArrayList<>();
    for (Path path : tables) {
      Source source = new Source(new TableFile(path));
      boolean isWhole =
          source.file.read(
              (key, value) -> {
                source.isOfReductions &= key.length == Hash.SIZE;
                source.isOfRun &= Key.isRunChunk(key);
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
    Family family = table.family();
    try (SortedFile copy = new SortedFile(fresh, family)) {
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

  /** A race's winner may be among what is lost, so nothing that rests on any race is kept. */
  private byte @Nullable [] kept(Family family, byte[] key, byte @Nullable [] record) {
    if (record == null) {
      return null;
    }
    if (family == Family.REDUCTIONS) {
      ReductionFormat reduction = key.length == Hash.SIZE ? ReductionFormat.parse(record) : null;
      lastRun = Math.max(lastRun, reduction == null ? 0 : reduction.run);
      return reduction == null || reduction.basis != Reduction.Basis.KEY ? null : record;
    }
    if (key[0] == Key.RUN || key[0] == Key.RUN_CHUNK) {
      lastRun = Math.max(lastRun, Key.runIn(key));
    }
    return record;
  }

  /**
   * In format 2 a pin has no second copy. And if the records lack changes that no copy shows, the
   * copies lack those too.
   */
  private boolean arePinsKnown() {
    if (!Header.isLatest(store)) {
      return false;
    }
    if (Generation.countIn(fresh.get(Family.RECORDS, Key.GENERATION))
        >= Generation.read(store).least()) {
      return true;
    }
    return new PinFiles(store)
        .all().entrySet().stream()
            .anyMatch(
                copy ->
                    !Arrays.equals(
                        copy.getValue(), fresh.get(Family.RECORDS, Key.pin(copy.getKey()))));
  }

  /** Drops the heads that have lost a chunk, and makes new ones for the large files with none. */
  private void checkHeads(boolean arePinsKnown) throws IOException {
    LargeFiles large = new LargeFiles(store);
    Set<Hash> headless = new HashSet<>(large.owners());
    for (Item.Kind kind : Key.OBJECT_KINDS) {
      for (byte[] from = {Key.prefix(kind)}; ; ) {
        byte[] end = {(byte) (Key.prefix(kind) + 1)};
        List<Scan.Entry> page = fresh.page(Family.RECORDS, from, end, Integer.MAX_VALUE).entries();
        if (page.isEmpty()) {
          break;
        }
        for (Scan.Entry entry : page) {
          ObjectHead head = ObjectHead.parse(entry.value());
          if (head == null || !(head.isBulk() ? headless.remove(head.owner()) : hasChunks(head))) {
            update.add(Family.RECORDS, entry.key(), null);
          }
          from = Scan.after(entry.key());
        }
      }
    }
    update.commit();
    for (Hash owner : headless) {
      large.identify(
          owner,
          digest,
          (key, head) -> {
            update.add(Family.RECORDS, key, head);
            if (!arePinsKnown) {
              pinAsRecovered(new Item(Item.Kind.BLOB, Key.hashIn(key)));
            }
          });
    }
  }

  /** Its pin may have been lost with its head. */
  private void pinAsRecovered(Item blob) {
    Pin pin = new Pin(blob, null);
    update.add(Family.RECORDS, Key.pin(pin.recoveredName()), pin.toBytes());
  }

  private boolean hasChunks(ObjectHead head) {
    for (int index = 0; !head.isInline() && index < head.chunks(); index++) {
      if (fresh.get(Family.RECORDS, Key.chunk(head.owner(), index)) == null) {
        return false;
      }
    }
    return true;
  }

  /** A pin's copy of a reduction stays in the pin, since the stored one may have been forgotten. */
  private void restorePins() {
    for (Map.Entry<String, byte[]> copy : new PinFiles(store).all().entrySet()) {
      update.add(Family.RECORDS, Key.pin(copy.getKey()), copy.getValue());
    }
  }

  /** What has come to light may be newer or older than these records were. */
  private void resetCounters() {
    for (byte[] key : List.of(Key.FILTER, Key.UNSYNCED)) {
      update.add(Family.RECORDS, key, null);
    }
    update.add(
        Family.RECORDS, Key.GENERATION, Generation.recordOf(Generation.read(store).written()));
    update.add(Family.RECORDS, Key.OPERATORS, new OperatorSet(null).toBytes());
    update.add(Family.RECORDS, Key.LAST_LOSS, ObjectHead.newOwner().toBytes());
    List<Scan.Entry> oldest = fresh.page(Family.RECORDS, Key.run(0), Key.run(-1), 1).entries();
    long firstRun = oldest.isEmpty() ? lastRun + 1 : Key.runIn(oldest.get(0).key());
    update.add(Family.RECORDS, Key.LAST_RUN, Key.runSpan(lastRun, firstRun));
    update.commit();
  }
}
