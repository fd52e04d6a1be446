package dev.thunkgraph.graph.history.record;

import static java.util.Objects.requireNonNull;

import dev.thunkgraph.graph.Rewrite;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import dev.thunkgraph.store.runs.Runs;
import java.util.HashMap;
import java.util.Map;

/**
 * Writes the packed steps of reactor programs to the ring of a run's record. A chunk has flags, the
 * id of its program's root, how many chunks back its segment began, the tag before that segment,
 * the microseconds from the start of the run to the origin of its times, and then some of the
 * packed bytes.
 */
final class StepChunkWriter {
  /** The flag of a chunk that ends with the end of a tag. */
  static final int ENDS_TAG = 1;

  private final Runs.Writer writer;
  private final long startNanos;
  private final int chunkSize;
  private final ByteWriter out = new ByteWriter(64);

  /** For each root, the chunk with which its latest segment began. */
  private final Map<Long, Long> segmentStarts = new HashMap<>();

  private long chunks;
  private boolean hasFailed;

  StepChunkWriter(Runs.Writer writer, long startNanos, int chunkSize) {
    this.writer = writer;
    this.startNanos = startNanos;
    this.chunkSize = chunkSize;
  }

  /** Once the store has failed it writes no more, since later steps would follow from lost ones. */
  void append(Rewrite.Packed packed) {
    if (hasFailed) {
      return;
    }
    hasFailed = true;
    long root = packed.id().number();
    if (packed.beginsSegment()) {
      segmentStarts.put(root, chunks);
    }
    byte[] bytes = packed.bytes();
    for (int from = 0; from < bytes.length; from += chunkSize) {
      int length = Math.min(chunkSize, bytes.length - from);
      out.truncate(0);
      out.writeByte(from + length == bytes.length ? ENDS_TAG : 0);
      out.writeVarint(root);
      out.writeVarint(chunks - requireNonNull(segmentStarts.get(root)));
      out.writeSigned(packed.time());
      out.writeVarint(packed.microstep());
      out.writeSigned((packed.originNanos() - startNanos) / 1000);
      out.writeRaw(bytes, from, length);
      writer.appendToRing(out.array(), out.size());
      chunks++;
    }
    hasFailed = false;
  }
}
