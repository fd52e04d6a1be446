package dev.thunkgraph.store.client;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.bytes.ByteReader;
import dev.thunkgraph.store.disk.Batch;
import dev.thunkgraph.store.disk.BufferedStorage;
import dev.thunkgraph.store.disk.KeyFilter;
import dev.thunkgraph.store.disk.LargeUpload;
import dev.thunkgraph.store.layout.LargeFiles;
import dev.thunkgraph.store.protocol.Fields;
import dev.thunkgraph.store.protocol.Request;
import dev.thunkgraph.store.records.Chunk;
import dev.thunkgraph.store.records.ColumnFamily;
import dev.thunkgraph.store.records.ObjectHead;
import dev.thunkgraph.store.records.OperatorSet;
import dev.thunkgraph.store.records.RecordKey;
import dev.thunkgraph.store.storage.LossLog;
import dev.thunkgraph.store.storage.RecordScan;
import dev.thunkgraph.store.storage.UseJournal;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The {@link Storage} of a client. A batch stays here until an owner has confirmed it. Large
 * objects do not cross the socket: a client reads their files itself, and writes new ones in the
 * folder of its lease, from where the owner moves them in.
 */
final class ClientStorage extends BufferedStorage {
  /** The owner, whose heap may be the smaller, takes each in one piece. */
  private static final long MOST_BYTES_OF_A_BATCH = 4 << 20;

  private final Path folder;
  private final OwnerLink link;
  private final LargeFiles large;
  private final LossLog losses;

  private final OthersReductions others;
  private final KeyFilter ownKeys = new KeyFilter();

  /** The operators of what this process has imported. */
  private final OperatorSet admitted = OperatorSet.empty();

  ClientStorage(Path folder, OwnerLink link) {
    super(MOST_BYTES_OF_A_BATCH);
    this.folder = folder;
    this.link = link;
    others = new OthersReductions(link);
    large = new LargeFiles(folder);
    losses = new LossLog(folder);
  }

  @Override
  protected byte @Nullable [] read(ColumnFamily family, byte[] key) {
    ByteReader in =
        link.call(
            Request.GET,
            out -> {
              Fields.writeConstant(out, family);
              out.writeBytes(key);
            });
    byte[] record = Fields.readRecord(in);
    if (record == null && family == ColumnFamily.REDUCTIONS) {
      others.countMiss();
    }
    return record;
  }

  @Override
  protected void write(Batch batch) {
    OperatorSet operators = written();
    link.call(
        Request.WRITE,
        out -> {
          Fields.writeAll(
              out,
              batch.chunks.values().stream().flatMap(run -> run.entrySet().stream()).toList(),
              (to, chunk) -> {
                to.writeBytes(chunk.getKey().bytes);
                to.writeBytes(chunk.getValue());
              });
          out.writeVarint(batch.records.size());
          for (Map.Entry<RecordKey, byte @Nullable []> record : batch.records.entrySet()) {
            out.writeBytes(record.getKey().bytes);
            Fields.writeRecord(out, record.getValue());
          }
          out.writeBytes(operators.toBytes());
          out.writeVarint(batch.reductions.size());
          for (int entry = 0; entry < batch.reductions.size(); entry++) {
            out.writeHash(batch.reductions.key(entry));
            out.writeBytes(batch.reductions.record(entry));
          }
        });
  }

  @Override
  public boolean compareAndSet(
      ColumnFamily family, byte[] key, byte @Nullable [] expected, byte @Nullable [] value) {
    flush();
    if (family == ColumnFamily.REDUCTIONS) {
      synchronized (this) {
        noteKey(Hash.read(key, 0));
      }
    }
    OperatorSet operators = written();
    return Fields.readBoolean(
        link.call(
            Request.COMPARE_AND_SET,
            out -> {
              Fields.writeConstant(out, family);
              out.writeBytes(key);
              Fields.writeRecord(out, expected);
              Fields.writeRecord(out, value);
              out.writeBytes(operators.toBytes());
            }));
  }

  @Override
  public boolean isShared() {
    return true;
  }

  @Override
  public long stalledNanos() {
    return link.stalls.nanos();
  }

  @Override
  public void catchUp() {
    others.catchUp();
  }

  @Override
  public synchronized void inherit(OperatorSet more) {
    admitted.addAll(more);
  }

  @Override
  protected void noteKey(Hash key) {
    ownKeys.add(key);
  }

  @Override
  public boolean mayHaveInherited(Hash operator) {
    return others.mayHave(operator) || admitted.mayContain(operator);
  }

  @Override
  public boolean mayHaveReduction(Hash operator, Hash key) {
    checkOpen();
    return others.mayHave(operator, key) || ownKeys.mayContain(key);
  }

  @Override
  public @Nullable Chunk getChunk(byte[] key, byte[] spare) {
    checkOpen();
    return key[0] == RecordKey.CHUNK
        ? large.read(RecordKey.hashIn(key), RecordKey.indexIn(key), spare)
        : Chunk.of(getChunk(key));
  }

  @Override
  public Bulk beginBulk(Hash owner) {
    checkOpen();
    return new LargeUpload(
        folder,
        link.lease.folder.resolve(owner.toString()),
        owner,
        (key, head) -> {
          flush();
          link.call(
              Request.ADD_LARGE_FILE,
              out -> {
                out.writeBytes(key);
                out.writeBytes(head);
              });
        });
  }

  @Override
  public boolean hasBulk(ObjectHead head) {
    return large.has(head);
  }

  @Override
  public RecordScan.Page page(ColumnFamily family, byte[] first, byte[] end, int limit) {
    return Fields.readPage(
        link.call(
            Request.PAGE,
            out -> {
              Fields.writeConstant(out, family);
              out.writeBytes(first);
              out.writeBytes(end);
              out.writeVarint(limit);
            }));
  }

  @Override
  public UseJournal uses() {
    return link.clock();
  }

  @Override
  public long size() {
    return link.call(Request.SIZE, OwnerLink.NO_ARGUMENTS).readVarint();
  }

  @Override
  public long freeSpace() {
    return folder.toFile().getUsableSpace();
  }

  /** What the owner has noted is among them. */
  @Override
  public LossLog losses() {
    Fields.readAll(link.call(Request.LOSSES, OwnerLink.NO_ARGUMENTS), ByteReader::readString)
        .forEach(losses::note);
    return losses;
  }

  @Override
  public boolean hasMetDamage() {
    return link.state().hasMetDamage();
  }

  @Override
  public boolean isCurrent() {
    return true;
  }

  @Override
  public void close() {
    try (background) {
      synchronized (writing) {
        if (!markClosed()) {
          return;
        }
        try {
          writeAll();
          if (link.hasUnsentUses()) {
            link.call(Request.NOTHING, OwnerLink.NO_ARGUMENTS);
          }
        } finally {
          link.close();
        }
      }
    }
  }
}
