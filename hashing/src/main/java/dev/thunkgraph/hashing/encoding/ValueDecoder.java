package dev.thunkgraph.hashing.encoding;

import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.MalformedDataException;
import dev.thunkgraph.hashing.Ref;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.adapters.Adapter;
import dev.thunkgraph.hashing.bytes.ByteReader;
import dev.thunkgraph.hashing.view.EnumView;
import dev.thunkgraph.hashing.view.RecordView;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Turns canonical bytes into unmodifiable Java objects, with the user's classes or without. */
@SuppressWarnings("NullAway") // Null is a value, which passes through here as any other does.
public final class ValueDecoder {
  /** A view spells out each occurrence of a shared object, until it has grown by so many bytes. */
  private static final long MOST_REPEATED = 16 << 20;

  /** A shared object, and how long its encoding would be with each occurrence in it spelt out. */
  private record Shared(Object object, long length) {}

  private final ByteReader in;
  private final Map<Long, Shape> shapes = new LinkedHashMap<>();
  private final Map<Shape, Binding> bindings = new HashMap<>(4);
  private final List<Ref> refs = new ArrayList<>();
  private Map<Ref, Ref> known = Map.of();
  private final @Nullable RecentStrings strings;
  private @Nullable Shape latest;
  private @Nullable Binding latestBinding;
  private final List<@Nullable Shared> shared = new ArrayList<>(0);
  private long repeated;
  private int depth;
  private int unclaimed;
  private int mutableObjects;
  private boolean isMutable;
  private boolean isKnownToFit;

  /** Whether an object that never changes is immutable, though a copy can be told from it. */
  private boolean ignoresIdentity;

  /** A shape that is not among {@code bindings} is decoded as a view. */
  public ValueDecoder(byte[] bytes, List<Binding> bindings) {
    in = new ByteReader(bytes);
    unclaimed = bytes.length;
    strings = bytes.length < RecentStrings.LEAST_ENCODING ? null : new RecentStrings(bytes);
    if (hasShapes(bytes)) {
      in.skip(1);
      for (int left = in.readCount(); left > 0; left--) {
        Shape shape = Shape.read(in);
        shapes.put(shape.id, shape);
      }
    }
    for (Binding binding : bindings) {
      this.bindings.put(shapes.get(binding.shape.id), binding);
    }
  }

  public static boolean hasShapes(byte[] bytes) {
    return bytes.length > 0 && bytes[0] == TypeTag.SHAPES;
  }

  public Iterable<Shape> shapes() {
    return shapes.values();
  }

  /**
   * Has {@link #decode} give these objects in the place of new ones that equal them.
   *
   * @param isKnownToFit whether the bytes are known to fit the classes that are bound
   */
  public ValueDecoder reusing(@Nullable List<Ref> earlier, boolean isKnownToFit) {
    this.isKnownToFit = isKnownToFit;
    if (earlier != null && !earlier.isEmpty()) {
      known = new HashMap<>();
      for (Ref ref : earlier) {
        known.put(ref, ref);
      }
    }
    return this;
  }

  public Object decode() {
    Object object = read();
    if (in.remaining() > 0) {
      throw new MalformedDataException("bytes follow the value at byte " + in.position());
    }
    return object;
  }

  /** Finds the {@link #refs} alone, and checks only how the value is framed. */
  public List<Ref> scan() {
    checkFraming();
    return refs;
  }

  /** Throws {@link MalformedDataException} if a tag is unknown, or a part ends too soon. */
  public void checkFraming() {
    skip(in.readByte());
  }

  /** Whether what was decoded can be changed by whoever gets it. */
  public boolean isMutable() {
    return isMutable;
  }

  /** Decodes the value, and tells whether anything in it can change. */
  boolean canChange() {
    ignoresIdentity = true;
    decode();
    return isMutable;
  }

  /** The blobs and trees that {@link #decode} met. */
  public List<Ref> refs() {
    return refs;
  }

  private Object read() {
    return read(in.readByte());
  }

  private Object read(int tag) {
    return switch (tag) {
      case TypeTag.NULL -> null;
      case TypeTag.REPEATED -> readRepeated();
      case TypeTag.SHARED -> readShared();
      case TypeTag.FALSE -> false;
      case TypeTag.TRUE -> true;
      case TypeTag.BYTE -> (byte) in.readSigned();
      case TypeTag.SHORT -> (short) in.readSigned();
      case TypeTag.CHAR -> (char) in.readSigned();
      case TypeTag.INT -> (int) in.readSigned();
      case TypeTag.LONG -> in.readSigned();
      case TypeTag.FLOAT -> Float.intBitsToFloat((int) in.readSigned());
      case TypeTag.DOUBLE -> Double.longBitsToDouble(in.readFixed());
      case TypeTag.STRING -> readString();
      case TypeTag.UTF16 -> readUtf16();
      case TypeTag.BIG_INTEGER -> readBigInteger();
      case TypeTag.BIG_DECIMAL -> {
        int scale = (int) in.readSigned();
        yield new BigDecimal(readBigInteger(), scale);
      }
      case TypeTag.TEXTUAL -> TextualType.read(in);
      case TypeTag.ARRAY -> {
        isMutable = true;
        yield PrimitiveArrays.read(in);
      }
      case TypeTag.BLOB -> noted(new Blob(in.readHash(), in.readVarint()));
      case TypeTag.TREE -> noted(new Tree(in.readHash()));

      case TypeTag.ENUM -> readShaped(TypeTag.ENUM);
      case TypeTag.ABSENT -> Optional.empty();
      default -> readNested(tag);
    };
  }

  /** Passes over a value, with no object made but for its blobs and trees. */
  private void skip(int tag) {
    switch (tag) {
      case TypeTag.BYTE, TypeTag.SHORT, TypeTag.CHAR, TypeTag.INT, TypeTag.LONG, TypeTag.FLOAT ->
          in.readVarint();
      case TypeTag.DOUBLE -> in.skip(Long.BYTES);
      case TypeTag.STRING -> in.skip(in.readCount());
      case TypeTag.TEXTUAL, TypeTag.ARRAY, TypeTag.UTF16 -> {
        in.skip(1);
        in.skip(in.readCount());
      }
      case TypeTag.LIST, TypeTag.SET -> skipAll(in.readCount());
      case TypeTag.MAP -> skipAll(2L * in.readCount());
      case TypeTag.SORTED_SET, TypeTag.SORTED_MAP -> {
        skipAll(Comparators.hasValue(in.readByte()) ? 1 : 0);
        skipAll((tag == TypeTag.SORTED_MAP ? 2L : 1L) * in.readCount());
      }
      case TypeTag.PRESENT -> skipAll(1);
      case TypeTag.RECORD, TypeTag.ADAPTED -> skipAll(readShape(tag).fieldCount());
      case TypeTag.SHARED -> skip(tagAfterShared());
      case TypeTag.REPEATED -> in.readVarint();
      case TypeTag.ENUM -> readShape(tag);
      default -> {
        Object unused = read(tag);
      }
    }
  }

  private void skipAll(long count) {
    descend();
    for (long left = count; left > 0; left--) {
      skip(in.readByte());
    }
    depth--;
  }

  private void descend() {
    if (++depth > Encoding.MAX_DEPTH) {
      throw new MalformedDataException("a value nests more than " + Encoding.MAX_DEPTH + " deep");
    }
  }

  private Object readNested(int tag) {
    descend();
    Object object =
        switch (tag) {
          case TypeTag.RECORD, TypeTag.ADAPTED -> readShaped(tag);
          case TypeTag.LIST -> readList();
          case TypeTag.SET -> readSet();
          case TypeTag.MAP -> readMap();
          case TypeTag.SORTED_SET, TypeTag.SORTED_MAP -> readSorted(tag == TypeTag.SORTED_MAP);
          case TypeTag.PRESENT -> Optional.ofNullable(read());
          default ->
              throw new MalformedDataException(
                  "unexpected tag " + tag + " at byte " + (in.position() - 1));
        };
    depth--;
    return object;
  }

  private int tagAfterShared() {
    int tag = in.readByte();
    if (tag != TypeTag.RECORD && tag != TypeTag.ADAPTED && tag != TypeTag.ARRAY) {
      throw new MalformedDataException("no object is shared at byte " + in.position());
    }
    return tag;
  }

  private Object readShared() {
    int number = shared.size();
    long start = in.position() + repeated;
    shared.add(null);
    Object object = read(tagAfterShared());
    shared.set(number, new Shared(object, in.position() + repeated - start));
    return object;
  }

  private Object readRepeated() {
    long number = in.readVarint();
    Shared earlier = number >= 0 && number < shared.size() ? shared.get((int) number) : null;
    if (earlier == null) {
      throw new MalformedDataException("an unknown object is repeated at byte " + in.position());
    }
    if (bindings.isEmpty()) {
      if (repeated + earlier.length > MOST_REPEATED) {
        return "(repeated)";
      }
      repeated += earlier.length;
    }
    isMutable |= !ignoresIdentity;
    mutableObjects++;
    return earlier.object;
  }

  private Ref noted(Ref ref) {
    Ref kept = known.getOrDefault(ref, ref);
    refs.add(kept);
    return kept;
  }

  private String readString() {
    if (strings == null) {
      return in.readString();
    }
    int length = in.readCount();
    return strings.at(in.skip(length), length);
  }

  private String readUtf16() {
    if (PrimitiveArrays.read(in) instanceof char[] chars) {
      return new String(chars);
    }
    throw new MalformedDataException("a string is not made of chars at byte " + in.position());
  }

  private BigInteger readBigInteger() {
    byte[] bytes = in.readBytes();
    if (bytes.length == 0) {
      throw new MalformedDataException("a number has no digits at byte " + in.position());
    }
    return new BigInteger(bytes);
  }

  /** Each item takes a byte at least, so nested counts cannot claim more room than the data has. */
  private int readItemCount() {
    int count = in.readCount();
    unclaimed -= count;
    if (unclaimed < 0) {
      throw new MalformedDataException("the counts exceed the data at byte " + in.position());
    }
    return count;
  }

  private List<Object> readList() {
    int count = readItemCount();
    if (count == 1 || count == 2) {
      Object first = read();
      Object last = count == 1 ? first : read();
      if (first != null && last != null) {
        return count == 1 ? List.of(first) : List.of(first, last);
      }
      return ValueEncoder.listOf(Arrays.copyOf(new Object[] {first, last}, count));
    }
    Object[] items = new Object[count];
    boolean hasNull = false;
    for (int i = 0; i < items.length; i++) {
      items[i] = read();
      hasNull |= items[i] == null;
    }
    return hasNull ? ValueEncoder.listOf(items) : List.of(items);
  }

  private Set<Object> readSet() {
    return new DecodedSet<>(readList());
  }

  private Map<Object, Object> readMap() {
    Object[] keys = new Object[readItemCount()];
    Object[] values = new Object[keys.length];
    for (int i = 0; i < keys.length; i++) {
      keys[i] = read();
      values[i] = read();
    }
    return new DecodedMap(keys, values);
  }

  @SuppressWarnings("unchecked") // The comparator sorted these very keys.
  private Object readSorted(boolean isMap) {
    int kind = in.readByte();
    Comparator<Object> comparator = (Comparator<Object>) Comparators.read(kind, this::read);
    Map<Object, Object> entries = isMap ? readMap() : Map.of();
    Set<Object> keys = isMap ? entries.keySet() : readSet();
    if (bindings.size() < shapes.size()) {
      // A view of a key cannot be compared.
      return isMap ? entries : keys;
    }
    if (comparator == null && Comparators.hasValue(kind)) {
      throw new MalformedDataException("no comparator precedes byte " + in.position());
    }
    try {
      if (isMap) {
        TreeMap<Object, Object> sorted = new TreeMap<>(comparator);
        sorted.putAll(entries);
        requireSameOrder(keys, sorted.keySet());
        return Collections.unmodifiableNavigableMap(sorted);
      }
      TreeSet<Object> sorted = new TreeSet<>(comparator);
      sorted.addAll(keys);
      requireSameOrder(keys, sorted);
      return Collections.unmodifiableNavigableSet(sorted);
    } catch (RuntimeException e) {
      throw new MalformedDataException(
          "the keys of a sorted set or map are not in the order of its comparator", e);
    }
  }

  private static void requireSameOrder(Set<Object> encoded, Set<Object> sorted) {
    Iterator<Object> others = sorted.iterator();
    for (Object key : encoded) {
      if (!others.hasNext() || others.next() != key) {
        throw new IllegalStateException("a key is repeated or out of place");
      }
    }
  }

  private Shape readShape(int tag) {
    long id = in.readFixed();
    Shape shape = latest != null && latest.id == id ? latest : shapes.get(id);
    if (shape == null || shape.tag != tag) {
      throw new MalformedDataException("an unknown shape at byte " + in.position());
    }
    if (shape != latest) {
      latest = shape;
      latestBinding = bindings.get(shape);
    }
    return shape;
  }

  private Object readShaped(int tag) {
    Shape shape = readShape(tag);
    Binding binding = latestBinding;
    boolean wasMutable = isMutable;
    int mutableBefore = mutableObjects;
    @Nullable Object[] fields = new Object[shape.fieldCount()];
    for (int i = 0; i < fields.length; i++) {
      fields[i] = read();
    }
    if (binding instanceof Binding.OfAdapter adapted) {
      Adapter.Kind kind = adapted.adapter.kind();
      boolean isOpaque = kind == Adapter.Kind.IMMUTABLE || kind == Adapter.Kind.REORDERED;
      isMutable = isOpaque ? wasMutable : isMutable || kind == Adapter.Kind.MUTABLE;
      mutableObjects += kind == Adapter.Kind.MUTABLE ? 1 : 0;
    } else if (binding instanceof PlainBinding plain) {
      isMutable |= !plain.isImmutable && (!ignoresIdentity || plain.canChange());
      mutableObjects += plain.isImmutable ? 0 : 1;
    } else if (binding != null && isKnownToFit && mutableObjects > mutableBefore) {
      return binding.restore(fields);
    }
    return binding != null ? binding.instantiate(fields, isKnownToFit) : view(shape, fields);
  }

  private static Object view(Shape shape, @Nullable Object[] fields) {
    if (shape.tag == TypeTag.ADAPTED) {
      return fields[0];
    }
    if (shape.tag == TypeTag.ENUM) {
      return new EnumView(shape.className, shape.names.get(0));
    }
    Map<String, @Nullable Object> named = new LinkedHashMap<>();
    for (int i = 0; i < fields.length; i++) {
      named.put(shape.names.get(i), fields[i]);
    }
    return new RecordView(shape.className, Collections.unmodifiableMap(named));
  }
}
