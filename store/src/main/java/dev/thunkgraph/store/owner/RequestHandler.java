package dev.thunkgraph.store.owner;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.MalformedDataException;
import dev.thunkgraph.hashing.bytes.ByteReader;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import dev.thunkgraph.store.StoreException;
import dev.thunkgraph.store.content.Holds;
import dev.thunkgraph.store.disk.DiskStorage;
import dev.thunkgraph.store.errors.DamagedFileException;
import dev.thunkgraph.store.files.Lease;
import dev.thunkgraph.store.protocol.CollectionGoal;
import dev.thunkgraph.store.protocol.Exchange;
import dev.thunkgraph.store.protocol.Fields;
import dev.thunkgraph.store.protocol.OwnerState;
import dev.thunkgraph.store.protocol.Request;
import dev.thunkgraph.store.protocol.SessionChanges;
import dev.thunkgraph.store.records.ColumnFamily;
import dev.thunkgraph.store.records.RecordKey;
import java.nio.file.Files;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Answers the requests of one connection, one at a time. It shows a client nothing that a kill of
 * this process could take back, since the client may promise its own caller something that rests on
 * that.
 */
final class RequestHandler implements Exchange {
  private final StoreService service;
  private final LocalStore store;
  private final DiskStorage disk;
  private final ClientWrites writes;
  private @Nullable ClientSession session;

  RequestHandler(StoreService service) {
    this.service = service;
    store = service.store;
    disk = service.disk;
    writes = new ClientWrites(service);
  }

  @Override
  public byte[] exchange(ByteWriter message, Runnable onSilence) {
    return answer(message.toBytes()).toBytes();
  }

  ByteWriter answer(byte[] message) {
    ByteWriter reply = new ByteWriter(128);
    try {
      ByteReader in = new ByteReader(message);
      if (in.readByte() != Request.VERSION) {
        throw new StoreException(
            "the store is in use by another version of Thunkgraph: wait until that has ended");
      }
      Request request = Fields.readConstant(in, Request.values());
      reply.writeByte(Request.DONE);
      if (request.isOfSession()) {
        answerInSession(request, in, reply);
      } else {
        maintain(request, in, reply);
      }
      return reply;
    } catch (StoreException e) {
      return failure(Request.FAILED, String.valueOf(e.getMessage()));
    } catch (DamagedFileException e) {
      return failure(Request.FAILED, String.valueOf(e.forUser().getMessage()));
    } catch (MalformedDataException e) {
      return failure(Request.FAILED, "a request to the store is malformed: " + e.getMessage());
    } catch (IllegalArgumentException e) {
      return failure(Request.BAD_ARGUMENT, String.valueOf(e.getMessage()));
    } catch (RuntimeException | OutOfMemoryError e) {
      return failure(Request.FAILED, "the process that owns the store has failed: " + e);
    }
  }

  private static ByteWriter failure(int kind, String text) {
    ByteWriter reply = new ByteWriter(128);
    reply.writeByte(kind);
    Fields.writeText(reply, text);
    return reply;
  }

  private void answerInSession(Request request, ByteReader in, ByteWriter reply) {
    SessionChanges changes = SessionChanges.read(in);
    ByteWriter result = new ByteWriter(64);
    ClientSession own = session;
    if (request == Request.JOIN && own == null) {
      join(changes, in);
    } else if (own == null) {
      throw new MalformedDataException("the client has not joined");
    } else {
      synchronized (own) {
        if (!own.isServedBy(this)) {
          throw new MalformedDataException("the client has joined again since");
        }
        try {
          own.apply(changes);
          perform(request, own, in, result);
        } finally {
          own.markKnown();
        }
      }
    }
    Holds holds = store.objects.holds;
    new OwnerState(
            disk.uses().now(),
            holds.sweeps(),
            holds.heapClears(),
            store.winners.since(),
            store.winners.losses(),
            disk.hasMetDamage())
        .writeTo(reply);
    reply.writeRaw(result.array(), 0, result.size());
  }

  private void join(SessionChanges all, ByteReader in) {
    String lease = in.readString();
    String digest = in.readString();
    List<Long> runs = Fields.readAll(in, ByteReader::readVarint);
    if (!Lease.isName(lease)
        || !digest.equals(store.objects.digest.toString())
        || !Files.isDirectory(service.clients.resolve(lease))) {
      throw new StoreException("the store has been replaced since this process opened it");
    }
    session = service.session(lease);
    session.join(this, all, runs);
  }

  private void perform(Request request, ClientSession own, ByteReader in, ByteWriter out) {
    switch (request) {
      case NOTHING -> {}
      case CATCH_UP -> {
        out.writeFixed(own.writesOfOthers());
        out.writeBytes(own.operatorsOfOthers().toBytes());
      }
      case COPY_KEYS -> {
        out.writeFixed(own.writesOfOthers());
        Fields.writeRecord(out, disk.copyKeys(in.readVarint()));
      }
      case GET -> Fields.writeRecord(out, get(familyIn(in), in.readBytes()));
      case PAGE -> {
        flush();
        Fields.writePage(
            out, disk.page(familyIn(in), in.readBytes(), in.readBytes(), (int) in.readVarint()));
      }
      case WRITE -> writes.writeBatch(own, in);
      case COMPARE_AND_SET -> Fields.writeBoolean(out, writes.compareAndSet(own, in));
      case ADD_LARGE_FILE -> writes.addLargeFile(own, in);
      case BEGIN_RUN -> {
        long run = store.runs.allocate(Fields.readTime(in));
        own.addRun(run);
        flush();
        out.writeVarint(run);
      }
      case DROP_WINNERS -> store.winners.dropNow(Fields.readBoolean(in));
      case DISTRUST_WINNERS -> store.winners.distrust();
      case SIZE -> {
        flush();
        out.writeVarint(disk.size());
      }
      case LOSSES -> Fields.writeAll(out, disk.losses().all(), Fields::writeText);
      default -> throw new MalformedDataException("the client has joined already");
    }
  }

  private void maintain(Request request, ByteReader in, ByteWriter out) {
    switch (request) {
      case PIN -> store.pin(in.readString(), Fields.readItem(in));
      case MOVE_PIN -> store.movePin(in.readString(), Fields.readItem(in));
      case UNPIN -> store.unpin(in.readString());
      case SYNC_PINS -> store.pins.syncMoves();
      case COLLECT -> Fields.writeCollected(out, store.collect(CollectionGoal.read(in)));
      case AWAIT_COLLECTION -> {
        store.pauseCollections();
        store.resumeCollections();
      }
      case VERIFY -> Fields.writeVerification(out, store.verify());
      case REPAIR -> Fields.writeVerification(out, store.repair());
      default -> throw new AssertionError(request);
    }
  }

  private byte @Nullable [] get(ColumnFamily family, byte[] key) {
    byte[] record;
    if (family == ColumnFamily.REDUCTIONS) {
      Hash hash = new ByteReader(key).readHash();
      record = disk.mayHaveReduction(hash) ? disk.getReduction(hash) : null;
    } else if (key.length == 0 || (RecordKey.isObject(key) && key.length <= Hash.SIZE)) {
      throw new MalformedDataException("a key is too short");
    } else {
      record = family == ColumnFamily.BULK ? disk.getChunk(key) : disk.get(key);
    }
    if (record != null && disk.isBuffered(family, key)) {
      disk.flush();
    }
    return record;
  }

  static ColumnFamily familyIn(ByteReader in) {
    return Fields.readConstant(in, ColumnFamily.values());
  }

  private void flush() {
    if (!disk.isFlushed()) {
      disk.flush();
    }
  }

  @Override
  public void close() {
    if (session != null) {
      session.disconnect(this);
    }
  }
}
