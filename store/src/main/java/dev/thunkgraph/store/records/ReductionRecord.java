package dev.thunkgraph.store.records;

import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.MalformedDataException;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.hashing.bytes.ByteReader;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import dev.thunkgraph.store.Item;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The stored bytes of a {@link Reduction}, parsed on demand: time and basis, run, computation,
 * note, and the value or the hash of the object that holds it.
 */
public final class ReductionRecord {
  /** The largest value that stands in the record itself. */
  public static final int INLINE_SIZE = 512;

  private static final int BASIS_BITS = 2;
  private static final List<Reduction.Basis> BASES = List.of(Reduction.Basis.values());

  public final long time;
  public final Reduction.Basis basis;
  public final long run;
  public final long computation;

  /** Null if the value stands in the record. */
  public final @Nullable Hash object;

  private final byte[] record;
  private final int noteStart;
  private final int valueStart;

  private ReductionRecord(byte[] record) {
    this.record = record;
    ByteReader in = new ByteReader(record);
    long first = in.readVarint();
    int code = (int) first & ((1 << BASIS_BITS) - 1);
    if (code >= BASES.size()) {
      throw new MalformedDataException("a reduction has an unknown basis");
    }
    time = first >>> BASIS_BITS;
    basis = BASES.get(code);
    run = in.readVarint();
    computation = in.readVarint();
    noteStart = in.position();
    in.skip(in.readCount());
    valueStart = in.position();
    object = in.readByte() == Value.UNUSED_TAG ? in.readHash() : null;
  }

  /** Null if there is no record, or it is malformed. */
  public static @Nullable ReductionRecord parse(byte @Nullable [] record) {
    try {
      return record == null ? null : new ReductionRecord(record);
    } catch (MalformedDataException damaged) {
      return null;
    }
  }

  /**
   * The record of a reduction, with {@code object} in the place of its value unless that is null.
   */
  public static byte[] toBytes(Reduction reduction, @Nullable Hash object, long time) {
    ByteWriter out = new ByteWriter(64);
    write(out, reduction, object, time);
    return out.toBytes();
  }

  static void write(ByteWriter out, Reduction reduction, @Nullable Hash object, long time) {
    writeStart(out, time, reduction.basis(), reduction.run(), reduction.computation());
    out.writeBytes(reduction.note());
    if (object == null) {
      reduction.value().writeTo(out);
    } else {
      out.writeByte(Value.UNUSED_TAG);
      out.writeHash(object);
    }
  }

  @SuppressWarnings("EnumOrdinal")
  private static void writeStart(
      ByteWriter out, long time, Reduction.Basis basis, long run, long computation) {
    out.writeVarint((time << BASIS_BITS) | basis.ordinal());
    out.writeVarint(run);
    out.writeVarint(computation);
  }

  /** The record for another store, in which its run and computation would mean something else. */
  public byte[] moved(long newTime) {
    ByteWriter out = new ByteWriter(record.length + 32);
    writeStart(out, newTime, basis, 0, 0);
    out.writeRaw(record, noteStart, record.length - noteStart);
    return out.toBytes();
  }

  byte[] toBytes() {
    return record;
  }

  public boolean hasSameValue(ReductionRecord other) {
    return Arrays.equals(
        record, valueStart, record.length, other.record, other.valueStart, other.record.length);
  }

  /** What its value and its note name. It throws {@link MalformedDataException}. */
  public List<Item> named() {
    Hash tree = treeInNote();
    if (tree == null) {
      return namedByValue();
    }
    List<Item> named = new ArrayList<>(namedByValue());
    named.add(new Item(Item.Kind.TREE, tree));
    return named;
  }

  /** See {@link Reduction#NAMES_A_TREE}; null if its note names none. */
  public @Nullable Hash treeInNote() {
    ByteReader note = new ByteReader(record, noteStart, valueStart - noteStart);
    return note.readCount() <= Hash.SIZE || note.readByte() != Reduction.NAMES_A_TREE
        ? null
        : note.readHash();
  }

  /** As {@link #named}, without its note. */
  public List<Item> namedByValue() {
    if (object != null) {
      return List.of(new Item(Item.Kind.VALUE, object));
    }
    return record.length - valueStart <= Hash.SIZE
        ? List.of()
        : ObjectFormat.namedBy(Item.Kind.VALUE, inlineValue());
  }

  /** As {@link #named}; a value that is malformed reads as a miss, and so needs nothing. */
  public List<Item> namedIfAble() {
    try {
      return named();
    } catch (MalformedDataException damaged) {
      return List.of();
    }
  }

  public boolean isWellFormed() {
    return object != null || ObjectFormat.faultOf(Item.Kind.VALUE, inlineValue()) == null;
  }

  /** The reduction, given the bytes of its value: {@link #inlineValue}, or those of its object. */
  public Reduction toReduction(byte[] value, Digest digest) {
    byte[] note = new ByteReader(record, noteStart, valueStart - noteStart).readBytes();
    return new Reduction(
        object == null ? Value.fromBytes(value) : Value.fromBytes(value, digest, object),
        run,
        computation,
        note,
        basis);
  }

  public Hash valueHash(Digest digest) {
    return object != null ? object : digest.hash(inlineValue());
  }

  public byte[] inlineValue() {
    return Arrays.copyOfRange(record, valueStart, record.length);
  }
}
