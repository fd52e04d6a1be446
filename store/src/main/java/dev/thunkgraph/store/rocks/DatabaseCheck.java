package dev.thunkgraph.store.rocks;

import dev.thunkgraph.store.layout.LargeFiles;
import dev.thunkgraph.store.layout.PinFiles;
import dev.thunkgraph.store.layout.PinGeneration;
import dev.thunkgraph.store.rocks.formats.DatabaseFiles;
import dev.thunkgraph.store.rocks.formats.DatabaseLedger;
import dev.thunkgraph.store.rocks.formats.LogFile;
import dev.thunkgraph.store.rocks.formats.LoggedBatch;
import dev.thunkgraph.store.rocks.formats.Manifest;
import dev.thunkgraph.store.rocks.formats.TableFileReader;
import dev.thunkgraph.store.storage.LossLog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Checks that RocksDB's files are all there and consistent, before RocksDB opens them. That matters
 * because opening for writing deletes every table that the manifest does not name, and every log
 * that was replayed, even one with a gap. The records in tables are not read.
 */
public final class DatabaseCheck {
  /** The file in which a writer says that it has met a damaged table. */
  static final String DAMAGE = "damage";

  /**
   * What is wrong.
   *
   * @param isBookkeeping whether it is the list of the tables that is lost, and not records
   */
  record Fault(String description, boolean isBookkeeping) {}

  /** Null if all is well. */
  final @Nullable Fault fault;

  /** The size of all the tables that RocksDB must find. */
  long tableBytes;

  /** The size of the logs that RocksDB will replay. */
  long logBytes;

  final DatabaseFiles files;

  /** The number of the latest write that RocksDB must find. */
  private long sequence;

  private boolean hasGap;

  /**
   * Reads the manifest and the logs.
   *
   * @param ledger as it was before the files were listed
   */
  DatabaseCheck(DatabaseFiles files, DatabaseLedger.@Nullable State ledger) throws IOException {
    this.files = files;
    fault = check(ledger);
  }

  /** Whether the database of this store has never been opened to the end, so has held nothing. */
  public static boolean isBlank(Path store) {
    if (DatabaseLedger.exists(store.resolve("db"))) {
      return false;
    }
    DatabaseFiles files = new DatabaseFiles(Salvage.database(store));
    if (!files.options.isEmpty()) {
      return false;
    }
    for (Path file : files.withRecords()) {
      if (file.toFile().length() > 0) {
        return false;
      }
    }
    return PinGeneration.read(store).written() == 0
        && new PinFiles(store).isEmpty()
        && new LargeFiles(store).owners().isEmpty();
  }

  private @Nullable Fault check(DatabaseLedger.@Nullable State ledger) throws IOException {
    Manifest manifest = Manifest.read(files.db);
    if (manifest == null) {
      return new Fault("db/CURRENT or the manifest that it names is missing or damaged", true);
    }
    if (!manifest.isSound() || isBehind(manifest, ledger)) {
      return new Fault("db/" + manifest.name + " is damaged or cut short", true);
    }
    sequence = manifest.lastSequence;
    String loss = checkLogs(manifest, ledger);
    loss = loss != null ? loss : checkTables(manifest);
    if (loss != null) {
      return new Fault(loss, false);
    }
    for (Map.Entry<Long, Path> table : files.tables.entrySet()) {
      if (!manifest.tables.containsKey(table.getKey())
          && mayHoldOnlyCopy(new TableFileReader(table.getValue()), manifest, ledger != null)) {
        return new Fault(
            "db/" + manifest.name + " does not list " + nameOf(table.getValue()), true);
      }
    }
    return null;
  }

  /**
   * A kill leaves unlisted tables too, but their records are elsewhere as well or were never
   * confirmed. Only the ledger tells an unconfirmed ingestion from one that was lost from the end
   * of the manifest.
   */
  private boolean mayHoldOnlyCopy(TableFileReader unlisted, Manifest manifest, boolean hasLedger) {
    return unlisted.statedSequence() > sequence
        || (!hasLedger
            && unlisted.wasIngested()
            && DatabaseFiles.numberOf(unlisted.path) > manifest.highestTable);
  }

  /** Without a ledger, an unfinished last record counts as a truncation. */
  private boolean isBehind(Manifest manifest, DatabaseLedger.@Nullable State ledger)
      throws IOException {
    if (ledger == null) {
      return manifest.length < Files.size(files.db.resolve(manifest.name));
    }
    return manifest.isBefore(ledger.manifest(), ledger.manifestLength());
  }

  private @Nullable String checkLogs(Manifest manifest, DatabaseLedger.@Nullable State ledger)
      throws IOException {
    if (files.logs.tailMap(manifest.newestLog).isEmpty()) {
      return "the log, db/*.log, is missing";
    }
    for (Path log : files.logs.tailMap(manifest.oldestLog).values()) {
      if (LogFile.read(log, this::follow).isDamaged()) {
        return nameOf(log) + " is damaged";
      }
      if (hasGap) {
        return "the writes before " + nameOf(log) + " are missing";
      }
    }
    if (ledger != null && ledger.closedLogs().areCutIn(files, manifest)) {
      return "an earlier log, db/*.log, is missing or cut short";
    }
    return ledger != null && sequence < ledger.sequence()
        ? "the end of the log, db/*.log, is missing"
        : null;
  }

  private void follow(byte[] batch, boolean isIntact) {
    if (isIntact) {
      logBytes += batch.length;
      long first = LoggedBatch.firstSequence(batch);
      hasGap |= first > sequence + 1;
      sequence = Math.max(sequence, first + LoggedBatch.count(batch) - 1);
    }
  }

  private @Nullable String checkTables(Manifest manifest) throws IOException {
    for (Map.Entry<Long, Long> table : manifest.tables.entrySet()) {
      tableBytes += table.getValue();
      Path file = files.tables.get(table.getKey());
      if (file == null) {
        return String.format(Locale.ROOT, "db/%06d.sst is missing", table.getKey());
      }
      if (Files.size(file) != table.getValue()) {
        return nameOf(file) + " has " + Files.size(file) + " bytes, not " + table.getValue();
      }
    }
    Path note = files.db.resolve(DAMAGE);
    return note.toFile().exists() ? LossLog.textOf(note) : null;
  }

  private static String nameOf(Path file) {
    return "db/" + file.getFileName();
  }
}
