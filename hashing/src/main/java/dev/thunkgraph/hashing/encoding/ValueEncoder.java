package dev.thunkgraph.hashing.encoding;

import static java.util.Objects.requireNonNull;

import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Codec;
import dev.thunkgraph.hashing.Ref;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.UnencodableException;
import dev.thunkgraph.hashing.adapters.Adapter;
import dev.thunkgraph.hashing.adapters.Adapters;
import dev.thunkgraph.hashing.adapters.Codecs;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import java.lang.reflect.Field;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Turns one Java object into its canonical bytes.
 *
 * <p>Each method that writes an object returns its <i>snapshot</i>: an immutable object that is as
 * good as a decoded copy. That is the object itself if it is immutable, a copy that shares its
 * immutable parts, or {@link #NO_SNAPSHOT}. A value that has one need never be decoded.
 */
@SuppressWarnings("ReferenceEquality")
public final class ValueEncoder {
  private static final Class<?> SHORT_LIST = List.of(0).getClass();
  private static final Class<?> LONG_LIST = List.of().getClass();
  private static final Object NO_SNAPSHOT = new Object();

  /** A smaller collection is encoded without asking whether its bytes are known. */
  private static final int FEWEST_TO_LOOK_UP = 256;

  /** What one value's encoders have found out about constants, so that each is looked at once. */
  private static final class ConstantsMet {
    final Map<StaticConstants, IdentityHashMap<Object, Field>> holders = new HashMap<>(4);
    final IdentityHashMap<Object, Optional<ConstantBinding>> bindings = new IdentityHashMap<>(2);
  }

  private final ByteWriter out = new ByteWriter(64);
  private final Map<Long, Binding> bindings = new TreeMap<>();
  private final List<Ref> refs = new ArrayList<>();
  private final boolean hasCodecs = !Codecs.isEmpty();
  private final MutableObjects mutables;
  private final Function<Object, @Nullable Encoding> known;
  private @Nullable Binding lastBinding;
  private Binding.@Nullable OfRecord lastRecord;
  private @Nullable ConstantsMet constants;
  private int depth;
  private int deepest;

  /** Of enums too. Their hash codes differ from one JVM to the next. */
  private int constantsWritten;

  /** Whether a collection is to come back as its own class, as in a field of a plain object. */
  private boolean keepsClasses;

  /** Whether nothing is known of the type that a collection is declared with. */
  private boolean isUndeclared;

  private ValueEncoder(
      MutableObjects mutables,
      Function<Object, @Nullable Encoding> known,
      boolean keepsClasses,
      boolean isUndeclared,
      int depth,
      @Nullable ConstantsMet constants) {
    this.constants = constants;
    this.known = known;
    this.mutables = mutables;
    this.keepsClasses = keepsClasses;
    this.isUndeclared = isUndeclared;
    this.depth = depth;
  }

  /**
   * Encodes an object.
   *
   * @throws UnencodableException if it, or anything in it, is not a value
   */
  public static Encoding encode(@Nullable Object object) {
    return encode(object, ValueEncoder::unknown);
  }

  /**
   * As above, but copies the bytes of each large snapshot in it for which {@code known} has them.
   */
  public static Encoding encode(
      @Nullable Object object, Function<Object, @Nullable Encoding> known) {
    return encode(object, known, false, false, 0, null);
  }

  /** As above, but each collection comes back as its own class if it can. */
  public static Encoding encodeKeepingClasses(
      @Nullable Object object, Function<Object, @Nullable Encoding> known) {
    return encode(object, known, true, false, 0, null);
  }

  /** As above, but a hash table comes back in a fixed order, and a record as it is declared. */
  public static Encoding encodeUndeclared(
      @Nullable Object object, Function<Object, @Nullable Encoding> known) {
    return encode(object, known, false, true, 0, null);
  }

  private static @Nullable Encoding unknown(Object snapshot) {
    return null;
  }

  /** The fields of a plain object, as a list. */
  static Encoding encodeFields(@Nullable Object[] values) {
    return encodeKeepingClasses(listOf(values), ValueEncoder::unknown);
  }

  /** An object that is held twice is marked where it first occurs, which takes a second pass. */
  private static Encoding encode(
      @Nullable Object object,
      Function<Object, @Nullable Encoding> known,
      boolean keepsClasses,
      boolean isUndeclared,
      int depth,
      @Nullable ConstantsMet constants) {
    ValueEncoder encoder =
        new ValueEncoder(new MutableObjects(), known, keepsClasses, isUndeclared, depth, constants);
    Object snapshot = encoder.write(object);
    if (encoder.mutables.hasRepeats()) {
      encoder =
          new ValueEncoder(
              encoder.mutables.secondPass(),
              known,
              keepsClasses,
              isUndeclared,
              depth,
              encoder.constants);
      snapshot = encoder.write(object);
    }
    checkSize(encoder.out.size());
    return new Encoding(
        encoder.withShapes(),
        List.copyOf(encoder.bindings.values()),
        encoder.refs.isEmpty() ? List.of() : List.copyOf(encoder.refs),
        snapshot == NO_SNAPSHOT ? null : snapshot,
        encoder.deepest);
  }

  /** An unmodifiable list that may hold nulls. */
  static List<@Nullable Object> listOf(@Nullable Object[] items) {
    return Arrays.stream(items).toList();
  }

  private @Nullable Object write(@Nullable Object object) {
    if (object == null) {
      out.writeByte(TypeTag.NULL);
      return null;
    }
    return writeScalar(object) ? object : writeNested(object, false);
  }

  /** With {@code isContent}, a collection is what an adapter gave, and needs no adapter itself. */
  private Object writeNested(Object object, boolean isContent) {
    if (++depth > Encoding.MAX_DEPTH) {
      throw new UnencodableException(
          "a value may nest " + Encoding.MAX_DEPTH + " deep, and may not contain itself");
    }
    checkSize(out.size());
    deepest = Math.max(deepest, depth);
    Adapter adapter = isContent ? null : adapterOf(object);
    Object snapshot;
    if (adapter != null) {
      snapshot = writeAdapted(object, adapter);
    } else if (object instanceof Record record) {
      snapshot = writeRecord(record);
    } else if (!isContent && isSubclassOfCollection(object)) {
      snapshot = writePlain(object);
    } else if (writeIfKnown(object)) {
      snapshot = object;
    } else if (object.getClass() == SHORT_LIST || object instanceof List) {
      snapshot = writeList((List<?>) object);
    } else if (object instanceof Map || object instanceof Set) {
      snapshot = writeKeyed(object);
    } else if (object instanceof Optional<?> optional) {
      out.writeByte(optional.isPresent() ? TypeTag.PRESENT : TypeTag.ABSENT);
      Object content = optional.isPresent() ? write(optional.get()) : null;
      snapshot =
          content == NO_SNAPSHOT
              ? NO_SNAPSHOT
              : content == optional.orElse(null) ? optional : Optional.ofNullable(content);
    } else {
      snapshot = writeOther(object);
    }
    depth--;
    return snapshot;
  }

  private boolean writeIfKnown(Object object) {
    int size =
        object.getClass() == LONG_LIST || object instanceof DecodedSet
            ? ((Collection<?>) object).size()
            : object instanceof DecodedMap map ? map.size() : 0;
    Encoding part = size < FEWEST_TO_LOOK_UP ? null : known.apply(object);
    if (part == null || depth - 1 + part.depth() > Encoding.MAX_DEPTH) {
      return false;
    }
    deepest = Math.max(deepest, depth - 1 + part.depth());
    for (Binding binding : part.bindings()) {
      addBinding(binding);
      constantsWritten += binding.shape.tag == TypeTag.ENUM ? 1 : 0;
    }
    refs.addAll(part.refs());
    int start = part.bindings().isEmpty() ? 0 : tableOf(part.bindings()).size();
    checkSize((long) out.size() + part.bytes().length - start);
    out.writeRaw(part.bytes(), start, part.bytes().length - start);
    return true;
  }

  /** The adapter that comes before the encoding of a record or a collection; null if none does. */
  private @Nullable Adapter adapterOf(Object object) {
    Adapter codec = hasCodecs ? Codecs.of(object.getClass()) : null;
    boolean keepsClass = keepsClasses || object.getClass().getClassLoader() != null;
    if (codec != null || !(keepsClass || isUndeclared) || !isCollection(object)) {
      return codec;
    }
    return keepsClass ? Adapters.of(object) : Adapters.inFixedOrder(object);
  }

  private static boolean isSubclassOfCollection(Object object) {
    return object.getClass().getClassLoader() != null
        && PlainBinding.extendsCollection(object.getClass());
  }

  private static boolean isCollection(Object object) {
    return !(object instanceof Record)
        && (object instanceof List || object instanceof Map || object instanceof Set);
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
      constantsWritten++;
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

  private Object writeOther(Object object) {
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
      return writeArray(object);
    } else {
      TextualType textual = type.getClassLoader() == null ? TextualType.of(type) : null;
      if (textual == null) {
        Adapter adapter = Adapters.of(object);
        return adapter != null ? writeAdapted(object, adapter) : writePlain(object);
      }
      out.writeByte(TypeTag.TEXTUAL);
      textual.write(object, out);
    }
    return object;
  }

  /** Outside a plain object, each occurrence of an array is a copy of its own. */
  private Object writeArray(Object array) {
    if (keepsClasses && !mutables.begin(array, out)) {
      return NO_SNAPSHOT;
    }
    out.writeByte(TypeTag.ARRAY);
    PrimitiveArrays.write(array, out);
    if (keepsClasses) {
      mutables.end(array);
    }
    return NO_SNAPSHOT;
  }

  private Object writeAdapted(Object object, Adapter adapter) {
    boolean isMutable = adapter.kind() == Adapter.Kind.MUTABLE;
    if (isMutable && !mutables.begin(object, out)) {
      return NO_SNAPSHOT;
    }
    writeShape(TypeTag.ADAPTED, Binding.of(adapter));
    Object value = adapter.encode(object);
    boolean kept = keepsClasses;
    boolean isCodec = Codec.class.isAssignableFrom(adapter.type());
    boolean wasUndeclared = isUndeclared;
    isUndeclared &= !isCodec;
    keepsClasses =
        !isCodec
            && (kept
                || ValueTypes.namesCollectionClass(
                    object instanceof Object[] ? object.getClass() : Object.class));
    if (object instanceof Object[] items) {
      for (Object item : items) {
        requireFit(item, object.getClass().getComponentType());
      }
    }
    if (value != null && adapter.kind() != Adapter.Kind.VIEW && isCollection(value)) {
      writeNested(value, true);
    } else {
      write(value);
    }
    keepsClasses = kept;
    isUndeclared = wasUndeclared;
    if (isMutable) {
      mutables.end(object);
    }
    return adapter.kind() == Adapter.Kind.IMMUTABLE ? object : NO_SNAPSHOT;
  }

  private Object writePlain(Object object) {
    PlainBinding binding = PlainBinding.of(object.getClass());
    ConstantBinding constant = binding.constants == null ? null : constantOf(object, binding);
    if (constant != null) {
      constantsWritten++;
      constant.within.forEach(this::addBinding);
      writeShape(TypeTag.ENUM, constant);
      return object;
    }
    binding.requireCopyable();
    if (!binding.isImmutable && !mutables.begin(object, out)) {
      return NO_SNAPSHOT;
    }
    writeShape(TypeTag.RECORD, binding);
    boolean kept = keepsClasses;
    keepsClasses = true;
    boolean isUnchanged = binding.isImmutable;
    int constantsBefore = constantsWritten;
    @Nullable Object[] values = binding.valuesOf(object);
    for (int i = 0; i < values.length; i++) {
      try {
        isUnchanged &= write(values[i]) == values[i];
        requireFit(
            values[i], i < binding.fields.length ? binding.fields[i].getType() : Object.class);
      } catch (UnencodableException e) {
        throw e.within(binding.placeOf(i));
      }
    }
    for (int i = 0; constantsWritten > constantsBefore && i < binding.fields.length; i++) {
      if (binding.holdsHashCode(object, values, i)) {
        throw new UnencodableException(
                "a hash code that is kept beside a constant may be wrong in another JVM: work it out on first use, or write a Codec")
            .within(binding.placeOf(i));
      }
    }
    keepsClasses = kept;
    if (!binding.isImmutable) {
      mutables.end(object);
    }
    return isUnchanged && !binding.leavesFieldsOut ? object : NO_SNAPSHOT;
  }

  /** Null if no static field holds the object, or it is to come back as a copy all the same. */
  private @Nullable ConstantBinding constantOf(Object object, PlainBinding binding) {
    constants = constants != null ? constants : new ConstantsMet();
    Field holder =
        constants
            .holders
            .computeIfAbsent(requireNonNull(binding.constants), StaticConstants::current)
            .get(object);
    if (holder == null) {
      return null;
    }
    Optional<ConstantBinding> met = constants.bindings.get(object);
    if (met == null) {
      Encoding fields =
          encode(
              listOf(binding.valuesOf(object)),
              ValueEncoder::unknown,
              true,
              false,
              depth,
              constants);
      met = Optional.ofNullable(ConstantBinding.of(object, holder, fields));
      constants.bindings.put(object, met);
    }
    return met.orElse(null);
  }

  /** Refuses a collection that has no adapter, if its copy could not go where the original is. */
  private void requireFit(@Nullable Object object, Class<?> declared) {
    if (object != null
        && isCollection(object)
        && ValueTypes.namesCollectionClass(declared)
        && adapterOf(object) == null
        && !isSubclassOfCollection(object)) {
      throw ValueTypes.refusal(object.getClass());
    }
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
    ByteWriter table = tableOf(bindings.values());
    byte[] bytes = Arrays.copyOf(table.array(), table.size() + out.size());
    System.arraycopy(out.array(), 0, bytes, table.size(), out.size());
    return bytes;
  }

  private static ByteWriter tableOf(Collection<Binding> bindings) {
    ByteWriter table = new ByteWriter(128);
    table.writeByte(TypeTag.SHAPES);
    table.writeVarint(bindings.size());
    for (Binding binding : bindings) {
      binding.shape.write(table);
    }
    return table;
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
      addBinding(binding);
    }
    out.writeByte(tag);
    out.writeFixed(binding.shape.id);
  }

  private void addBinding(Binding binding) {
    Binding earlier = bindings.put(binding.shape.id, binding);
    if (earlier != null && earlier.type != binding.type) {
      throw new UnencodableException("one value holds two classes named " + binding.type.getName());
    }
  }

  private Object writeRecord(Record record) {
    Binding.OfRecord binding = lastRecord;
    if (binding == null || binding.type != record.getClass()) {
      binding = Binding.ofRecord(record.getClass());
      lastRecord = binding;
    }
    writeShape(TypeTag.RECORD, binding);
    boolean kept = keepsClasses;
    boolean wasUndeclared = isUndeclared;
    boolean hasSnapshot = true;
    @Nullable Object[] copies = null;
    for (int i = 0; i < binding.fields.length; i++) {
      Object field = binding.field(record, i);
      Object snapshot;
      try {
        if (binding.keepsClasses[i]) {
          keepsClasses = true;
          requireFit(field, binding.fields[i].getType());
        }
        isUndeclared = wasUndeclared && binding.isGeneric[i];
        snapshot = write(field);
        keepsClasses = kept;
        isUndeclared = wasUndeclared;
      } catch (UnencodableException e) {
        throw e.within(binding.placeOf(i));
      }
      hasSnapshot &= snapshot != NO_SNAPSHOT;
      if (hasSnapshot && snapshot != field) {
        copies = copies != null ? copies : binding.valuesOf(record);
        copies[i] = snapshot;
      }
    }
    if (hasSnapshot && copies == null && binding.leavesFieldsOut) {
      copies = binding.valuesOf(record);
    }
    return !hasSnapshot ? NO_SNAPSHOT : copies == null ? record : binding.instantiate(copies, true);
  }

  private Object writeList(List<?> list) {
    boolean isImmutable = list.getClass() == SHORT_LIST || list.getClass() == LONG_LIST;
    List<?> items = isImmutable ? list : Arrays.asList(list.toArray());
    int size = items.size();
    boolean hasSnapshot = true;
    @Nullable Object[] copies = null;
    out.writeByte(TypeTag.LIST);
    out.writeVarint(size);
    for (int i = 0, start = out.size(); i < size; i++) {
      out.foresee(start, i, size);
      Object item = items.get(i);
      Object snapshot;
      try {
        snapshot = write(item);
      } catch (UnencodableException e) {
        throw e.within("item " + i);
      }
      hasSnapshot &= snapshot != NO_SNAPSHOT;
      if (hasSnapshot && snapshot != item) {
        copies = copies != null ? copies : items.toArray(new Object[0]);
        copies[i] = snapshot;
      }
    }
    if (!hasSnapshot) {
      return NO_SNAPSHOT;
    }
    return copies == null && isImmutable ? list : listOf(copies != null ? copies : items.toArray());
  }

  /** Writes a set or a map. */
  private Object writeKeyed(Object container) {
    boolean isMap = container instanceof Map;
    KeyOrder order = KeyOrder.of(container);
    if (order instanceof KeyOrder.Sorted sorted) {
      out.writeByte(isMap ? TypeTag.SORTED_MAP : TypeTag.SORTED_SET);
      Comparators.write(sorted.comparator(), out, this::write);
    } else {
      out.writeByte(isMap ? TypeTag.MAP : TypeTag.SET);
    }
    Collection<?> members =
        container instanceof Map<?, ?> map ? map.entrySet() : (Set<?>) container;
    boolean sorts = order == KeyOrder.Plain.CANONICAL;
    if (sorts && mutables.isSecondPass()) {
      // What is written of a shared object depends on what came before, so the order comes first.
      members = inCanonicalOrder(members, isMap);
      sorts = false;
    }
    int size = members.size();
    out.writeVarint(size);
    MemberSorter sorter = new MemberSorter(out, size, sorts);
    @Nullable Object[] keys = new Object[size];
    @Nullable Object[] values = new Object[isMap ? size : 0];
    boolean hasSnapshot = !(order instanceof KeyOrder.Sorted);
    boolean isUnchanged = container instanceof DecodedMap || container instanceof DecodedSet;
    int at = 0;
    for (Object member : members) {
      Object key = isMap ? ((Map.Entry<?, ?>) member).getKey() : member;
      Object snapshot;
      try {
        snapshot = write(key);
      } catch (UnencodableException e) {
        throw e.within(isMap ? "a key of a map" : "a member of a set");
      }
      sorter.endKey(key);
      keys[at] = snapshot;
      hasSnapshot &= snapshot != NO_SNAPSHOT;
      isUnchanged &= snapshot == key;
      if (isMap) {
        Object value = ((Map.Entry<?, ?>) member).getValue();
        try {
          values[at] = write(value);
        } catch (UnencodableException e) {
          throw e.within("the entry for " + key);
        }
        hasSnapshot &= values[at] != NO_SNAPSHOT;
        isUnchanged &= values[at] == value;
      }
      sorter.endMember();
      at++;
    }
    sorter.finish();
    if (!hasSnapshot || isUnchanged) {
      return hasSnapshot ? container : NO_SNAPSHOT;
    }
    return isMap
        ? new DecodedMap(sorter.arrange(keys), sorter.arrange(values))
        : new DecodedSet<>(Arrays.asList(sorter.arrange(keys)));
  }

  /** Sorts members by their keys alone, each encoded by itself. */
  private List<?> inCanonicalOrder(Collection<?> members, boolean areEntries) {
    ByteWriter keys = new ByteWriter(64);
    @Nullable Object[] all = members.toArray();
    MemberSorter sorter = new MemberSorter(keys, all.length, true);
    for (Object member : all) {
      Object key = areEntries && member instanceof Map.Entry<?, ?> entry ? entry.getKey() : member;
      byte[] bytes = encode(key, known, keepsClasses, isUndeclared, depth, constants).bytes();
      keys.writeRaw(bytes, 0, bytes.length);
      sorter.endKey(key);
      sorter.endMember();
    }
    sorter.finish();
    return Arrays.asList(sorter.arrange(all));
  }
}
