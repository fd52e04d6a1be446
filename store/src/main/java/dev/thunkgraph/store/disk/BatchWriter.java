package dev.thunkgraph.store.disk;

import dev.thunkgraph.store.records.ColumnFamily;
import dev.thunkgraph.store.records.RecordKey;
import dev.thunkgraph.store.records.ReductionBuffer;
import dev.thunkgraph.store.records.ReductionSorter;
import dev.thunkgraph.store.rocks.Compactor;
import dev.thunkgraph.store.rocks.Database;
import dev.thunkgraph.store.rocks.TableFileWriter;
import dev.thunkgraph.store.storage.Storage;
import dev.thunkgraph.store.threads.BackgroundTasks;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * Writes a {@link Batch} to RocksDB. A few records go through its write-ahead log. Many are
 * ingested as a table file, which costs a tenth as much for each. A run's chunks are written before
 * the record that counts them, and reductions last, so that nothing is durable before what it
 * refers to. For one thread at a time.
 */
final class BatchWriter {
  private static final int MANY_REDUCTIONS = 8192;
  private static final int MANY_RECORD_BYTES = 4 << 20;

  private final Database database;
  private final Compactor compactor;
  private final BackgroundTasks background;

  BatchWriter(Database database, Compactor compactor, BackgroundTasks background) {
    this.background = background;
    this.database = database;
    this.compactor = compactor;
  }

  void write(Batch batch) {
    if (batch.reductions.size() < MANY_REDUCTIONS) {
      writeOthers(batch, batch.reductions.size());
      return;
    }
    compactor.yieldToBurst(ColumnFamily.REDUCTIONS);
    try (TableFileWriter file = new TableFileWriter(database, ColumnFamily.REDUCTIONS)) {
      Future<?> filled = background.run(() -> fill(file, batch.reductions));
      try {
        writeOthers(batch, 0);
      } finally {
        BackgroundTasks.await(filled);
      }
      file.ingest();
    }
  }

  /** Writes chunks and records, and so many reductions through the log. */
  private void writeOthers(Batch batch, int reductions) {
    ReductionBuffer log = batch.reductions;
    try (Database.Update update = database.update()) {
      for (SortedMap<RecordKey, byte[]> chunks : batch.chunks.values()) {
        writeChunks(chunks, update);
      }
      if (batch.recordBytes() >= MANY_RECORD_BYTES) {
        update.commit();
        ingest(batch.records);
      } else {
        for (Map.Entry<RecordKey, byte @Nullable []> entry : batch.records.entrySet()) {
          update.put(ColumnFamily.RECORDS, entry.getKey().bytes, entry.getValue());
        }
      }
      for (int entry = 0; entry < reductions; entry++) {
        byte[] record = log.record(entry);
        update.put(
            ColumnFamily.REDUCTIONS, log.key(entry).toBytes(), record.length == 0 ? null : record);
      }
      update.commit();
    }
  }

  private void writeChunks(SortedMap<RecordKey, byte[]> chunks, Database.Update update) {
    long bytes = 0;
    for (byte[] chunk : chunks.values()) {
      bytes += chunk.length;
    }
    if (bytes < Storage.MANY_CHUNK_BYTES) {
      for (Map.Entry<RecordKey, byte[]> chunk : chunks.entrySet()) {
        update.put(ColumnFamily.RECORDS, chunk.getKey().bytes, chunk.getValue());
      }
      return;
    }
    try (TableFileWriter file = new TableFileWriter(database, ColumnFamily.BULK)) {
      for (Map.Entry<RecordKey, byte[]> chunk : chunks.entrySet()) {
        file.put(chunk.getKey().bytes, chunk.getValue(), 0, chunk.getValue().length);
      }
      file.finish();
      file.ingest();
    }
  }

  private void ingest(Map<RecordKey, byte @Nullable []> unsorted) {
    compactor.yieldToBurst(ColumnFamily.RECORDS);
    List<Map.Entry<RecordKey, byte @Nullable []>> sorted = new ArrayList<>(unsorted.entrySet());
    sorted.sort(Map.Entry.comparingByKey());
    try (TableFileWriter file = new TableFileWriter(database, ColumnFamily.RECORDS)) {
      for (Map.Entry<RecordKey, byte @Nullable []> entry : sorted) {
        byte[] value = entry.getValue();
        if (value == null) {
          file.remove(entry.getKey().bytes);
        } else {
          file.put(entry.getKey().bytes, value, 0, value.length);
        }
      }
      file.finish();
      file.ingest();
    }
  }

  private static void fill(TableFileWriter file, ReductionBuffer log) {
    ReductionSorter.forEach(
        log,
        (key, page, offset, length) -> {
          if (length == 0) {
            file.remove(key);
          } else {
            file.put(key, page, offset, length);
          }
        });
    file.finish();
  }
}
