package dev.thunkgraph.hashing.encoding;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.MalformedDataException;
import dev.thunkgraph.hashing.UnencodableException;
import dev.thunkgraph.hashing.Value;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decodes and prints any bytes, and encodes again what they give. Run it with .ci/fuzz. */
public final class ValueFuzz {
  record Pair(@Nullable Object left, @Nullable Object right) {}

  record Typed(int number, String text, List<Colour> colours) {}

  enum Colour {
    RED,
    GREEN
  }

  private ValueFuzz() {}

  public static void fuzzerTestOneInput(byte[] input) {
    Value value = Value.fromBytes(input);
    try {
      value.refs();
    } catch (MalformedDataException refused) {
      // If a decoding accepts it, the second scan below fails.
    }
    Optional<Value> bound = value.bind(ValueFuzz::find);
    String text;
    try {
      text = value.toString();
    } catch (MalformedDataException refused) {
      require(
          isPrintable(String.valueOf(refused.getMessage())), "a message has a control character");
      return;
    }
    require(isPrintable(text), "the text has a control character");
    require(value.toString(20).length() <= 23, "the text is not cut");
    ValueDecoder decoder = new ValueDecoder(input, List.of());
    decoder.decode();
    require(Value.fromBytes(input).refs().equals(decoder.refs()), "a scan finds other references");
    bound.ifPresent(ValueFuzz::checkRoundTrip);
  }

  /** The input need not be canonical, but what it encodes to is. */
  private static void checkRoundTrip(Value value) {
    Value canonical;
    try {
      canonical = Value.of(value.get());
    } catch (UnencodableException e) {
      // Equal arrays are different members of a set in Java, and the same in the encoding.
      require(e.getMessage().contains("the same value twice"), e.getMessage());
      return;
    }
    Value read = Value.fromBytes(canonical.toBytes()).bind(ValueFuzz::find).orElseThrow();
    require(Value.of(read.get()).equals(canonical), "the bytes change in a round trip");
    require(read.refs().size() == canonical.refs().size(), "a reference is lost");
  }

  private static Optional<Class<?>> find(String name) {
    return Stream.<Class<?>>of(Pair.class, Typed.class, Colour.class, Hash.class)
        .filter(type -> type.getName().equals(name))
        .findFirst();
  }

  private static boolean isPrintable(String text) {
    return text.chars().noneMatch(Character::isISOControl);
  }

  private static void require(boolean holds, String fault) {
    if (!holds) {
      throw new AssertionError(fault);
    }
  }
}
