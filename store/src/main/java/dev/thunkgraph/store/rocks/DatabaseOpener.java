package dev.thunkgraph.store.rocks;

import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.store.StoreException;
import dev.thunkgraph.store.errors.StoreErrors;
import dev.thunkgraph.store.files.Removal;
import dev.thunkgraph.store.layout.LargeFiles;
import dev.thunkgraph.store.layout.PinGeneration;
import dev.thunkgraph.store.rocks.formats.DatabaseFiles;
import dev.thunkgraph.store.rocks.formats.DatabaseLedger;
import dev.thunkgraph.store.rocks.formats.LogCopies;
import dev.thunkgraph.store.storage.LossLog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDBException;

/**
 * Opens RocksDB, but only on files that have passed a {@link DatabaseCheck}. If they fail it, a
 * writer has the database {@linkplain Salvage salvaged}, and a reader reads a temporary salvaged
 * copy.
 */
final class DatabaseOpener {
  private static final int READER_ATTEMPTS = 50;

  private final Path store;
  private final Path db;
  private final Digest digest;
  private final LossLog losses;

  /** What the latest audit for a writer has found in the ledger. */
  private DatabaseLedger.@Nullable State audited;

  DatabaseOpener(Path store, Digest digest, LossLog losses) {
    this.store = store;
    this.db = store.resolve("db");
    this.digest = digest;
    this.losses = losses;
  }

  /**
   * For the holder of the lock.
   *
   * @param rebuilds whether to make up for lost bookkeeping, which is otherwise refused
   */
  RocksConnection forWriting(boolean rebuilds) throws IOException, RocksDBException {
    Salvage.finishOrDiscard(store);
    if (DatabaseCheck.isBlank(store)) {
      Removal.delete(db);
      new LargeFiles(store).createFolder();
      return RocksConnection.create(db);
    }
    DatabaseCheck audit = audit();
    DatabaseCheck.Fault fault = audit.fault;
    if (fault == null) {
      try {
        RocksConnection open = connect(audit).probed().upTo(PinGeneration.read(store));
        LogCopies.discard(audit.files);
        return open;
      } catch (RocksDBException e) {
        fault = new DatabaseCheck.Fault(damageIn(e), false);
      }
    }
    if (fault.isBookkeeping() && !rebuilds) {
      throw StoreErrors.needsRepair(store, fault.description());
    }
    return salvaged(fault.description());
  }

  /** For a writer whose last write failed. It is too late to salvage, which the next one does. */
  RocksConnection again() throws IOException, RocksDBException {
    DatabaseCheck audit = audit();
    if (audit.fault != null) {
      throw StoreErrors.needsRepair(store, audit.fault.description());
    }
    return connect(audit);
  }

  /** For a writer that has closed the database. */
  RocksConnection salvaged(String loss) throws IOException, RocksDBException {
    losses.record(loss);
    Salvage.replace(store, digest, losses);
    return again();
  }

  /** For the connection that a writer has just been given. */
  DatabaseLedger ledgerOf(RocksConnection open) {
    return new DatabaseLedger(db, digest, open.rocks.getLatestSequenceNumber(), audited);
  }

  /**
   * A file that a writer adds or deletes meanwhile could be a hole in the view, or look like a
   * loss, so then it starts over. A loss must show twice, since a listing does not show that a
   * writer has switched to another manifest.
   */
  RocksConnection forReading() throws IOException, RocksDBException {
    String suspected = null;
    for (int attempt = 1; attempt < READER_ATTEMPTS; attempt++) {
      PinGeneration generation = PinGeneration.read(store);
      Path dir = Salvage.database(store);
      DatabaseLedger.State ledger = DatabaseLedger.read(dir);
      DatabaseFiles files = new DatabaseFiles(dir);
      String loss;
      try {
        DatabaseCheck audit = new DatabaseCheck(files, ledger);
        if (audit.fault != null) {
          loss = audit.fault.description();
        } else {
          RocksConnection view = RocksConnection.forReading(dir).upTo(generation);
          // A secondary instance goes back to before a table that it cannot open.
          if (view.tableBytes() == audit.tableBytes && !files.areStale()) {
            return view;
          }
          view.close();
          loss = "a table in db/ cannot be opened";
        }
      } catch (RocksDBException e) {
        loss = files.areStale() ? "" : damageIn(e);
      } catch (IOException e) {
        if (!files.areStale()) {
          throw e;
        }
        continue;
      }
      boolean isSteady = files.areCurrent();
      if (isSteady && loss.equals(suspected)) {
        losses.note(loss);
        return copyForReading();
      }
      suspected = isSteady ? loss : null;
    }
    return RocksConnection.forReading(Salvage.database(store));
  }

  /** The copy is made in the temporary folder, and deleted as soon as its files are open. */
  RocksConnection copyForReading() throws IOException, RocksDBException {
    for (int attempt = 1; ; attempt++) {
      DatabaseFiles files = new DatabaseFiles(Salvage.database(store));
      Path folder = Files.createTempDirectory("thunkgraph-salvage");
      try {
        List<Path> unused = Salvage.copy(store, files, digest, folder);
        return RocksConnection.forReading(folder.resolve("db"));
      } catch (IOException | StoreException e) {
        if (!files.areStale() || attempt == READER_ATTEMPTS) {
          StoreException refusal = StoreErrors.needsRepair(store, losses.all().get(0));
          refusal.addSuppressed(e);
          throw refusal;
        }
      } finally {
        Removal.discard(folder);
      }
    }
  }

  private RocksConnection connect(DatabaseCheck passed) throws RocksDBException {
    return RocksConnection.forWriting(
        db, ReservedSpace.isShort(store, passed.tableBytes + passed.logBytes));
  }

  private DatabaseCheck audit() throws IOException {
    audited = DatabaseLedger.read(db);
    return new DatabaseCheck(new DatabaseFiles(db), audited);
  }

  /** RocksDB's complaint, if it is of damage. */
  private static String damageIn(RocksDBException e) throws RocksDBException {
    if (!Database.isDamage(e)) {
      throw e;
    }
    return String.valueOf(e.getMessage());
  }
}
