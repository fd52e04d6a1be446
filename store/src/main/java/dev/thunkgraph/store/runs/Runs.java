package dev.thunkgraph.store.runs;

import dev.thunkgraph.hashing.bytes.ByteReader;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import dev.thunkgraph.store.StoreException;
import dev.thunkgraph.store.records.Chunk;
import dev.thunkgraph.store.records.ColumnFamily;
import dev.thunkgraph.store.records.RecordKey;
import dev.thunkgraph.store.storage.LocalStorage;
import dev.thunkgraph.store.storage.RecordScan;
import dev.thunkgraph.store.storage.Storage;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The record of each run: a sequence of chunks and a small summary, both opaque to the store. A new
 * run drops the oldest records beyond 1,000 runs or 1 GiB.
 *
 * <p>A run may also have a <i>ring</i>: a second sequence of chunks, whose oldest are dropped to
 * keep the record within its limit. A ring is stored in <i>parts</i>, each as if it were a run with
 * a number of its own, so that dropping one deletes whole files.
 */
public final class Runs {
  private static final int MOST_RUNS = 1000;
  private static final long MOST_BYTES = 1L << 30;
  private static final long MOST_BYTES_OF_A_RUN = 512L << 20;

  /** Of a size cap, one run's record may take this part. */
  private static final int SHARE_OF_A_RUN = 8;

  /** A ring that has the whole limit of its run has this many parts. */
  private static final int PARTS_OF_A_RING = 16;

  /**
   * The record under a run's number.
   *
   * @param time when its process opened the store
   * @param offset the bytes of all runs before it, kept or not
   * @param bytes those of its chunks and of its ring
   */
  @SuppressWarnings("ArrayRecordComponent")
  public record Head(
      int chunks, long time, long offset, long bytes, byte @Nullable [] summary, Parts ring) {
    public byte[] toBytes() {
      ByteWriter out = new ByteWriter(64);
      out.writeVarint(chunks);
      out.writeVarint(time);
      out.writeVarint(offset);
      out.writeVarint(bytes);
      if (summary != null) {
        out.writeBytes(summary);
        if (ring.end > 0) {
          out.writeVarint(ring.first);
          out.writeVarint(ring.end);
          out.writeVarint(ring.bytes);
        }
      }
      return out.toBytes();
    }
  }

  /**
   * The parts of a ring that are kept, from {@code first} to before {@code end}, and their size.
   */
  public record Parts(int first, int end, long bytes) {
    static final Parts NONE = new Parts(0, 0, 0);
  }

  private final Storage storage;

  /** Has the owner of the store {@link #allocate} a run; null for the owner itself. */
  private final @Nullable LongSupplier owner;

  /** The runs that may still be written to. */
  private final Set<Long> live = new HashSet<>();

  /** How many processes have yet to say which runs are theirs. */
  private int unknownWriters;

  public Runs(Storage storage, @Nullable LongSupplier owner) {
    this.storage = storage;
    this.owner = owner;
  }

  /** Starts the record of a new run. */
  public Writer begin() {
    long number = owner == null ? allocate(storage.uses().opened()) : owner.getAsLong();
    Head head = head(number);
    return new Writer(number, head == null ? 0 : head.offset);
  }

  /** Numbers a new run, which is live, for a process that opened the store at {@code opened}. */
  public synchronized long allocate(long opened) {
    long last = last();
    Head previous = head(last);
    long offset = previous == null ? 0 : previous.offset + previous.bytes;
    long first = first();
    for (long run = first; run <= last; run++) {
      Head oldest = head(run);
      if (oldest != null && last - run + 1 < MOST_RUNS && offset - oldest.offset <= MOST_BYTES) {
        break;
      }
      boolean isGone = oldest == null || drop(run);
      first += isGone && first == run ? 1 : 0;
    }
    long number = last + 1;
    live.add(number);
    storage.putAll(
        Map.of(
            new RecordKey(RecordKey.LAST_RUN),
            RecordKey.runSpan(number, first),
            new RecordKey(RecordKey.run(number)),
            new Head(0, opened, offset, 0, null, Parts.NONE).toBytes()));
    return number;
  }

  /** Says whether a client may still write to a run. */
  public synchronized void setLive(long run, boolean isLive) {
    if (isLive) {
      live.add(run);
    } else {
      live.remove(run);
    }
  }

  /** While the sum of these changes is above 0, every run counts as live. */
  public synchronized void countUnknownWriters(int change) {
    unknownWriters += change;
  }

  /** The runs that are kept, oldest first. */
  public List<Long> numbers() {
    List<Long> numbers = new ArrayList<>();
    long last = last();
    for (long run = first(); run <= last; run++) {
      if (storage.get(RecordKey.run(run)) != null) {
        numbers.add(run);
      }
    }
    return numbers;
  }

  /** The latest summary of a run; empty if there is no such run, or it has given none. */
  public Optional<byte[]> summary(long run) {
    return Optional.ofNullable(head(run)).map(Head::summary);
  }

  /**
   * The chunks of a run in order, each read when it is asked for. Iteration throws {@link
   * StoreException} on reaching one that is damaged.
   */
  public Iterable<byte[]> chunks(long run) {
    return () -> IntStream.range(0, chunkCount(run)).mapToObj(i -> chunk(run, i)).iterator();
  }

  /** How many chunks a run has so far; 0 if there is no such run. */
  public int chunkCount(long run) {
    Head head = head(run);
    return head == null ? 0 : head.chunks;
  }

  /** The bytes of those chunks together, without those of its ring. */
  public long size(long run) {
    Head head = head(run);
    return head == null ? 0 : head.bytes - head.ring.bytes;
  }

  /**
   * One chunk of a run, counted from 0.
   *
   * @throws StoreException if it is damaged
   */
  public byte[] chunk(long run, int index) {
    return found(storage.getChunk(RecordKey.runChunk(run, index)), run, index).clone();
  }

  /**
   * As {@link #chunk(long, int)}, from the start of an array that is {@code spare} if that fits.
   */
  public ByteBuffer chunk(long run, int index, byte[] spare) {
    Chunk chunk = found(storage.getChunk(RecordKey.runChunk(run, index), spare), run, index);
    byte[] own = chunk.bytes() == spare ? spare : chunk.bytes().clone();
    return ByteBuffer.wrap(own, 0, chunk.length());
  }

  private <T> T found(@Nullable T chunk, long run, int index) {
    if (chunk == null) {
      throw new StoreException(
          "the record of run "
              + RecordKey.runOfPart(run)
              + " is damaged at chunk "
              + (index + 1)
              + " of "
              + chunkCount(run));
    }
    return chunk;
  }

  /** Goes by the runs themselves where the counter is lost, so that none is written over. */
  private long last() {
    byte[] counter = storage.get(RecordKey.LAST_RUN);
    long last = counter == null ? first() - 1 : ByteBuffer.wrap(counter).getLong();
    while (storage.get(RecordKey.run(last + 1)) != null
        || storage.getChunk(RecordKey.runChunk(last + 1, 0)) != null) {
      last++;
    }
    return last;
  }

  private long first() {
    byte[] span = storage.get(RecordKey.LAST_RUN);
    if (span != null) {
      return ByteBuffer.wrap(span).getLong(8);
    }
    List<RecordScan.Entry> oldest =
        storage.page(ColumnFamily.RECORDS, RecordKey.run(0), RecordKey.run(-1), 1).entries();
    return oldest.isEmpty() ? 1 : RecordKey.runIn(oldest.get(0).key());
  }

  public @Nullable Head head(long run) {
    byte[] record = storage.get(RecordKey.run(run));
    if (record == null) {
      return null;
    }
    ByteReader in = new ByteReader(record);
    return new Head(
        (int) in.readVarint(),
        in.readVarint(),
        in.readVarint(),
        in.readVarint(),
        in.remaining() == 0 ? null : in.readBytes(),
        in.remaining() == 0
            ? Parts.NONE
            : new Parts((int) in.readVarint(), (int) in.readVarint(), in.readVarint()));
  }

  /** Whether a process that has the store open may have begun the run. For the store's owner. */
  public synchronized boolean isLive(long run) {
    return unknownWriters > 0 || live.contains(run);
  }

  /** Drops the record of a run, and returns true, unless it is absent or {@link #isLive}. */
  public synchronized boolean drop(long run) {
    Head head = head(run);
    if (head == null || isLive(run)) {
      return false;
    }
    partsOf(run).forEach(this::delete);
    delete(run);
    return true;
  }

  /** Deletes the head and the chunks of a run or part. */
  private void delete(long run) {
    Head head = head(run);
    if (head == null) {
      return;
    }
    Map<RecordKey, byte @Nullable []> records = new HashMap<>();
    records.put(new RecordKey(RecordKey.run(run)), null);
    for (int index = 0; index < head.chunks; index++) {
      records.put(new RecordKey(RecordKey.runChunk(run, index)), null);
    }
    storage.putAll(records);
    // For a client, the owner deletes the files when it meets the removal.
    if (head.bytes - head.ring.bytes >= Storage.MANY_CHUNK_BYTES
        && storage instanceof LocalStorage local) {
      local.flush();
      local.dropBulk(RecordKey.runChunk(run, 0));
    }
  }

  /**
   * The kept parts of a run's ring, oldest first. Each has a number that {@link #chunkCount} and
   * {@link #chunk} take as that of a run.
   */
  public List<Long> partsOf(long run) {
    Head head = head(run);
    Parts ring = head == null ? Parts.NONE : head.ring;
    return IntStream.range(ring.first, ring.end)
        .mapToObj(part -> RecordKey.partOf(run, part))
        .toList();
  }

  /** Adds to the record of one run. It needs no closing. */
  public final class Writer {
    private final long number;
    private final long offset;
    private int chunks;
    private long size;
    private byte @Nullable [] summary;

    private final ArrayDeque<Writer> parts = new ArrayDeque<>();
    private Parts ring = Parts.NONE;

    private Writer(long number, long offset) {
      this.number = number;
      this.offset = offset;
    }

    /** The run's number; the first is 1. */
    public long number() {
      return number;
    }

    /** The size past which the caller should add no more: 512 MiB, or an eighth of a size cap. */
    public long limit() {
      return Math.min(MOST_BYTES_OF_A_RUN, storage.throttle().cap() / SHARE_OF_A_RUN);
    }

    /** Appends a copy of the first {@code length} bytes as one chunk, best 256 KiB or less. */
    public synchronized void append(byte[] bytes, int length) {
      storage.append(number, chunks, Arrays.copyOf(bytes, length));
      chunks++;
      size += length;
      storage.put(RecordKey.run(number), head());
      storage.throttle().add(length);
    }

    /**
     * Appends a chunk to the ring, and drops its oldest parts while the record is over its {@link
     * #limit}. The run must have a summary.
     */
    public synchronized void appendToRing(byte[] bytes, int length) {
      int end = ring.end;
      if (parts.isEmpty() || parts.getLast().size >= limit() / PARTS_OF_A_RING) {
        parts.add(new Writer(RecordKey.partOf(number, end++), 0));
      }
      parts.getLast().append(bytes, length);
      long kept = ring.bytes + length;
      List<Writer> dropped = new ArrayList<>();
      while (size + kept > limit() && parts.size() > 1) {
        kept -= parts.getFirst().size;
        dropped.add(parts.remove());
      }
      ring = new Parts(end - parts.size(), end, kept);
      storage.put(RecordKey.run(number), head());
      dropped.forEach(part -> delete(part.number));
    }

    /** Replaces the summary. */
    public synchronized void summarize(byte[] summary) {
      this.summary = summary.clone();
      storage.put(RecordKey.run(number), head());
      storage.throttle().add(summary.length);
    }

    private byte[] head() {
      return new Head(chunks, storage.uses().opened(), offset, size + ring.bytes, summary, ring)
          .toBytes();
    }
  }
}
