package dev.thunkgraph.store;

import dev.thunkgraph.hashing.Digest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDBException;

/**
 * Lets RocksDB see only files that have passed an {@link Audit}. Of any others, a writer has the
 * database {@linkplain Salvage salvaged}, and a reader reads a salvaged copy of its own.
 */
final class Opener {
  private static final int READER_ATTEMPTS = 50;

  private final Path store;
  private final Path db;
  private final Digest digest;
  private final Losses losses;

  /** What the latest audit for a writer has found in the ledger. */
  private Ledger.@Nullable State audited;

  Opener(Path store, Digest digest, Losses losses) {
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
  Connection forWriting(boolean rebuilds) throws IOException, RocksDBException {
    Salvage.settle(store);
    if (Audit.isBlank(store)) {
      Removal.delete(db);
      new LargeFiles(store).createFolder();
      return Connection.create(db);
    }
    Audit audit = audit();
    Audit.Fault fault = audit.fault;
    if (fault == null) {
      try {
        Connection open = connect(audit).probed().upTo(Generation.read(store));
        LogCopies.discard(audit.files);
        return open;
      } catch (RocksDBException e) {
        fault = new Audit.Fault(damageIn(e), false);
      }
    }
    if (fault.isBookkeeping() && !rebuilds) {
      throw StoreErrors.needsRepair(store, fault.description());
    }
    return salvaged(fault.description());
  }

  /** For a writer whose last write failed. It is too late to salvage, which the next one does. */
  Connection again() throws IOException, RocksDBException {
    Audit audit = audit();
    if (audit.fault != null) {
      throw StoreErrors.needsRepair(store, audit.fault.description());
    }
    return connect(audit);
  }

  /** For a writer that has closed the database. */
  Connection salvaged(String loss) throws IOException, RocksDBException {
    losses.record(loss);
    Salvage.replace(store, digest, losses);
    return again();
  }

  /** For the connection that a writer has just been given. */
  Ledger ledgerOf(Connection open) {
    return new Ledger(db, digest, open.rocks.getLatestSequenceNumber(), audited);
  }

  /**
   * A file that a writer adds or deletes meanwhile could be a hole in the view, or look like a
   * loss, so then it starts over. A loss must show twice, since a listing does not show that a
   * writer has switched to another manifest.
   */
  Connection forReading() throws IOException, RocksDBException {
    String suspected = null;
    for (int attempt = 1; attempt < READER_ATTEMPTS; attempt++) {
      Generation generation = Generation.read(store);
      Path dir = Salvage.database(store);
      Ledger.State ledger = Ledger.read(dir);
      DatabaseFiles files = new DatabaseFiles(dir);
      String loss;
      try {
        Audit audit = new Audit(files, ledger);
        if (audit.fault != null) {
          loss = audit.fault.description();
        } else {
          Connection view = Connection.forReading(dir).upTo(generation);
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
    return Connection.forReading(Salvage.database(store));
  }

  /** The copy is made in the temporary folder, and deleted as soon as its files are open. */
  Connection copyForReading() throws IOException, RocksDBException {
    for (int attempt = 1; ; attempt++) {
      DatabaseFiles files = new DatabaseFiles(Salvage.database(store));
      Path folder = Files.createTempDirectory("thunkgraph-salvage");
      try {
        List<Path> unused = Salvage.copy(store, files, digest, folder);
        return Connection.forReading(folder.resolve("db"));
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

  private Connection connect(Audit passed) throws RocksDBException {
    return Connection.forWriting(db, Reserve.isShort(store, passed.tableBytes + passed.logBytes));
  }

  private Audit audit() throws IOException {
    audited = Ledger.read(db);
    return new Audit(new DatabaseFiles(db), audited);
  }

  /** RocksDB's complaint, if it is of damage. */
  private static String damageIn(RocksDBException e) throws RocksDBException {
    if (!Database.isDamage(e)) {
      throw e;
    }
    return String.valueOf(e.getMessage());
  }
}
