package dev.thunkgraph.hashing.encoding;

import dev.thunkgraph.hashing.MalformedDataException;
import dev.thunkgraph.hashing.NotInput;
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
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Binds a plain class, such as a bean, by the instance fields that it declares and inherits. An
 * object is restored field by field, and none of its constructors or setters runs.
 */
final class PlainBinding extends Binding {
  private static final ClassValue<PlainBinding> OF_CLASS =
      new ClassValue<>() {
        @Override
        protected PlainBinding computeValue(Class<?> type) {
          return create(type);
        }
      };

  final Field[] fields;
  final boolean hasEquals;
  final boolean hasOnlyFinalFields;

  /** Whether a field is {@link NotInput}, so that only a copy shows what a stored one would. */
  final boolean leavesFieldsOut;

  /** Whether its fields are final and it has an {@code equals}, so that a copy is as good as it. */
  final boolean isImmutable;

  /** Null if it can have none. */
  final @Nullable StaticConstants constants;

  /** Null unless it extends a collection of the JDK. Its members then follow its fields. */
  private final @Nullable InheritedMembers members;

  private final Constructor<?> blank;

  /** Whether deserialization would replace an instance by a canonical one. */
  private final boolean isInterned;

  private PlainBinding(
      Class<?> type, Shape shape, Field[] fields, @Nullable InheritedMembers members)
      throws ReflectiveOperationException {
    super(type, shape);
    this.fields = fields;
    this.members = members;
    hasEquals = type.getMethod("equals", Object.class).getDeclaringClass() != Object.class;
    hasOnlyFinalFields =
        members == null
            && Arrays.stream(fields).allMatch(field -> Modifier.isFinal(field.getModifiers()));
    isImmutable = hasEquals && hasOnlyFinalFields;
    leavesFieldsOut =
        lineageOf(type).stream().mapToInt(at -> instanceFieldsOf(at).size()).sum() > fields.length;
    isInterned = !hasEquals && hasMethod(type, method -> method.getName().equals("readResolve"));
    constants = members == null ? StaticConstants.of(type, fields, hasEquals) : null;
    blank = PrivateAccess.blankConstructor(type);
  }

  /**
   * The binding for a class.
   *
   * @throws UnencodableException if it is not plain
   */
  static PlainBinding of(Class<?> type) {
    return OF_CLASS.get(type);
  }

  /** Whether a class is a plain subclass of a collection of the JDK, such as {@code ArrayList}. */
  static boolean extendsCollection(Class<?> type) {
    return EXTENDS_COLLECTION.get(type);
  }

  private static final ClassValue<Boolean> EXTENDS_COLLECTION =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          return !type.isInterface()
              && InheritedMembers.isBase(baseOf(type))
              && whyNot(type) == null;
        }
      };

  /** The nearest superclass that is of the JDK, or the class itself if it is. */
  private static Class<?> baseOf(Class<?> type) {
    return ClassOrigin.isBuiltIn(type) ? type : baseOf(type.getSuperclass());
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
    for (Class<?> at = type; at != null && !InheritedMembers.isBase(at); at = at.getSuperclass()) {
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

  private static PlainBinding create(Class<?> type) {
    try {
      if (whyNot(type) != null || Modifier.isAbstract(type.getModifiers())) {
        throw ValueTypes.refusal(type);
      }
      Map<String, Field> named = new LinkedHashMap<>();
      StringBuilder schema = new StringBuilder("class");
      for (Class<?> at : lineageOf(type)) {
        schema.append(' ').append(at.getName());
        for (Field field : instanceFieldsOf(at)) {
          if (!field.isAnnotationPresent(NotInput.class)) {
            String name = field.getName();
            named.put(
                named.containsKey(name) ? at.getName() + "." + name : name, opened(field, type));
            schema
                .append(';')
                .append(field.getModifiers())
                .append(field.getGenericType().getTypeName());
          }
        }
      }
      List<String> names = new ArrayList<>(named.keySet());
      InheritedMembers members = null;
      if (extendsCollection(type)) {
        members = new InheritedMembers(baseOf(type));
        names.add("super");
        schema.append(' ').append(baseOf(type).getName());
      }
      Shape shape = new Shape(type.getName(), TypeTag.RECORD, names, schema.toString());
      return new PlainBinding(type, shape, named.values().toArray(new Field[0]), members);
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

  /** By name, since reflection promises no order. */
  private static List<Field> instanceFieldsOf(Class<?> type) {
    return Arrays.stream(type.getDeclaredFields())
        .filter(field -> !Modifier.isStatic(field.getModifiers()))
        .sorted(Comparator.comparing(Field::getName))
        .toList();
  }

  private static boolean hasMethod(Class<?> type, Predicate<Method> test) {
    return lineageOf(type).stream()
        .flatMap(at -> Arrays.stream(at.getDeclaredMethods()))
        .anyMatch(test);
  }

  static @Nullable Object read(Field field, @Nullable Object object) {
    try {
      return field.get(object);
    } catch (IllegalAccessException e) {
      throw new LinkageError("the field was made accessible", e);
    }
  }

  /**
   * What an object holds. A hash code or a text that it caches on first use is left unset: it says
   * nothing more, and may be wrong in another JVM.
   *
   * @throws UnencodableException if a transient field holds what may be a secret
   */
  @Nullable Object[] valuesOf(Object object) {
    @Nullable Object[] values = new Object[shape.names.size()];
    for (int i = 0; i < fields.length; i++) {
      values[i] = read(fields[i], object);
    }
    if (members != null) {
      values[fields.length] = members.of(object);
    }
    for (int i = 0; i < fields.length; i++) {
      Object held = values[i];
      if (holdsHashCode(object, values, i)) {
        unsetIfCached(values, i, 0, Object::hashCode);
      } else if (Modifier.isTransient(fields[i].getModifiers())
          && (held instanceof String || held instanceof char[] || held instanceof byte[])
          && !(held instanceof String && unsetIfCached(values, i, null, Object::toString))) {
        throw new UnencodableException(
                "a transient field holds text or bytes, and a value is stored whole. Mark the field @NotInput to leave it out, or remove 'transient' if it may be stored")
            .within(placeOf(i));
      }
    }
    return values;
  }

  /** Unsets a field if, in a copy, {@code method} fills it again and returns what it held. */
  private boolean unsetIfCached(
      @Nullable Object[] values,
      int index,
      @Nullable Object unset,
      Function<Object, Object> method) {
    if (Modifier.isFinal(fields[index].getModifiers())) {
      return false;
    }
    Object held = values[index];
    values[index] = unset;
    Object copy = instantiate(values, true);
    boolean isCached;
    try {
      isCached =
          Objects.equals(held, method.apply(copy))
              && Objects.equals(held, read(fields[index], copy));
    } catch (RuntimeException needsTheField) {
      isCached = false;
    }
    values[index] = isCached ? unset : held;
    return isCached;
  }

  /** Whether code can assign a field of an instance, or change its members. */
  boolean canChange() {
    return members != null || StaticConstants.canChange(fields);
  }

  /** Refuses an instance that is no constant, if its class allows no copies. */
  void requireCopyable() {
    if (isInterned) {
      throw new UnencodableException(
          type.getName()
              + " is not a value: it has readResolve and no equals, so a copy would not do. Write a Codec for it");
    }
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
    try {
      Object object = blank.newInstance();
      for (int i = 0; i < fields.length; i++) {
        fields[i].set(object, values[i]);
      }
      if (members != null) {
        members.copy(values[fields.length], object);
      }
      VarHandle.storeStoreFence();
      return object;
    } catch (ReflectiveOperationException | IllegalArgumentException e) {
      throw new MalformedDataException("the encoded fields do not fit " + type.getName(), e);
    }
  }
}
