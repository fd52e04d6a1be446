package dev.thunkgraph.graph.history.record;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.store.runs.Runs;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.function.Predicate;

/**
 * Reads the record of one run: scans its events in order, or only those of some computations. It
 * sees the chunks that were stored when it was made, and is for one thread at a time.
 */
public final class RunRecord {
  private static final int CACHED_CHUNKS = 48;
  static final int LARGEST_USUAL_CHUNK = 256 << 10;

  public final long number;

  private final Runs runs;
  private final int chunkCount;
  private final Map<Integer, byte[]> cached = new LinkedHashMap<>(16, 0.75f, true);

  public RunRecord(Runs runs, long number) {
    this.runs = runs;
    this.number = number;
    this.chunkCount = runs.chunkCount(number);
  }

  /** The event at a position that a scan has given. */
  public EventReader at(long position) {
    int index = (int) (position >>> 32);
    EventReader event = new EventReader(index, chunk(index), (int) position);
    event.next();
    return event;
  }

  /** The size of its chunks. */
  public long size() {
    return runs.size(number);
  }

  public int chunkCount() {
    return chunkCount;
  }

  /** Whether it is too long to be kept in memory. */
  public boolean isLong() {
    return chunkCount > CACHED_CHUNKS;
  }

  /** A chunk, which may be read into {@code spare}. Any thread may call this. */
  ByteBuffer read(int index, byte[] spare) {
    return runs.chunk(number, index, spare);
  }

  /** Whether a part of it can be found without reading the rest. */
  public boolean hasDirectory() {
    return chunkCount > 0 && ChunkDirectory.isOne(chunk(chunkCount - 1));
  }

  /** Shows a visitor each event, in order. */
  public <V extends Visitor> V scan(V visitor) {
    return scanAll(id -> true, visitor);
  }

  /** Reads on until the visitor is satisfied, and shows it the events of some computations. */
  public <V extends Visitor> V scanAll(LongPredicate ids, V visitor) {
    // A long record bypasses the cache, which it would only flush.
    byte[] spare = isLong() ? new byte[LARGEST_USUAL_CHUNK] : null;
    for (int index = 0; index < chunkCount && !visitor.isSatisfied(); index++) {
      ByteBuffer bytes = spare != null ? read(index, spare) : ByteBuffer.wrap(chunk(index));
      scan(new EventReader(index, bytes.array(), 0, bytes.limit()), ids, visitor);
    }
    visitor.knowsCode = true;
    return visitor;
  }

  /** Shows a visitor the events of some computations, and reads as little else as it can. */
  public <V extends Visitor> V scan(Set<Long> ids, V visitor) {
    BitSet bits = new BitSet();
    bits.set(ChunkDirectory.CODE);
    long[] sorted = new long[ids.size()];
    int count = 0;
    for (long id : ids) {
      sorted[count++] = id;
      bits.set(ChunkDirectory.bitOf(Math.min(id, Integer.MAX_VALUE)));
    }
    Arrays.sort(sorted);
    return scan(chunksWith(bits), id -> Arrays.binarySearch(sorted, id) >= 0, visitor);
  }

  /** A visitor's first scan must take in the chunks that declare code. */
  public <V extends Visitor> V scan(BitSet chunks, LongPredicate ids, V visitor) {
    for (int index = chunks.nextSetBit(0); index >= 0; index = chunks.nextSetBit(index + 1)) {
      scan(new EventReader(index, chunk(index), 0), ids, visitor);
    }
    visitor.knowsCode = true;
    return visitor;
  }

  /** The chunks that may have any of some bits of the {@link ChunkDirectory}. */
  public BitSet chunksWith(BitSet bits) {
    return chunkCount == 0
        ? new BitSet()
        : ChunkDirectory.withBits(chunk(chunkCount - 1), chunkCount, bits);
  }

  public List<RecordedCode> operators() {
    Visitor codeOnly =
        new Visitor() {
          @Override
          public void visit(EventReader event) {}
        };
    return scan(Set.of(), codeOnly).operators;
  }

  /** Gives {@code action} the labels in the first {@code limit} chunks that have any. */
  public void forEachLabel(int limit, Consumer<String> action) {
    BitSet chunks =
        chunkCount == 0
            ? new BitSet()
            : ChunkDirectory.withLabels(chunk(chunkCount - 1), chunkCount);
    for (int index : chunks.stream().limit(limit).toArray()) {
      for (EventReader event = new EventReader(index, chunk(index), 0); event.next(); ) {
        if (event.mayHaveLabel()) {
          event.label().ifPresent(action);
        }
      }
    }
  }

  /** Gives {@code action} each hash that these computations had, as submitted and as resolved. */
  public void forEachKey(Set<Long> ids, Consumer<Hash> action) {
    scan(
        ids,
        new Visitor() {
          @Override
          public void visit(EventReader event) {
            if (event.type == EventType.BECAME || event.type == EventType.RESOLVED) {
              action.accept(event.hash());
            }
          }
        });
  }

  /** The computations that were submitted, in order. */
  public List<Long> roots() {
    return find(ChunkDirectory.ROOT, event -> event.type == EventType.ROOT);
  }

  /** The computations that a thunk with this label was, or converged onto. */
  public List<Long> labelled(String label) {
    Optional<String> wanted = Optional.of(label);
    return find(label, event -> event.mayHaveLabel() && event.label().equals(wanted));
  }

  private List<Long> find(String label, Predicate<EventReader> test) {
    Set<Long> ids = new TreeSet<>();
    BitSet chunks =
        chunkCount == 0
            ? new BitSet()
            : ChunkDirectory.withLabel(chunk(chunkCount - 1), chunkCount, label);
    for (int index = chunks.nextSetBit(0); index >= 0; index = chunks.nextSetBit(index + 1)) {
      for (EventReader event = new EventReader(index, chunk(index), 0); event.next(); ) {
        if (test.test(event)) {
          ids.add(event.id);
        }
      }
    }
    return List.copyOf(ids);
  }

  private static void scan(EventReader event, LongPredicate ids, Visitor visitor) {
    while (event.next()) {
      if (event.isOfComputation()) {
        if (ids.test(event.id)) {
          visitor.visit(event);
        }
      } else if (event.type == EventType.OPERATOR && !visitor.knowsCode) {
        visitor.operators.add(RecordedCode.read(event));
      } else if (event.type == EventType.CLASS) {
        RecordedCode code = RecordedCode.read(event);
        visitor.classes.put(code.name(), code);
      } else if (event.type == EventType.TRUNCATED) {
        visitor.truncated = true;
      }
    }
  }

  private byte[] chunk(int index) {
    byte[] bytes = cached.get(index);
    if (bytes == null) {
      if (cached.size() == CACHED_CHUNKS) {
        cached.remove(cached.keySet().iterator().next());
      }
      bytes = runs.chunk(number, index);
      cached.put(index, bytes);
    }
    return bytes;
  }

  /**
   * Receives the events of a scan. Each operator and class is in its lists before any event refers
   * to it.
   */
  public abstract static class Visitor {
    public final List<RecordedCode> operators = new ArrayList<>();
    public final Map<String, RecordedCode> classes = new TreeMap<>();
    public boolean truncated;
    public boolean knowsCode;

    public abstract void visit(EventReader event);

    /** Whether the scan may stop. */
    public boolean isSatisfied() {
      return false;
    }

    public final RecordedCode operatorOf(EventReader event) {
      return operators.get((int) event.number);
    }
  }
}
