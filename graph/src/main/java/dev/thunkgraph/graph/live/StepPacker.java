package dev.thunkgraph.graph.live;

import dev.thunkgraph.graph.Rewrite;
import dev.thunkgraph.graph.steps.CellValue;
import dev.thunkgraph.graph.steps.ReactorShape;
import dev.thunkgraph.graph.steps.StructureEdit;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Packs the rewrites of a reactor program's tags into bytes, with no object for each. {@link
 * StepUnpacker} turns the bytes into {@link Rewrite}s. An entry is a type and some varints. The
 * effects of a step come before its {@link #reacted} entry, and name no instance if they are its
 * own.
 *
 * <p>A value is given as null, a {@code Long}, {@code Integer}, {@code Boolean} or {@code Double},
 * or a {@link CellValue}.
 *
 * <p>One thread writes. Any other may {@link #take} what that one has committed.
 */
public final class StepPacker {
  // The types of entry.
  static final int NEXT_MICROSTEP = 0;
  static final int TAG = 1;
  static final int SHAPE = 2;
  static final int INSTANTIATED = 3;
  static final int ENDED = 4;
  static final int ASSIGNED = 5;
  static final int FIRED = 6;
  static final int CARRIED = 7;
  static final int DELAYED = 8;
  static final int ARRIVED = 9;
  static final int POSTED = 10;
  static final int SWITCHED = 11;
  static final int REACTED = 12;
  static final int SET = 13;
  static final int SET_IN_CHILD = 14;
  static final int SCHEDULED = 15;
  static final int MUTATED = 16;
  static final int READ = 17;
  static final int DETAILS = 18;
  static final int TIMED = 19;
  static final int NOTE = 20;
  static final int DETACHED = 21;

  // The types of value.
  static final int EMPTY = 0;
  static final int UNRECORDED = 1;
  static final int FALSE = 2;
  static final int TRUE = 3;
  static final int LONG = 4;
  static final int INT = 5;
  static final int DOUBLE = 6;
  static final int IMMUTABLE = 7;
  static final int FROZEN = 8;

  /** More than the numbers of any entry take. */
  private static final int ENTRY_BYTES = 96;

  private byte[] bytes = new byte[4 * ENTRY_BYTES];
  private int size;
  private final AtomicInteger committed = new AtomicInteger();
  private int taken;

  /** The shapes that it has declared in this segment. */
  private final BitSet shapes = new BitSet(0);

  /** How many bytes it has been given since it was last cleared. */
  public int size() {
    return size;
  }

  /** Lets {@link #take} have all that has been written. */
  public void commit() {
    committed.lazySet(size);
  }

  /** What has been committed since the last call. */
  public synchronized byte[] take() {
    int end = committed.get();
    byte[] part = Arrays.copyOfRange(bytes, taken, end);
    taken = end;
    return part;
  }

  /** Empties it, for the writing thread. */
  public synchronized void clear() {
    size = 0;
    taken = 0;
    committed.set(0);
  }

  public void append(StepPacker other) {
    reserve(other.size);
    System.arraycopy(other.bytes, 0, bytes, size, other.size);
    size += other.size;
  }

  /** Starts a segment. {@code note} is for the user of the record. */
  public void beginSegment(String note) {
    shapes.clear();
    size = begin(NOTE);
    writeBytes(note.getBytes(StandardCharsets.UTF_8));
  }

  public void nextMicrostep() {
    size = begin(NEXT_MICROSTEP);
  }

  public void tag(long time, long microstep) {
    size = put(put(begin(TAG), time), microstep);
  }

  /** {@code number} stands for the shape, and for no other, in all packers of one execution. */
  public void instantiated(
      long id, long parent, String name, int bankIndex, int number, ReactorShape shape) {
    if (!shapes.get(number)) {
      shapes.set(number);
      size = put(begin(SHAPE), number);
      writeBytes(encode(shape));
    }
    size = put(put(put(put(begin(INSTANTIATED), id), parent), bankIndex), number);
    writeBytes(name.getBytes(StandardCharsets.UTF_8));
  }

  public void detached(long id) {
    size = put(begin(DETACHED), id);
  }

  public void ended(long id) {
    size = put(begin(ENDED), id);
  }

  /** A cell gets a value that comes from no reaction, wire or event. */
  @SuppressWarnings("EnumOrdinal")
  public void assigned(long id, int cell, Rewrite.Assigned.Origin origin, @Nullable Object value) {
    putValue(put(put(put(begin(ASSIGNED), id), cell), origin.ordinal()), value);
  }

  /** A timer or action is present. Its cell is the number of its source. */
  public void fired(long id, int cell, int age, @Nullable Object value) {
    putValue(put(put(put(begin(FIRED), id), cell), age), value);
  }

  /** A wire passes a value on at once. */
  public void carried(long id, int cell, long from, int fromCell) {
    size = put(put(put(put(begin(CARRIED), id), cell), from), fromCell);
  }

  /** A delayed wire of {@code owner} takes a value. The number of a wire is negative. */
  public void delayed(long owner, int source, long delay, long from, int fromCell) {
    size = put(put(put(put(put(begin(DELAYED), owner), -source), delay), from), fromCell);
  }

  public void arrived(long id, int cell, long owner, int source, int age, @Nullable Object value) {
    putValue(put(put(put(put(put(begin(ARRIVED), id), cell), owner), -source), age), value);
  }

  /** Another thread schedules an action. */
  public void posted(long id, int cell, long delay, @Nullable Object value) {
    putValue(put(put(put(begin(POSTED), id), cell), delay), value);
  }

  public void switched(long id, int mode, boolean byReset, boolean isRestated) {
    size = put(put(put(begin(SWITCHED), id), mode), (byReset ? 1 : 0) | (isRestated ? 2 : 0));
  }

  // The effects of the step that the next call of reacted ends.

  public void set(int cell, @Nullable Object value) {
    putValue(put(begin(SET), cell), value);
  }

  public void setInChild(long child, int cell, @Nullable Object value) {
    putValue(put(put(begin(SET_IN_CHILD), child), cell), value);
  }

  public void scheduled(int cell, long delay, @Nullable Object value) {
    putValue(put(put(begin(SCHEDULED), cell), delay), value);
  }

  public void mutated(List<StructureEdit> edits) {
    ByteWriter out = new ByteWriter(64);
    StructureEdit.writeAll(edits, out);
    size = begin(MUTATED);
    writeBytes(out.toBytes());
  }

  /** For a variable that has no bit in the mask that {@link #reacted} takes. */
  public void read(int variable) {
    size = put(begin(READ), variable);
  }

  /** For a step that does more than to run its body and return. */
  @SuppressWarnings("EnumOrdinal")
  public void details(
      int signals,
      boolean isLate,
      Rewrite.Reacted.Ending ending,
      int requestedMode,
      boolean requestsStop) {
    int flags = ending.ordinal() << 2 | (isLate ? 2 : 0) | (requestsStop ? 1 : 0);
    size = put(put(put(begin(DETAILS), signals), flags), requestedMode + 1);
  }

  public void timed(long startMicros, long nanos, int thread) {
    size = put(put(put(begin(TIMED), startMicros), nanos), thread);
  }

  public void reacted(long id, int reaction, long variablesRead) {
    size = put(put(put(begin(REACTED), id), reaction), variablesRead);
  }

  /** Makes room for an entry, writes its type, and returns the place of its first number. */
  private int begin(int type) {
    reserve(ENTRY_BYTES);
    bytes[size] = (byte) type;
    return size + 1;
  }

  private void reserve(int length) {
    if (bytes.length - size < length) {
      grow(length);
    }
  }

  private synchronized void grow(int length) {
    bytes = Arrays.copyOf(bytes, Math.toIntExact(size + (long) Math.max(length, size / 2)));
  }

  /** Writes a varint, and returns the place after it. */
  private int put(int start, long number) {
    byte[] to = bytes;
    int at = start;
    long rest = number;
    for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
      to[at++] = (byte) (rest | 0x80);
    }
    to[at] = (byte) rest;
    return at + 1;
  }

  /** Ends an entry with a value. */
  private void putValue(int at, @Nullable Object value) {
    if (value instanceof Long number) {
      bytes[at] = LONG;
      size = put(at + 1, number << 1 ^ number >> 63);
    } else if (value instanceof Boolean truth) {
      bytes[at] = (byte) (truth ? TRUE : FALSE);
      size = at + 1;
    } else {
      putOtherValue(at, value);
    }
  }

  private void putOtherValue(int at, @Nullable Object value) {
    if (value instanceof Integer number) {
      size = put(put(at, INT), (long) number << 1 ^ number >> 31);
    } else if (value instanceof Double number) {
      size = put(put(at, DOUBLE), Long.reverseBytes(Double.doubleToRawLongBits(number)));
    } else if (value instanceof CellValue cell && cell.value() != null) {
      size = put(at, cell.form() == CellValue.Form.FROZEN ? FROZEN : IMMUTABLE);
      writeBytes(cell.value().toBytes());
    } else {
      size = put(at, value == null ? EMPTY : UNRECORDED);
    }
  }

  private void writeBytes(byte[] more) {
    reserve(ENTRY_BYTES + more.length);
    int at = put(size, more.length);
    System.arraycopy(more, 0, bytes, at, more.length);
    size = at + more.length;
  }

  @SuppressWarnings("EnumOrdinal")
  private static byte[] encode(ReactorShape shape) {
    ByteWriter out = new ByteWriter(256);
    out.writeString(shape.name());
    out.writeBytes(shape.code() == null ? new byte[0] : shape.code().toBytes());
    out.writeVarint(shape.parts().size());
    for (ReactorShape.Part part : shape.parts()) {
      out.writeString(part.name());
      out.writeByte(part.role().ordinal());
      out.writeVarint(part.width());
    }
    writeNames(shape.modes(), out);
    out.writeVarint(shape.reactions().size());
    for (ReactorShape.ReactionShape reaction : shape.reactions()) {
      out.writeString(reaction.name());
      out.writeByte(reaction.isMutation() ? 1 : 0);
      writeNames(reaction.reads(), out);
    }
    return out.toBytes();
  }

  private static void writeNames(List<String> names, ByteWriter out) {
    out.writeVarint(names.size());
    names.forEach(out::writeString);
  }
}
