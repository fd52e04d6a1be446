package dev.thunkgraph.hashing.encoding;

import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Ref;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.UnencodableException;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Turns one Java object into its canonical bytes. */
public final class ValueEncoder {
  private static final Class<?> SHORT_LIST = List.of(0).getClass();
  private static final Class<?> LONG_LIST = List.of().getClass();

  private final ByteWriter out = new ByteWriter(64);
  private final Map<Long, Binding> bindings = new TreeMap<>();
  private final List<Ref> refs = new ArrayList<>();
  private @Nullable Binding lastBinding;
  private int depth;

  /** Whether the object is as good as a decoded copy: nothing in it can change or reorder. */
  private boolean frozen = true;

  private boolean hasArrays;

  private ValueEncoder() {}

  public static Encoding encode(Object object) {
    ValueEncoder encoder = new ValueEncoder();
    encoder.write(object);
    checkSize(encoder.out.size());
    return new Encoding(
        encoder.withShapes(),
        List.copyOf(encoder.bindings.values()),
        encoder.refs.isEmpty() ? List.of() : List.copyOf(encoder.refs),
        encoder.frozen && !encoder.hasArrays);
  }

  static void checkSize(long size) {
    if (size > Encoding.MAX_SIZE) {
      throw new UnencodableException("a value may take 1 GiB: keep larger data in a Blob");
    }
  }

  private byte[] withShapes() {
    if (bindings.isEmpty()) {
      return out.size() == out.array().length ? out.array() : out.toBytes();
    }
    ByteWriter table = new ByteWriter(128);
    table.writeByte(TypeTag.SHAPES);
    table.writeVarint(bindings.size());
    for (Binding binding : bindings.values()) {
      binding.shape.write(table);
    }
    byte[] bytes = Arrays.copyOf(table.array(), table.size() + out.size());
    System.arraycopy(out.array(), 0, bytes, table.size(), out.size());
    return bytes;
  }

  private void write(@Nullable Object object) {
    if (object == null) {
      throw new UnencodableException("null is a value only in a record's field: use Optional");
    }
    if (writeScalar(object)) {
      return;
    }
    if (++depth > Encoding.MAX_DEPTH) {
      throw new UnencodableException(
          "a value may nest " + Encoding.MAX_DEPTH + " deep, and may not contain itself");
    }
    checkSize(out.size());
    if (object instanceof Record record) {
      writeRecord(record);
    } else if (object instanceof List<?> list) {
      writeList(list);
    } else if (object instanceof Map<?, ?> map) {
      writeMap(map);
    } else if (object instanceof Set<?> set) {
      writeSet(set);
    } else if (object instanceof Optional<?> optional) {
      out.writeByte(optional.isPresent() ? TypeTag.PRESENT : TypeTag.ABSENT);
      if (optional.isPresent()) {
        write(optional.get());
      }
    } else {
      writeRare(object);
    }
    depth--;
  }

  private boolean writeScalar(Object object) {
    if (object instanceof String text) {
      writeString(text);
    } else if (object instanceof Long number) {
      writeNumber(TypeTag.LONG, number);
    } else if (object instanceof Integer number) {
      writeNumber(TypeTag.INT, number);
    } else if (object instanceof Double number) {
      out.writeByte(TypeTag.DOUBLE);
      out.writeFixed(Double.doubleToLongBits(number));
    } else if (object instanceof Boolean truth) {
      out.writeByte(truth ? TypeTag.TRUE : TypeTag.FALSE);
    } else if (object instanceof Enum<?> constant) {
      writeShape(TypeTag.ENUM, Binding.of(constant));
    } else if (object instanceof Blob blob) {
      refs.add(blob);
      out.writeByte(TypeTag.BLOB);
      out.writeHash(blob.hash());
      out.writeVarint(blob.size());
    } else if (object instanceof Tree tree) {
      refs.add(tree);
      out.writeByte(TypeTag.TREE);
      out.writeHash(tree.hash());
    } else {
      return false;
    }
    return true;
  }

  private void writeRare(Object object) {
    Class<?> type = object.getClass();
    if (object instanceof Byte number) {
      writeNumber(TypeTag.BYTE, number);
    } else if (object instanceof Short number) {
      writeNumber(TypeTag.SHORT, number);
    } else if (object instanceof Character character) {
      writeNumber(TypeTag.CHAR, character);
    } else if (object instanceof Float number) {
      writeNumber(TypeTag.FLOAT, Float.floatToIntBits(number));
    } else if (type == BigInteger.class) {
      out.writeByte(TypeTag.BIG_INTEGER);
      out.writeBytes(((BigInteger) object).toByteArray());
    } else if (type == BigDecimal.class) {
      writeNumber(TypeTag.BIG_DECIMAL, ((BigDecimal) object).scale());
      out.writeBytes(((BigDecimal) object).unscaledValue().toByteArray());
    } else if (type.isArray() && type.getComponentType().isPrimitive()) {
      hasArrays = true;
      out.writeByte(TypeTag.ARRAY);
      PrimitiveArrays.write(object, out);
    } else {
      TextualType textual = TextualType.of(type);
      if (textual == null) {
        throw ValueTypes.refusal(type);
      }
      out.writeByte(TypeTag.TEXTUAL);
      textual.write(object, out);
    }
  }

  private void writeNumber(int tag, long number) {
    out.writeByte(tag);
    out.writeSigned(number);
  }

  private void writeString(String text) {
    checkSize((long) out.size() + text.length());
    out.writeByte(TypeTag.STRING);
    if (out.writeIfShortAscii(text)) {
      return;
    }
    if (isWellFormed(text)) {
      out.writeString(text);
    } else {
      out.truncate(out.size() - 1);
      out.writeByte(TypeTag.UTF16);
      PrimitiveArrays.write(text.toCharArray(), out);
    }
  }

  private static boolean isWellFormed(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (Character.isSurrogate(text.charAt(i))
          && !Character.isSupplementaryCodePoint(text.codePointAt(i++))) {
        return false;
      }
    }
    return true;
  }

  private void writeShape(int tag, Binding binding) {
    if (binding != lastBinding) {
      lastBinding = binding;
      Binding earlier = bindings.put(binding.shape.id, binding);
      if (earlier != null && earlier.type != binding.type) {
        throw new UnencodableException(
            "one value holds two classes named " + binding.type.getName());
      }
    }
    out.writeByte(tag);
    out.writeFixed(binding.shape.id);
  }

  private void writeRecord(Record record) {
    Binding.OfRecord binding =
        lastBinding instanceof Binding.OfRecord last && last.type == record.getClass()
            ? last
            : Binding.ofRecord(record.getClass());
    writeShape(TypeTag.RECORD, binding);
    List<String> names = binding.shape.names;
    for (int i = 0; i < names.size(); i++) {
      Object field = binding.field(record, i);
      try {
        if (field == null) {
          out.writeByte(TypeTag.NULL);
        } else {
          write(field);
        }
      } catch (UnencodableException e) {
        throw e.within(binding.type.getSimpleName() + "." + names.get(i));
      }
    }
  }

  private void writeList(List<?> list) {
    frozen &= list.getClass() == SHORT_LIST || list.getClass() == LONG_LIST;
    Object[] items = list.toArray();
    out.writeByte(TypeTag.LIST);
    out.writeVarint(items.length);
    for (int i = 0, start = out.size(); i < items.length; i++) {
      out.foresee(start, i, items.length);
      try {
        write(items[i]);
      } catch (UnencodableException e) {
        throw e.within("item " + i);
      }
    }
  }

  private void writeSet(Set<?> set) {
    Object[] keys = set.toArray();
    MemberSorter members = begin(set, keys.length);
    for (Object key : keys) {
      writeKey(key, members, "a member of a set");
      members.endMember();
    }
    members.finish();
  }

  private void writeMap(Map<?, ?> map) {
    MemberSorter members = begin(map, map.size());
    for (Map.Entry<?, ?> entry : map.entrySet()) {
      writeKey(entry.getKey(), members, "a key of a map");
      try {
        write(entry.getValue());
      } catch (UnencodableException e) {
        throw e.within("the entry for " + entry.getKey());
      }
      members.endMember();
    }
    members.finish();
  }

  private MemberSorter begin(Object container, int size) {
    frozen &= container instanceof DecodedSet || container instanceof DecodedMap;
    KeyOrder order = KeyOrder.of(container);
    if (order instanceof KeyOrder.Sorted sorted) {
      out.writeByte(container instanceof Map ? TypeTag.SORTED_MAP : TypeTag.SORTED_SET);
      Comparators.write(sorted.comparator(), out, this::write);
    } else {
      out.writeByte(container instanceof Map ? TypeTag.MAP : TypeTag.SET);
    }
    out.writeVarint(size);
    return new MemberSorter(out, size, order == KeyOrder.Plain.CANONICAL);
  }

  private void writeKey(Object key, MemberSorter members, String place) {
    try {
      write(key);
    } catch (UnencodableException e) {
      throw e.within(place);
    }
    members.endKey(key);
  }
}
