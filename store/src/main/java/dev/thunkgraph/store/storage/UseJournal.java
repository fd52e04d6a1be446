package dev.thunkgraph.store.storage;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.bytes.ByteReader;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import dev.thunkgraph.store.records.RecordKey;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Records when stored things were last used, for collecting the least recently used. Time is a
 * logical counter. Each record has the time at which it was written. A later use adds nine bytes to
 * a ring of journal segments, in which the newest overwrite the oldest.
 */
public final class UseJournal {
  /** So many reductions share one moment. */
  public static final int REDUCTIONS_IN_A_TICK = 64;

  private static final int SEGMENT_SIZE = 4 << 10;
  private static final int SEGMENTS = 8192;

  private volatile boolean journals;
  private final long opened;
  private final @Nullable Consumer<Hash> toOwner;
  private final Map<RecordKey, byte[]> unwritten = new HashMap<>();
  private final ByteWriter segment = new ByteWriter(64);
  private volatile long now;
  private long drained;
  private long segmentNumber;
  private long lastEntry;

  /** Receives the entries of a segment. */
  public interface Visitor {
    void used(long firstWord, long time);
  }

  /** Goes on from the record {@link RecordKey#CLOCK}, if there is one. */
  public UseJournal(byte @Nullable [] state, boolean journals) {
    this.journals = journals;
    ByteBuffer in = ByteBuffer.wrap(state == null ? new byte[16] : state);
    opened = in.getLong() + 1;
    segmentNumber = in.getLong();
    now = opened;
    drained = opened - 1;
    toOwner = null;
  }

  /** A client's: it has a clock of its own, and the owner of the store keeps the journal. */
  public UseJournal(long opened, Consumer<Hash> toOwner) {
    this.opened = opened;
    this.toOwner = toOwner;
    now = opened;
  }

  public void beginJournal() {
    journals = true;
  }

  public long now() {
    return now;
  }

  /** A time that is later than all that earlier processes did. */
  public long opened() {
    return opened;
  }

  public synchronized long tick() {
    now = now + 1;
    return now;
  }

  public synchronized void advanceTo(long time) {
    now = Math.max(now, time);
  }

  /** Notes a use of the object or reduction that has this hash. */
  public void note(Hash hash) {
    if (journals) {
      append(hash.word0());
    } else if (toOwner != null) {
      toOwner.accept(hash);
    }
  }

  private synchronized void append(long firstWord) {
    if (segment.size() >= SEGMENT_SIZE) {
      saveSegment();
      segment.truncate(0);
    }
    if (segment.size() == 0) {
      segmentNumber++;
      lastEntry = 0;
    }
    long time = tick();
    segment.writeVarint(time - lastEntry);
    segment.writeFixed(firstWord);
    lastEntry = time;
  }

  /**
   * Gives the records that have changed, so that the clock is never behind those written with them.
   *
   * @param hasOthers whether any others are being written: the clock alone is not worth a write
   */
  public synchronized void drainTo(BiConsumer<RecordKey, byte[]> records, boolean hasOthers) {
    boolean hasEntries = lastEntry > drained;
    if (hasEntries) {
      saveSegment();
      unwritten.forEach(records);
      unwritten.clear();
    }
    if (now > drained && (hasEntries || hasOthers)) {
      records.accept(
          new RecordKey(RecordKey.CLOCK),
          ByteBuffer.allocate(16).putLong(now).putLong(segmentNumber).array());
      drained = now;
    }
  }

  public static void read(byte[] segment, Visitor visitor) {
    long time = 0;
    for (ByteReader in = new ByteReader(segment); in.remaining() > 0; ) {
      time += in.readVarint();
      visitor.used(in.readFixed(), time);
    }
  }

  private void saveSegment() {
    unwritten.put(
        new RecordKey(RecordKey.segment((int) (segmentNumber % SEGMENTS))), segment.toBytes());
  }
}
