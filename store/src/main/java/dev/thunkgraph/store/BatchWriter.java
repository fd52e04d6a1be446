package dev.thunkgraph.store;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * Puts a batch into RocksDB: a few records through its log, many as a finished file, which costs a
 * tenth as much for each. A run's chunks go before the record that counts them, and reductions
 * last, so that nothing is durable before what it names. Their file is made meanwhile, by a second
 * thread. For one thread at a time.
 */
final class BatchWriter {
  private static final int MANY_REDUCTIONS = 8192;
  private static final int MANY_RECORD_BYTES = 4 << 20;


  private final Database database;
  private final Compactor compactor;
  private final Background background;

  BatchWriter(Database database, Compactor compactor, Background background) {
    this.background = background;
    this.database = database;
    this.compactor = compactor;
  }

  void write(Batch batch) {
    if (batch.reductions.size() < MANY_REDUCTIONS) {
      writeOthers(batch, batch.reductions.size());
      return;
    }
    compactor.yieldToBurst(Family.REDUCTIONS);
    try (SortedFile file = new SortedFile(database, Family.REDUCTIONS)) {
      Future<?> filled = background.run(() -> fill(file, batch.reductions));
      try {
        writeOthers(batch, 0);
      } finally {
        Background.await(filled);
      }
      file.ingest();
    }
  }

  /** Writes chunks and records, and so many reductions through the log. */
  private void writeOthers(Batch batch, int reductions) {
    ReductionLog log = batch.reductions;
    try (Database.Update update = database.update()) {
      for (SortedMap<Key, byte[]> chunks : batch.chunks.values()) {
        writeChunks(chunks, update);
      }
      if (batch.recordBytes() >= MANY_RECORD_BYTES) {
        update.commit();
        ingest(batch.records);
      } else {
        for (Map.Entry<Key, byte @Nullable []> entry : batch.records.entrySet()) {
          update.put(Family.RECORDS, entry.getKey().bytes, entry.getValue());
        }
      }
      for (int entry = 0; entry < reductions; entry++) {
        byte[] record = log.record(entry);
        update.put(Family.REDUCTIONS, log.key(entry).toBytes(), record.length == 0 ? null : record);
      }
      update.commit();
    }
  }

  private void writeChunks(SortedMap<Key, byte[]> chunks, Database.Update update) {
    long bytes = 0;
    for (byte[] chunk : chunks.values()) {
      bytes += chunk.length;
    }
    if (bytes < Storage.MANY_CHUNK_BYTES) {
      for (Map.Entry<Key, byte[]> chunk : chunks.entrySet()) {
        update.put(Family.RECORDS, chunk.getKey().bytes, chunk.getValue());
      }
      return;
    }
    try (SortedFile file = new SortedFile(database, Family.BULK)) {
      for (Map.Entry<Key, byte[]> chunk : chunks.entrySet()) {
        file.put(chunk.getKey().bytes, chunk.getValue(), 0, chunk.getValue().length);
      }
      file.finish();
      file.ingest();
    }
  }

  private void ingest(Map<Key, byte @Nullable []> unsorted) {
    compactor.yieldToBurst(Family.RECORDS);
    List<Map.Entry<Key, byte @Nullable []>> sorted = new ArrayList<>(unsorted.entrySet());
    sorted.sort(Map.Entry.comparingByKey());
    try (SortedFile file = new SortedFile(database, Family.RECORDS)) {
      for (Map.Entry<Key, byte @Nullable []> entry : sorted) {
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

  private static void fill(SortedFile file, ReductionLog log) {
    KeyOrder.forEach(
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
