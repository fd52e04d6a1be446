package dev.thunkgraph.hashing.encoding;

import static java.util.Objects.requireNonNull;

import dev.thunkgraph.hashing.MalformedDataException;
import dev.thunkgraph.hashing.UnencodableException;
import dev.thunkgraph.hashing.access.PrivateAccess;
import dev.thunkgraph.hashing.classpath.ClassOrigin;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Binds a plain class, such as a bean, by the instance fields that it declares and inherits. An
 * object is restored field by field, and none of its constructors or setters runs.
 */
final class PlainBinding extends Binding {
  /** The first is for any instance, and each other for one of the class's constants. */
  private static final ClassValue<List<PlainBinding>> OF_CLASS =
      new ClassValue<>() {
        @Override
        protected List<PlainBinding> computeValue(Class<?> type) {
          return create(type);
        }
      };

  final Field[] fields;

  /** Whether its fields are final and it has an {@code equals}, so that a copy is as good as it. */
  final boolean isImmutable;

  /**
   * The static field that holds the instance. Code may compare a constant, such as a Kotlin {@code
   * object}, by reference, so it comes back as itself if nothing in it can change.
   */
  private final @Nullable Field constant;

  private final Constructor<?> blank;
  private final boolean hasEquals;

  /** Whether deserialization would replace an instance by a canonical one. */
  private final boolean isInterned;

  private PlainBinding(Class<?> type, Shape shape, Field[] fields, @Nullable Field constant)
      throws ReflectiveOperationException {
    super(type, shape);
    this.fields = fields;
    this.constant = constant;
    hasEquals = type.getMethod("equals", Object.class).getDeclaringClass() != Object.class;
    isImmutable = constant != null || (hasEquals && areFinal(fields));
    isInterned =
        constant == null
            && !hasEquals
            && hasMethod(type, method -> method.getName().equals("readResolve"));
    blank = PrivateAccess.blankConstructor(type);
  }

  /**
   * The binding for an object.
   *
   * @throws UnencodableException if its class is not plain
   */
  static PlainBinding ofObject(Object object) {
    List<PlainBinding> bindings = OF_CLASS.get(object.getClass());
    for (int i = 1; i < bindings.size(); i++) {
      if (read(requireNonNull(bindings.get(i).constant), null) == object) {
        return bindings.get(i);
      }
    }
    if (bindings.get(0).isInterned) {
      throw new UnencodableException(
          object.getClass().getName()
              + " is not a value: it has readResolve and no equals, so a copy would not do. Write a Codec for it");
    }
    return bindings.get(0);
  }

  /** Null if the class has changed its shape. */
  static @Nullable PlainBinding find(Class<?> type, long id) {
    for (PlainBinding binding : OF_CLASS.get(type)) {
      if (binding.shape.id == id) {
        return binding;
      }
    }
    return null;
  }

  /** Why the fields of a class do not make a value, with a remedy; null if they may. */
  static @Nullable String whyNot(Class<?> type) {
    if (AutoCloseable.class.isAssignableFrom(type)
        || ClassLoader.class.isAssignableFrom(type)
        || Executor.class.isAssignableFrom(type)
        || Thread.class.isAssignableFrom(type)) {
      return "it is a live resource. Pass what it reads, or a name by which to open it";
    }
    if (type.isHidden() || type.isAnonymousClass() || Proxy.isProxyClass(type)) {
      return "it is a lambda, a proxy or of an anonymous class. Use a record or a named class";
    }
    if (type.isArray() || type.isInterface() || ClassOrigin.isBuiltIn(type)) {
      return "use primitives, strings, big numbers, java.time values, enums, records, plain classes, lists, sets, maps, optionals, Blob or Tree, or write a Codec";
    }
    for (Class<?> at = type; at != null; at = at.getSuperclass()) {
      for (Field field : instanceFieldsOf(at)) {
        if (ClassOrigin.isBuiltIn(at)) {
          return "it inherits the state of " + at.getName() + ". Write a Codec for it";
        }
        if (field.isSynthetic()) {
          return "it holds its outer instance or a local variable. Make the class static";
        }
      }
    }
    return hasMethod(type, method -> Modifier.isNative(method.getModifiers()))
        ? "it has native methods, so its fields may not hold all of it. Write a Codec for it"
        : null;
  }

  private static List<PlainBinding> create(Class<?> type) {
    try {
      if (whyNot(type) != null || Modifier.isAbstract(type.getModifiers())) {
        throw ValueTypes.refusal(type);
      }
      Map<String, Field> named = new LinkedHashMap<>();
      List<Field> constants = new ArrayList<>();
      StringBuilder schema = new StringBuilder("class");
      for (Class<?> at : lineageOf(type)) {
        schema.append(' ').append(at.getName());
        for (Field field : byName(at.getDeclaredFields())) {
          int modifiers = field.getModifiers();
          if (!Modifier.isStatic(modifiers)) {
            String name = field.getName();
            named.put(
                named.containsKey(name) ? at.getName() + "." + name : name, opened(field, type));
            schema.append(';').append(modifiers).append(field.getGenericType().getTypeName());
          } else if (Modifier.isFinal(modifiers) && field.getType().isAssignableFrom(type)) {
            constants.add(opened(field, type));
          }
        }
      }
      Field[] fields = named.values().toArray(new Field[0]);
      List<String> names = List.copyOf(named.keySet());
      List<PlainBinding> bindings = new ArrayList<>();
      bindings.add(
          new PlainBinding(
              type,
              new Shape(type.getName(), TypeTag.RECORD, names, schema.toString()),
              fields,
              null));
      for (Field constant : areFinal(fields) ? constants : List.<Field>of()) {
        bindings.add(
            new PlainBinding(
                type,
                new Shape(type.getName(), TypeTag.RECORD, names, schema + " " + constant),
                fields,
                constant));
      }
      return bindings;
    } catch (ReflectiveOperationException | NoClassDefFoundError e) {
      throw new UnencodableException(
          type.getName() + " is not a value: it cannot be read or made in this JVM (" + e + ")");
    }
  }

  /** A class and its superclasses outside the JDK, from the top down. */
  private static List<Class<?>> lineageOf(Class<?> type) {
    List<Class<?>> lineage = new ArrayList<>();
    for (Class<?> at = type; !ClassOrigin.isBuiltIn(at); at = at.getSuperclass()) {
      lineage.add(0, at);
    }
    return lineage;
  }

  private static List<Field> instanceFieldsOf(Class<?> type) {
    return Arrays.stream(type.getDeclaredFields())
        .filter(field -> !Modifier.isStatic(field.getModifiers()))
        .toList();
  }

  /** Reflection promises no order. */
  private static Field[] byName(Field[] fields) {
    Arrays.sort(fields, Comparator.comparing(Field::getName));
    return fields;
  }

  private static boolean areFinal(Field[] fields) {
    return Arrays.stream(fields).allMatch(field -> Modifier.isFinal(field.getModifiers()));
  }

  private static boolean hasMethod(Class<?> type, Predicate<Method> test) {
    return lineageOf(type).stream()
        .flatMap(at -> Arrays.stream(at.getDeclaredMethods()))
        .anyMatch(test);
  }

  private static @Nullable Object read(Field field, @Nullable Object object) {
    try {
      return field.get(object);
    } catch (IllegalAccessException e) {
      throw new LinkageError("the field was made accessible", e);
    }
  }

  /**
   * What an object holds. A hash code that it caches on first use is left at 0: it says nothing
   * more, and may be wrong in another JVM.
   */
  @Nullable Object[] valuesOf(Object object) {
    @Nullable Object[] values = new Object[fields.length];
    Arrays.setAll(values, i -> read(fields[i], object));
    for (int i = 0; i < values.length; i++) {
      Object held = values[i];
      if (holdsHashCode(object, values, i) && !Modifier.isFinal(fields[i].getModifiers())) {
        values[i] = 0;
        Object copy = copyWith(values);
        boolean isLazy =
            Objects.equals(held, copy.hashCode()) && Objects.equals(held, read(fields[i], copy));
        values[i] = isLazy ? (Object) 0 : held;
      }
    }
    return values;
  }

  /** Whether a field is named and filled as a cache of {@code hashCode} is. */
  boolean holdsHashCode(Object object, @Nullable Object[] values, int index) {
    String name = shape.names.get(index);
    return values[index] instanceof Integer held
        && held != 0
        && fields[index].getType() == int.class
        && (name.contains("hash") || name.contains("Hash"))
        && held == object.hashCode();
  }

  @Override
  Object instantiate(@Nullable Object[] values, boolean areTaken) {
    Object known = constant == null ? null : read(constant, null);
    if (known == null) {
      return copyWith(values);
    }
    Encoding stored = ValueEncoder.encodeFields(values);
    if (isMutable(stored)) {
      return copyWith(values);
    }
    if (known.getClass() != type
        || !Arrays.equals(stored.bytes(), ValueEncoder.encodeFields(valuesOf(known)).bytes())) {
      throw new MalformedDataException(constant + " no longer holds the encoded fields");
    }
    return known;
  }

  /** Refuses a constant that is equal only to itself, if it would come back as a copy. */
  void requireRestorable(@Nullable Object[] values) {
    if (constant != null && !hasEquals && isMutable(ValueEncoder.encodeFields(values))) {
      throw new UnencodableException(
          type.getName()
              + "."
              + constant.getName()
              + " is not a value: it holds something mutable and has no equals, so a copy would not do. Make it an enum, give it an equals, or write a Codec");
    }
  }

  private static boolean isMutable(Encoding fields) {
    if (fields.snapshot() != null) {
      return false;
    }
    ValueDecoder decoder = new ValueDecoder(fields.bytes(), fields.bindings()).reusing(null, true);
    decoder.decode();
    return decoder.isMutable();
  }

  private Object copyWith(@Nullable Object[] values) {
    try {
      Object object = blank.newInstance();
      for (int i = 0; i < fields.length; i++) {
        fields[i].set(object, values[i]);
      }
      VarHandle.storeStoreFence();
      return object;
    } catch (ReflectiveOperationException | IllegalArgumentException e) {
      throw new MalformedDataException("the encoded fields do not fit " + type.getName(), e);
    }
  }
}
