package dev.thunkgraph.hashing;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** A {@code Long} or an {@code Integer}: common enough to be worth one object in place of three. */
final class IntegerValue extends Value {
  private final long number;
  private final int tag;

  IntegerValue(long number, int tag) {
    this.number = number;
    this.tag = tag;
  }

  @Override
  public Object get() {
    if (tag == Tag.INT) {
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
