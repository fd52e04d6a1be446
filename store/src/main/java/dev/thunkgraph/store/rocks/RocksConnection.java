package dev.thunkgraph.store.rocks;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thunkgraph.store.layout.PinGeneration;
import dev.thunkgraph.store.records.Checksum;
import dev.thunkgraph.store.records.ColumnFamily;
import dev.thunkgraph.store.records.RecordKey;
import dev.thunkgraph.store.storage.RecordScan;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.rocksdb.Cache;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.DBOptions;
import org.rocksdb.FlushOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.SstFileMetaData;
import org.rocksdb.Status;
import org.rocksdb.WriteBatch;

/**
 * One open RocksDB instance. It opens the column families, probes them for damage, and writes and
 * flushes, with retries. {@link Database} keeps it from being used after it is closed.
 */
public final class RocksConnection implements AutoCloseable {

  private static final long POLL_NANOS = 200_000;
  private static final int POLLS_TO_GIVE_UP = 5000;

  public final RocksDB rocks;
  private final Path dir;
  private volatile boolean stopped;
  private final DBOptions options;
  private final LastErrorLogger lastError = new LastErrorLogger();
  private final Cache blocks = RocksOptions.newBlockCache();
  private final ColumnFamilyOptions merged = RocksOptions.merged(blocks);
  private final ColumnFamilyOptions bulk = RocksOptions.bulk(blocks);
  private final List<ColumnFamilyHandle> handles = new ArrayList<>();

  private RocksConnection(Path dir, DBOptions options, boolean readOnly) throws RocksDBException {
    this.dir = dir;
    this.options = options.setLogger(lastError);
    if (!readOnly) {
      createLockFile(dir);
    }
    List<ColumnFamilyDescriptor> families = new ArrayList<>();
    for (ColumnFamily family : ColumnFamily.values()) {
      families.add(
          new ColumnFamilyDescriptor(
              family.title.getBytes(UTF_8), family == ColumnFamily.BULK ? bulk : merged));
    }
    try {
      rocks =
          readOnly
              ? RocksDB.openAsSecondary(options, dir.toString(), dir.toString(), families, handles)
              : RocksDB.open(options, dir.toString(), families, handles);
    } catch (RocksDBException e) {
      closeOptions();
      throw e;
    }
  }

  /** RocksDB would not let a group write to it, and it is the one file that each owner reopens. */
  private static void createLockFile(Path dir) {
    try {
      boolean unused = dir.resolve("LOCK").toFile().createNewFile();
    } catch (IOException e) {
      // RocksDB meets the same failure, and reports it.
    }
  }

  /** Only here may RocksDB start afresh, which it would also do for a lost file CURRENT. */
  static RocksConnection create(Path dir) throws IOException, RocksDBException {
    // RocksDB would not let a group write there, whatever the umask.
    Files.createDirectory(dir);
    return new RocksConnection(
        dir,
        RocksOptions.database(false).setCreateIfMissing(true).setCreateMissingColumnFamilies(true),
        false);
  }

  /** On a disk that is short of room, the log is not copied into tables at once. */
  public static RocksConnection forWriting(Path dir, boolean isShortOfRoom)
      throws RocksDBException {
    return new RocksConnection(
        dir, RocksOptions.database(false).setAvoidFlushDuringRecovery(isShortOfRoom), false);
  }

  /** As a secondary instance, which is the only kind that RocksDB allows beside a writer. */
  static RocksConnection forReading(Path dir) throws RocksDBException {
    return new RocksConnection(dir, RocksOptions.database(true), true);
  }

  /**
   * Closes and throws if a table cannot be opened, or one of the records that a writer begins with
   * cannot be read. Such a table would hide all older ones.
   */
  RocksConnection probed() throws RocksDBException {
    try {
      for (ColumnFamily family : List.of(ColumnFamily.RECORDS, ColumnFamily.REDUCTIONS)) {
        try (RocksIterator records = rocks.newIterator(handle(family), RocksOptions.READ)) {
          records.seek(RecordScan.END);
          records.status();
        }
      }
      for (byte[] key : List.of(RecordKey.LAST_RUN, RecordKey.CLOCK, RecordKey.WINNERS)) {
        byte[] unused = rocks.get(handle(ColumnFamily.RECORDS), RocksOptions.READ, key);
      }
      return this;
    } catch (RocksDBException e) {
      close();
      throw e;
    }
  }

  /** Closes and throws, as for a damaged file, if it lacks changes of pins that it once had. */
  RocksConnection upTo(PinGeneration generation) throws RocksDBException {
    try {
      if (generation.least() > 0) {
        byte[] record =
            rocks.get(handle(ColumnFamily.RECORDS), RocksOptions.READ, RecordKey.GENERATION);
        byte[] count =
            record == null ? null : Checksum.strip(RecordKey.GENERATION, record, record.length);
        if (PinGeneration.countIn(count) < generation.least()) {
          throw new RocksDBException(
              "db/ is older than the rest of the store, and lacks the latest changes of pins",
              new Status(Status.Code.Corruption, Status.SubCode.None, null));
        }
      }
      return this;
    } catch (RocksDBException e) {
      close();
      throw e;
    }
  }

  long tableBytes() throws RocksDBException {
    return rocks.getAggregatedLongProperty("rocksdb.live-sst-files-size");
  }

  @SuppressWarnings("EnumOrdinal")
  public ColumnFamilyHandle handle(ColumnFamily family) {
    return handles.get(family.ordinal());
  }

  /** The table files of a family. Within a level, the newest is first. */
  List<SstFileMetaData> files(ColumnFamily family) {
    List<SstFileMetaData> files = new ArrayList<>();
    rocks
        .getColumnFamilyMetaData(handle(family))
        .levels()
        .forEach(level -> files.addAll(level.files()));
    return files;
  }

  /** Moves all that is in the log into table files. */
  public boolean flushTables() throws RocksDBException {
    return flushTables(List.of(ColumnFamily.RECORDS, ColumnFamily.REDUCTIONS));
  }

  boolean flushTables(List<ColumnFamily> families) throws RocksDBException {
    try (FlushOptions flush = new FlushOptions()) {
      flush.setWaitForFlush(false).setAllowWriteStall(true);
      unstalled(() -> rocks.flush(flush, families.stream().map(this::handle).toList()));
    }
    awaitFlushes();
    return true;
  }

  /** Writes through the log. */
  boolean write(WriteBatch batch) throws RocksDBException {
    unstalled(() -> rocks.write(RocksOptions.WRITE, batch));
    return true;
  }

  /** Ends merges, flushes and the waits for them, ahead of a close. */
  void stop() {
    stopped = true;
    rocks.cancelAllBackgroundWork(false);
  }

  private interface Attempt {
    void run() throws RocksDBException;
  }

  /** While flushes are behind, RocksDB refuses a write, and a flush that is not waited for. */
  private void unstalled(Attempt attempt) throws RocksDBException {
    while (true) {
      try {
        attempt.run();
        return;
      } catch (RocksDBException e) {
        Status.Code code = e.getStatus() == null ? null : e.getStatus().getCode();
        if (stopped || (code != Status.Code.Incomplete && code != Status.Code.TryAgain)) {
          throw e;
        }
        awaitFlushes();
      }
    }
  }

  /**
   * RocksDB's own waits would not end on a full disk, where it tries again for ever. After some
   * errors it does not try again at all.
   */
  private void awaitFlushes() throws RocksDBException {
    long earlierErrors = rocks.getLongProperty("rocksdb.background-errors");
    for (int idlePolls = 0; ; LockSupport.parkNanos(POLL_NANOS)) {
      boolean hasUnflushed = rocks.getAggregatedLongProperty("rocksdb.num-immutable-mem-table") > 0;
      idlePolls = rocks.getLongProperty("rocksdb.num-running-flushes") > 0 ? 0 : idlePolls + 1;
      if (idlePolls > 0 && !hasUnflushed) {
        return;
      }
      long errors = rocks.getLongProperty("rocksdb.background-errors");
      if (stopped || errors > earlierErrors || (errors > 0 && idlePolls > POLLS_TO_GIVE_UP)) {
        throw new RocksDBException(
            dir.toFile().getUsableSpace() < RocksOptions.LOG_SIZE
                ? "No space left"
                : "a table file cannot be written: " + lastError.message());
      }
    }
  }

  @Override
  public void close() {
    rocks.close();
    closeOptions();
  }

  private void closeOptions() {
    options.close();
    merged.close();
    bulk.close();
    blocks.close();
    lastError.close();
  }
}
