package dev.thunkgraph.store.disk;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.bytes.ByteReader;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import dev.thunkgraph.store.errors.StoreErrors;
import dev.thunkgraph.store.layout.LargeFiles;
import dev.thunkgraph.store.records.ColumnFamily;
import dev.thunkgraph.store.records.ObjectHead;
import dev.thunkgraph.store.records.RecordKey;
import dev.thunkgraph.store.rocks.Database;
import dev.thunkgraph.store.storage.Storage;
import dev.thunkgraph.store.threads.BackgroundTasks;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * Takes in the files of large objects. An object counts as stored once the operating system has its
 * bytes, and a thread syncs it afterwards, since syncing a growing file stalls its writer. Until
 * then a record lists it, so that the next writer checks it after a crash.
 */
final class LargeFileWriter {
  private final Path folder;
  private final Database database;
  private final LargeFiles files;
  private final Storage storage;

  /** The key of each object whose file has not been synced, by its owner. */
  private final Map<Hash, byte[]> unsynced = new LinkedHashMap<>();

  /** The task that works through those; null when it has found none left. */
  private @Nullable Future<?> syncing;

  LargeFileWriter(Path folder, Database database, LargeFiles files, Storage storage) {
    this.folder = folder;
    this.database = database;
    this.files = files;
    this.storage = storage;
  }

  /** Syncs what the last writer left unsynced, and drops what a loss of power has cut short. */
  synchronized void recover() {
    byte[] keys = database.get(ColumnFamily.RECORDS, RecordKey.UNSYNCED);
    if (keys == null) {
      return;
    }
    for (ByteReader in = new ByteReader(keys); in.remaining() > 0; ) {
      byte[] key = in.readRaw(1 + Hash.SIZE);
      ObjectHead head = ObjectHead.parse(database.get(ColumnFamily.RECORDS, key));
      if (head == null) {
        continue;
      }
      if (BackgroundTasks.await(storage.background().submit(() -> isWhole(head)))) {
        unsynced.put(head.owner(), key);
      } else {
        storage.put(key, null);
        files.delete(head.owner());
      }
    }
    storage.put(RecordKey.UNSYNCED, listed());
    startSyncing();
  }

  Storage.Bulk begin(Hash owner) {
    Path file = database.newIncomingFile();
    return new LargeUpload(folder, file, owner, (key, head) -> adopt(file, owner, key, head));
  }

  /** Moves a finished file in, unless an earlier owner did that, and gives it its head. */
  synchronized void adopt(Path file, Hash owner, byte[] key, byte[] head) {
    try {
      if (!files.exists(owner)) {
        files.moveIn(file, owner);
      }
    } catch (IOException e) {
      throw StoreErrors.cannotUse("write to", folder, e);
    }
    unsynced.put(owner, key);
    Map<RecordKey, byte @Nullable []> records = new HashMap<>();
    records.put(new RecordKey(key), head);
    records.put(new RecordKey(RecordKey.UNSYNCED), listed());
    storage.putAll(records);
    startSyncing();
  }

  /** The owners of all files. Each has a head by now, unless that has been removed. */
  synchronized List<Hash> owners() {
    return files.owners();
  }

  synchronized void drop(Hash owner) {
    unsynced.remove(owner);
    files.delete(owner);
  }

  /** Waits until all that has been stored survives a loss of power. */
  void awaitSyncs() {
    List<Hash> owners;
    synchronized (this) {
      owners = List.copyOf(unsynced.keySet());
    }
    if (!owners.isEmpty()) {
      BackgroundTasks.await(storage.background().run(() -> owners.forEach(this::sync)));
    }
  }

  private boolean isWhole(ObjectHead head) {
    byte[] buffer = new byte[ObjectHead.STRIDE];
    for (int index = 0; index < head.chunks(); index++) {
      if (files.read(head.owner(), index, buffer) == null) {
        return false;
      }
    }
    return true;
  }

  /** After a failure the object stays listed, and {@link #awaitSyncs} tries it again. */
  private void startSyncing() {
    if (syncing == null || syncing.isDone()) {
      syncing =
          storage
              .background()
              .run(
                  () -> {
                    for (Hash owner; (owner = nextToSync()) != null; ) {
                      sync(owner);
                    }
                  });
    }
  }

  private synchronized @Nullable Hash nextToSync() {
    if (unsynced.isEmpty()) {
      syncing = null;
      return null;
    }
    return unsynced.keySet().iterator().next();
  }

  private void sync(Hash owner) {
    files.sync(owner);
    synchronized (this) {
      unsynced.remove(owner);
      storage.put(RecordKey.UNSYNCED, listed());
    }
  }

  private byte @Nullable [] listed() {
    ByteWriter out = new ByteWriter(64);
    for (byte[] key : unsynced.values()) {
      out.writeRaw(key, 0, key.length);
    }
    return unsynced.isEmpty() ? null : out.toBytes();
  }
}
