package dev.thunkgraph.hashing.encoding;

import dev.thunkgraph.hashing.MalformedDataException;
import dev.thunkgraph.hashing.NotInput;
import dev.thunkgraph.hashing.UnencodableException;
import dev.thunkgraph.hashing.access.PrivateAccess;
import dev.thunkgraph.hashing.access.RecordFields;
import dev.thunkgraph.hashing.adapters.Adapter;
import dev.thunkgraph.hashing.adapters.Adapters;
import dev.thunkgraph.hashing.bytecode.PerClassMap;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Links a {@link Shape} to the class that has that shape in this JVM, and makes its instances. */
public abstract class Binding {
  private static final ClassValue<List<Binding>> OF_CLASS =
      new ClassValue<>() {
        @Override
        protected List<Binding> computeValue(Class<?> type) {
          List<Binding> bindings = new ArrayList<>();
          if (type.isRecord()) {
            bindings.add(OfRecord.create(type));
          } else if (type.isEnum()) {
            for (Object constant : type.getEnumConstants()) {
              bindings.add(new OfEnum((Enum<?>) constant));
            }
          }
          return bindings;
        }
      };

  private static final PerClassMap<String, OfAdapter> OF_ADAPTER = new PerClassMap<>();

  public final Class<?> type;
  final Shape shape;

  Binding(Class<?> type, Shape shape) {
    this.type = type;
    this.shape = shape;
  }

  public static OfRecord ofRecord(Class<?> type) {
    return (OfRecord) OF_CLASS.get(type).get(0);
  }

  @SuppressWarnings("EnumOrdinal")
  static Binding of(Enum<?> constant) {
    return OF_CLASS.get(constant.getDeclaringClass()).get(constant.ordinal());
  }

  /**
   * The binding of {@code type} to this shape, or null if the class has changed. The class may have
   * another name than the shape gives.
   */
  public static @Nullable Binding find(Class<?> type, Shape shape) {
    if (shape.tag == TypeTag.ADAPTED) {
      Adapter adapter = Adapters.find(type, shape.names.get(0));
      Binding binding = adapter == null ? null : of(adapter);
      return binding != null && binding.shape.id == shape.id ? binding : null;
    }
    if (!type.isRecord() && !type.isEnum()) {
      if (shape.tag == TypeTag.ENUM) {
        return ConstantBinding.named(type, shape);
      }
      PlainBinding binding = PlainBinding.of(type);
      return binding.shape.id == shape.id ? binding : null;
    }
    for (Binding binding : OF_CLASS.get(type)) {
      if (binding.shape.id == shape.id) {
        return binding;
      }
      if (!type.getName().equals(shape.className)
          && new Shape(shape.className, binding.shape.tag, binding.shape.names, "").id
              == shape.id) {
        return new Renamed(binding, shape);
      }
    }
    return null;
  }

  /**
   * The record with exactly these fields, or the constant.
   *
   * @param areTaken whether the fields are those of a record of this very class
   */
  abstract Object instantiate(@Nullable Object[] fields, boolean areTaken);

  /** As {@link #instantiate}, for taken fields that a constructor could change in place. */
  Object restore(@Nullable Object[] fields) {
    return instantiate(fields, true);
  }

  /** A field's name for messages. */
  String placeOf(int field) {
    return type.getSimpleName() + "." + shape.names.get(field);
  }

  static <T extends AccessibleObject> T opened(T member, Class<?> type) {
    if (!PrivateAccess.open(member)) {
      throw new UnencodableException(
          type.getName()
              + " cannot be read, since this JVM has no jdk.unsupported module: add that module, or open the package in module-info.java");
    }
    return member;
  }

  static OfAdapter of(Adapter adapter) {
    return OF_ADAPTER
        .get(adapter.type())
        .computeIfAbsent(adapter.name(), name -> new OfAdapter(adapter));
  }

  static final class OfAdapter extends Binding {
    final Adapter adapter;

    private OfAdapter(Adapter adapter) {
      super(
          adapter.type(),
          new Shape(
              adapter.type().getName(),
              TypeTag.ADAPTED,
              List.of(adapter.name()),
              adapter.schema()));
      this.adapter = adapter;
    }

    @Override
    @SuppressWarnings("NullAway") // Null is a value.
    Object instantiate(@Nullable Object[] fields, boolean areTaken) {
      return adapter.decode(fields[0]);
    }
  }

  /** A stored shape whose class has been renamed since. */
  private static final class Renamed extends Binding {
    private final Binding current;

    Renamed(Binding current, Shape stored) {
      super(current.type, stored);
      this.current = current;
    }

    @Override
    Object instantiate(@Nullable Object[] fields, boolean areTaken) {
      return current.instantiate(fields, areTaken);
    }

    @Override
    Object restore(@Nullable Object[] fields) {
      return current.restore(fields);
    }
  }

  static final class OfEnum extends Binding {
    private final Enum<?> constant;

    private OfEnum(Enum<?> constant) {
      super(
          constant.getDeclaringClass(),
          new Shape(
              constant.getDeclaringClass().getName(), TypeTag.ENUM, List.of(constant.name()), ""));
      this.constant = constant;
    }

    @Override
    Object instantiate(@Nullable Object[] fields, boolean areTaken) {
      return constant;
    }
  }

  public static final class OfRecord extends Binding {
    /** Not the accessors: one that is overridden may hide what the record holds. */
    final Field[] fields;

    /** For each field, whether its type names a class of collection, which must then be kept. */
    final boolean[] keepsClasses;

    /** Whether a field is {@link NotInput}, and so is not among {@link #fields}. */
    final boolean leavesFieldsOut;

    /** For each field, whether its type has a type variable in it. */
    final boolean[] isGeneric;

    private final Constructor<?> constructor;

    /** Null until the constructor has altered or refused a field. */
    @SuppressWarnings("NullableOptional")
    private volatile @Nullable Optional<RecordFields> direct;

    private OfRecord(Class<?> type, Shape shape, Field[] fields, Constructor<?> constructor) {
      super(type, shape);
      this.fields = fields;
      leavesFieldsOut = fields.length < constructor.getParameterCount();
      isGeneric = new boolean[fields.length];
      keepsClasses = new boolean[fields.length];
      for (int i = 0; i < fields.length; i++) {
        keepsClasses[i] = ValueTypes.namesCollectionClass(fields[i].getGenericType());
        isGeneric[i] = ValueTypes.hasVariable(fields[i].getGenericType());
      }
      this.constructor = constructor;
    }

    private static OfRecord create(Class<?> type) {
      ValueTypes.check(type);
      Field[] fields = storedFieldsOf(type).toArray(new Field[0]);
      List<String> names = new ArrayList<>();
      for (Field field : fields) {
        names.add(opened(field, type).getName());
      }
      RecordComponent[] components = type.getRecordComponents();
      Class<?>[] types = new Class<?>[components.length];
      for (int i = 0; i < components.length; i++) {
        types[i] = components[i].getType();
      }
      try {
        Constructor<?> constructor = opened(type.getDeclaredConstructor(types), type);
        return new OfRecord(
            type, new Shape(type.getName(), TypeTag.RECORD, names, ""), fields, constructor);
      } catch (NoSuchMethodException e) {
        throw new LinkageError("every record has a canonical constructor", e);
      }
    }

    /** The fields of a record that are part of its value, in the order of its components. */
    static List<Field> storedFieldsOf(Class<?> type) {
      List<Field> stored = new ArrayList<>();
      for (RecordComponent component : type.getRecordComponents()) {
        Field field = fieldOf(component);
        if (!field.isAnnotationPresent(NotInput.class)) {
          stored.add(field);
        }
      }
      return stored;
    }

    private static Field fieldOf(RecordComponent component) {
      try {
        return component.getDeclaringRecord().getDeclaredField(component.getName());
      } catch (NoSuchFieldException e) {
        throw new LinkageError("every component of a record has a field", e);
      }
    }

    @Nullable Object[] valuesOf(Record record) {
      @Nullable Object[] values = new Object[fields.length];
      Arrays.setAll(values, i -> field(record, i));
      return values;
    }

    @Nullable Object field(Record record, int index) {
      try {
        return fields[index].get(record);
      } catch (IllegalAccessException e) {
        throw new LinkageError("the field was made accessible", e);
      }
    }

    /**
     * The constructor judges whether stored fields still fit. But they have been through it once,
     * and one that escapes or scales them would do so again, so its record may not be the one.
     */
    @Override
    public Object instantiate(@Nullable Object[] values, boolean areTaken) {
      if (leavesFieldsOut) {
        // Its constructor may insist on the fields that are left unset.
        return direct()
            .orElseThrow(
                () ->
                    new UnencodableException(
                        type.getName()
                            + " has a field that is marked @NotInput, and this JVM has no jdk.unsupported module by which to leave that unset: add that module"))
            .create(values);
      }
      Optional<RecordFields> known = direct;
      if (areTaken && known != null && known.isPresent()) {
        return known.get().create(values);
      }
      Record record;
      try {
        record = (Record) constructor.newInstance(withOwnArrays(values));
      } catch (ReflectiveOperationException | IllegalArgumentException e) {
        if (areTaken && direct().isPresent()) {
          return direct().get().create(values);
        }
        throw new MalformedDataException(
            "the constructor of " + type.getName() + " refuses the encoded fields", causeOf(e));
      }
      for (int i = 0; i < values.length; i++) {
        if (!isKept(values[i], field(record, i))) {
          return direct().isPresent() ? direct().get().create(values) : ifEqual(record, values);
        }
      }
      return record;
    }

    @Override
    Object restore(@Nullable Object[] values) {
      return direct().isPresent() ? direct().get().create(values) : instantiate(values, true);
    }

    /** A constructor may change an array in place. */
    private static @Nullable Object[] withOwnArrays(@Nullable Object[] values) {
      @Nullable Object[] own = values;
      for (int i = 0; i < values.length; i++) {
        Object value = values[i];
        if (value != null && value.getClass().isArray()) {
          int length = Array.getLength(value);
          Object copy = Array.newInstance(value.getClass().getComponentType(), length);
          System.arraycopy(value, 0, copy, 0, length);
          own = own == values ? values.clone() : own;
          own[i] = copy;
        }
      }
      return own;
    }

    /** An equal set or map may iterate in another order, and an equal list may be mutable. */
    private static boolean isKept(@Nullable Object given, @Nullable Object held) {
      if (given == held || given == null || held == null) {
        return given == held;
      }
      boolean isFlat =
          given instanceof Number
              || given instanceof String
              || given instanceof Boolean
              || given instanceof Character
              || (given.getClass().isArray() && !(given instanceof Object[]));
      return isFlat && Objects.deepEquals(given, held);
    }

    private Record ifEqual(Record record, @Nullable Object[] values) {
      for (int i = 0; i < values.length; i++) {
        Object held = field(record, i);
        if (!isKept(values[i], held)
            && (held == null
                || values[i] == null
                || !Arrays.equals(
                    ValueEncoder.encode(held).bytes(), ValueEncoder.encode(values[i]).bytes()))) {
          throw new MalformedDataException(
              "the constructor of "
                  + type.getName()
                  + " would change its field "
                  + fields[i].getName()
                  + " a second time, and this JVM has no jdk.unsupported module by which to avoid"
                  + " that: make the change in a static factory method");
        }
      }
      return record;
    }

    private Optional<RecordFields> direct() {
      Optional<RecordFields> known = direct;
      if (known == null) {
        known = RecordFields.of(type, fields);
        direct = known;
      }
      return known;
    }

    private static Throwable causeOf(Exception e) {
      return e instanceof InvocationTargetException
          ? Objects.requireNonNullElse(e.getCause(), e)
          : e;
    }
  }
}
