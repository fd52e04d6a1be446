package dev.thunkgraph.graph.history.record;

import static java.util.Objects.requireNonNull;

import dev.thunkgraph.hashing.bytes.ByteReader;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import dev.thunkgraph.store.Store;
import dev.thunkgraph.store.StoreException;
import dev.thunkgraph.store.runs.Runs;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Finds and reads the segments of steps that a {@link StepChunkWriter} wrote for one reactor
 * program. They are numbered backwards from the latest, which is 0. It is for one thread.
 */
public final class StepSegments {
  /**
   * Where a segment is.
   *
   * @param time with {@code microstep}, the last tag before it; negative if there is none
   * @param originMicros from the start of the run to the origin of the times of its steps
   */
  public record Segment(
      long time, long microstep, long originMicros, int firstChunk, int lastChunk) {}

  private record Header(boolean endsTag, long root, Segment segment, ByteBuffer payload) {}

  private final Runs runs;

  /** Each part of the ring, by the index of its first chunk. */
  private final TreeMap<Integer, Long> parts = new TreeMap<>();

  private final List<Segment> found = new ArrayList<>();
  private final byte[] spare = new byte[RunRecord.LARGEST_USUAL_CHUNK];
  private long root;

  /** The last chunk that may belong to a segment which has not been found. */
  private int unsearched = -1;

  /** {@code root} is the id of the main reactor, or 0 for that of the run's latest steps. */
  public StepSegments(Store store, long run, long root) {
    this.runs = store.runs();
    this.root = root;
    for (long part : runs.partsOf(run)) {
      if (runs.chunkCount(part) == 0) {
        throw new StoreException("the record of run " + run + " has lost some of its steps");
      }
      parts.put(unsearched + 1, part);
      unsearched += runs.chunkCount(part);
    }
  }

  public long root() {
    return root;
  }

  /** Null if the record has no more than {@code number} segments. */
  public @Nullable Segment get(int number) {
    while (found.size() <= number && unsearched >= 0) {
      Header header = header(unsearched--);
      root = root == 0 ? header.root : root;
      if (header.root == root && header.endsTag) {
        unsearched = header.segment.firstChunk - 1;
        // The start of the oldest segment may have been dropped.
        if (header.segment.firstChunk >= 0) {
          found.add(header.segment);
        }
      }
    }
    return number < found.size() ? found.get(number) : null;
  }

  @SuppressWarnings("ByteBufferBackingArray") // A chunk starts at the start of its array.
  public byte[] read(Segment segment) {
    ByteWriter bytes = new ByteWriter(4096);
    for (int index = segment.firstChunk; index <= segment.lastChunk; index++) {
      Header header = header(index);
      if (header.root == root) {
        bytes.writeRaw(
            header.payload.array(), header.payload.position(), header.payload.remaining());
      }
    }
    return bytes.toBytes();
  }

  @SuppressWarnings("ByteBufferBackingArray") // As above.
  private Header header(int index) {
    Map.Entry<Integer, Long> part = requireNonNull(parts.floorEntry(index));
    ByteBuffer chunk = runs.chunk(part.getValue(), index - part.getKey(), spare);
    ByteReader in = new ByteReader(chunk.array(), 0, chunk.limit());
    boolean endsTag = (in.readByte() & StepChunkWriter.ENDS_TAG) != 0;
    long owner = in.readVarint();
    int first = (int) Math.max(-1, index - in.readVarint());
    Segment segment = new Segment(in.readSigned(), in.readVarint(), in.readSigned(), first, index);
    return new Header(endsTag, owner, segment, chunk.position(in.position()));
  }
}
