package dev.thunkgraph.reactors.json;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;

/**
 * A binary form of {@link LocatedJson} that a cold JVM reads faster than JSON text: a table of
 * ints, and the distinct strings that it refers to. Only the build that wrote it can read it.
 */
final class PreparsedJson {
  private static final int OBJECT = 0;
  private static final int LIST = 1;
  private static final int TEXT = 2;
  private static final int BOOLEAN = 3;
  private static final int INTEGER = 4;
  private static final int LONG = 5;
  private static final int BIG = 6;
  private static final int DOUBLE = 7;

  /** By kind, from {@link #TEXT} on. */
  private static final List<Class<?>> SCALARS =
      List.of(
          String.class, Boolean.class, Integer.class, Long.class, BigInteger.class, Double.class);

  private final String file;
  private final int[] numbers;
  private final String[] strings;
  private int next;

  private PreparsedJson(String file, ByteBuffer bytes) {
    this.file = file;
    numbers = new int[bytes.getInt()];
    bytes.asIntBuffer().get(numbers);
    CharBuffer view = bytes.position(Integer.BYTES * (1 + numbers.length)).asCharBuffer();
    char[] chars = new char[view.remaining()];
    view.get(chars);
    strings = new String[numbers[next++]];
    for (int i = 0, start = 0; i < strings.length; i++) {
      strings[i] = new String(chars, start, numbers[next++]);
      start += strings[i].length();
    }
  }

  static byte[] write(LocatedJson root) {
    IntStream.Builder nodes = IntStream.builder();
    Map<String, Integer> strings = new LinkedHashMap<>();
    write(root, nodes, text -> strings.computeIfAbsent(text, first -> strings.size()));
    IntStream.Builder head = IntStream.builder().add(strings.size());
    strings.keySet().forEach(text -> head.add(text.length()));
    int[] numbers = IntStream.concat(head.build(), nodes.build()).toArray();
    String chars = String.join("", strings.keySet());
    int start = Integer.BYTES * (1 + numbers.length);
    ByteBuffer bytes = ByteBuffer.allocate(start + Character.BYTES * chars.length());
    bytes.putInt(numbers.length).asIntBuffer().put(numbers);
    bytes.position(start).asCharBuffer().put(chars);
    return bytes.array();
  }

  private static void write(
      LocatedJson node, IntStream.Builder out, ToIntFunction<String> strings) {
    out.add(node.line).add(node.column);
    if (node.isObject()) {
      out.add(OBJECT).add(node.members().size());
      node.members()
          .forEach((key, member) -> write(member, out.add(strings.applyAsInt(key)), strings));
    } else if (node.isList()) {
      out.add(LIST).add(node.items().size());
      node.items().forEach(item -> write(item, out, strings));
    } else {
      Object scalar = node.literal();
      out.add(SCALARS.indexOf(scalar.getClass()) + TEXT).add(strings.applyAsInt(scalar.toString()));
    }
  }

  static LocatedJson read(String file, byte[] table) {
    return new PreparsedJson(file, ByteBuffer.wrap(table)).node();
  }

  /** Reads the next node: its line, its column, its kind, and a size or the index of a string. */
  private LocatedJson node() {
    int line = numbers[next++];
    int column = numbers[next++];
    int kind = numbers[next++];
    int number = numbers[next++];
    Object value =
        switch (kind) {
          case OBJECT -> members(number);
          case LIST -> items(number);
          case TEXT -> strings[number];
          case BOOLEAN -> Boolean.valueOf(strings[number]);
          case INTEGER -> Integer.valueOf(strings[number]);
          case LONG -> Long.valueOf(strings[number]);
          case BIG -> new BigInteger(strings[number]);
          case DOUBLE -> Double.valueOf(strings[number]);
          default -> throw new IllegalArgumentException("not a table of this build");
        };
    return new LocatedJson(file, line, column, value);
  }

  private Map<String, LocatedJson> members(int count) {
    Map<String, LocatedJson> members = new LinkedHashMap<>();
    for (int i = 0; i < count; i++) {
      members.put(strings[numbers[next++]], node());
    }
    return members;
  }

  private List<LocatedJson> items(int count) {
    List<LocatedJson> items = new ArrayList<>(count);
    for (int i = 0; i < count; i++) {
      items.add(node());
    }
    return items;
  }
}
