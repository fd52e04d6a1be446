package dev.thunkgraph.hashing;

import dev.thunkgraph.hashing.bytecode.Encoded;
import dev.thunkgraph.hashing.bytes.ByteReader;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import dev.thunkgraph.hashing.encoding.TypeTag;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A {@code Long} or an {@code Integer}: common enough to be worth one object in place of three. */
final class IntegerValue extends Value implements Encoded {
  /** A tag and nine bytes, which hold no more bits than a long does. */
  private static final int MOST_PARSED = 10;

  private final long number;
  private final int tag;

  IntegerValue(long number, int tag) {
    this.number = number;
    this.tag = tag;
  }

  /** The integer of which these bytes are the one encoding; or null, for the decoder to judge. */
  static @Nullable IntegerValue parse(byte[] bytes) {
    int length = bytes.length;
    if (length < 2
        || length > MOST_PARSED
        || (bytes[0] != TypeTag.INT && bytes[0] != TypeTag.LONG)
        || bytes[length - 1] < 0) {
      return null;
    }
    IntegerValue value =
        new IntegerValue(new ByteReader(bytes, 1, length - 1).readSigned(), bytes[0]);
    boolean fits = value.tag == TypeTag.LONG || value.number == (int) value.number;
    boolean isWhole = value.size() == length;
    return fits && isWhole ? value : null;
  }

  @Override
  public Object get() {
    if (tag == TypeTag.INT) {
      return (int) number;
    }
    return number;
  }

  boolean isSame(IntegerValue other) {
    return number == other.number && tag == other.tag;
  }

  @Override
  public Object view() {
    return get();
  }

  @Override
  public Optional<Value> bind(Function<String, Optional<Class<?>>> classes) {
    return Optional.of(this);
  }

  @Override
  public List<Class<?>> classes() {
    return List.of();
  }

  @Override
  public List<Ref> refs() {
    return List.of();
  }

  @Override
  public int size() {
    long zigzag = (number << 1) ^ (number >> 63);
    return 1 + (70 - Long.numberOfLeadingZeros(zigzag | 1)) / 7;
  }

  @Override
  public void writeTo(ByteWriter out) {
    out.writeByte(tag);
    out.writeSigned(number);
  }

  @Override
  public Hash hash(Hasher hasher) {
    return hasher.hash(bytes(), 0, size());
  }

  @Override
  public void writeKey(ByteWriter out, Hasher hasher) {
    writeTo(out);
  }

  @Override
  public boolean hasSettledCode() {
    return true;
  }

  @Override
  public boolean isKnownSettled() {
    return true;
  }

  @Override
  public long quickHash() {
    return number;
  }

  @Override
  public void prepareKey(Hasher hasher) {}

  @Override
  public byte[] toBytes() {
    ByteWriter out = new ByteWriter(size() + 10);
    writeTo(out);
    return out.toBytes();
  }

  @Override
  byte[] bytes() {
    return toBytes();
  }
}
