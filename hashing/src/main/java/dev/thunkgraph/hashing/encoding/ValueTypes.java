package dev.thunkgraph.hashing.encoding;

import dev.thunkgraph.hashing.UnencodableException;
import dev.thunkgraph.hashing.adapters.Adapter;
import dev.thunkgraph.hashing.adapters.Adapters;
import dev.thunkgraph.hashing.adapters.Codecs;
import dev.thunkgraph.hashing.classpath.ClassOrigin;
import java.io.File;
import java.lang.reflect.Field;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.WildcardType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;

/** Finds the declared types that no value can have, and says what to use in their place. */
public final class ValueTypes {
  private static final Set<Class<?>> ACCEPTED =
      Set.of(
          Object.class,
          Number.class,
          Enum.class,
          Record.class,
          Void.class,
          Boolean.class,
          Byte.class,
          Short.class,
          Character.class,
          Integer.class,
          Long.class,
          Float.class,
          Double.class,
          String.class,
          BigInteger.class,
          BigDecimal.class,
          Optional.class,
          Collection.class,
          List.class,
          Set.class,
          SortedSet.class,
          NavigableSet.class,
          Map.class,
          SortedMap.class,
          NavigableMap.class);

  private ValueTypes() {}

  public static void check(Type type) {
    check(type, false, new HashSet<>());
  }

  /** In a field, whether a collection can keep its class is judged by the object. */
  private static void check(Type type, boolean isField, Set<Class<?>> seen) {
    if (type instanceof ParameterizedType generic) {
      check(generic.getRawType(), isField, seen);
      // A class's type arguments may be mere markers; a container's are the types of its members.
      Class<?> raw = (Class<?>) generic.getRawType();
      if (ACCEPTED.contains(raw) || isContainer(raw)) {
        for (Type argument : generic.getActualTypeArguments()) {
          check(argument, isField, seen);
        }
      }
    } else if (type instanceof WildcardType wildcard) {
      check(wildcard.getUpperBounds()[0], isField, seen);
    } else if (type instanceof GenericArrayType array) {
      check(array.getGenericComponentType(), true, seen);
    } else if (type instanceof Class<?> plain && Codecs.of(plain) == null) {
      if (plain.isArray()) {
        check(plain.getComponentType(), true, seen);
      } else if (plain.isRecord()) {
        if (seen.add(plain)) {
          checkFields(plain, seen);
        }
      } else if (!(isField && isContainer(plain)) && !canHoldValue(plain)) {
        throw refusal(plain);
      }
    }
  }

  /** Whether a type, or a type argument of it, is a collection that a plain copy would not fit. */
  public static boolean namesCollectionClass(Type type) {
    if (type instanceof ParameterizedType generic) {
      return namesCollectionClass(generic.getRawType())
          || Arrays.stream(generic.getActualTypeArguments())
              .anyMatch(ValueTypes::namesCollectionClass);
    }
    if (type instanceof WildcardType wildcard) {
      return namesCollectionClass(wildcard.getUpperBounds()[0]);
    }
    if (type instanceof GenericArrayType array) {
      return namesCollectionClass(array.getGenericComponentType());
    }
    return type instanceof Class<?> plain
        && (plain.isArray()
            ? namesCollectionClass(plain.getComponentType())
            : isContainer(plain) && !ACCEPTED.contains(plain) && !plain.isRecord());
  }

  /** Whether a type, or a type argument of it, is a type variable or a wildcard. */
  static boolean hasVariable(Type type) {
    if (type instanceof ParameterizedType generic) {
      for (Type argument : generic.getActualTypeArguments()) {
        if (hasVariable(argument)) {
          return true;
        }
      }
      return false;
    }
    return !(type instanceof Class);
  }

  /** The class that a type is erased to; {@code Object} for a variable or a generic array. */
  public static Class<?> erased(Type type) {
    Type raw = type instanceof ParameterizedType generic ? generic.getRawType() : type;
    return raw instanceof Class<?> plain ? plain : Object.class;
  }

  /** A decoded object, with each collection in it copied into its declared class if need be. */
  @SuppressWarnings("NullAway") // Null is a value.
  public static Object fitted(Object decoded, Type declared) {
    if (decoded == null || !namesCollectionClass(declared)) {
      return decoded;
    }
    if (declared instanceof WildcardType wildcard) {
      return fitted(decoded, wildcard.getUpperBounds()[0]);
    }
    Class<?> raw = erased(declared);
    Object filled =
        declared instanceof ParameterizedType generic && ClassOrigin.isBuiltIn(raw)
            ? withFittedMembers(decoded, generic.getActualTypeArguments())
            : decoded;
    Adapter adapter = raw.isInstance(filled) || !isKeyedOrList(raw) ? null : Adapters.ofClass(raw);
    return adapter == null ? filled : adapter.decode(filled);
  }

  /** The container itself if all of its members fit. */
  @SuppressWarnings({"ReferenceEquality", "unchecked"})
  private static Object withFittedMembers(Object container, Type[] types) {
    boolean isChanged = false;
    if (container instanceof Optional<?> optional) {
      return optional.map(content -> fitted(content, types[0]));
    }
    if (container instanceof Map<?, ?> map && types.length == 2) {
      Map<Object, Object> copy =
          map instanceof SortedMap<?, ?> sorted
              ? new TreeMap<>((Comparator<Object>) sorted.comparator())
              : new LinkedHashMap<>();
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        Object key = fitted(entry.getKey(), types[0]);
        Object value = fitted(entry.getValue(), types[1]);
        isChanged |= key != entry.getKey() || value != entry.getValue();
        copy.put(key, value);
      }
      return isChanged ? copy : container;
    }
    if (!(container instanceof Collection<?> members) || types.length != 1) {
      return container;
    }
    Collection<Object> copy =
        members instanceof SortedSet<?> sorted
            ? new TreeSet<>((Comparator<Object>) sorted.comparator())
            : members instanceof Set ? new LinkedHashSet<>() : new ArrayList<>();
    for (Object member : members) {
      Object item = fitted(member, types[0]);
      isChanged |= item != member;
      copy.add(item);
    }
    return isChanged ? copy : container;
  }

  private static void checkFields(Class<?> record, Set<Class<?>> seen) {
    for (Field field : Binding.OfRecord.storedFieldsOf(record)) {
      try {
        check(field.getGenericType(), true, seen);
      } catch (UnencodableException e) {
        throw e.within(record.getSimpleName() + "." + field.getName());
      }
    }
  }

  private static boolean canHoldValue(Class<?> type) {
    if (type.isPrimitive() || type.isEnum() || ACCEPTED.contains(type)) {
      return true;
    }
    if (isKeyedOrList(type)) {
      return type == EnumSet.class
          || type == EnumMap.class
          || Adapters.ofClass(type) != null
          || PlainBinding.extendsCollection(type);
    }
    if (type.isInterface()) {
      // Any other interface may be one that a record, an enum or a plain class implements.
      return !Queue.class.isAssignableFrom(type) && type != Path.class && type != Runnable.class;
    }
    return TextualType.of(type) != null
        || Adapters.ofClass(type) != null
        || PlainBinding.whyNot(type) == null;
  }

  private static boolean isKeyedOrList(Class<?> type) {
    return List.class.isAssignableFrom(type)
        || Set.class.isAssignableFrom(type)
        || Map.class.isAssignableFrom(type);
  }

  private static boolean isContainer(Class<?> type) {
    return Collection.class.isAssignableFrom(type) || Map.class.isAssignableFrom(type);
  }

  static UnencodableException refusal(Class<?> type) {
    String advice;
    if (isContainer(type)) {
      advice =
          "use List, Set, Map, SortedSet or SortedMap, which arrive as unmodifiable copies in the same order";
    } else if (Path.class.isAssignableFrom(type) || File.class.isAssignableFrom(type)) {
      advice = "a path does not say what the file holds; pass the Tree from Engine.snapshot";
    } else if (type.getName().startsWith("dev.thunkgraph.graph.") && ClassOrigin.isBuiltIn(type)) {
      advice = "pass thunks with apply, and return one from Operator.expanding";
    } else {
      advice = Objects.requireNonNullElse(PlainBinding.whyNot(type), "it is abstract");
    }
    return new UnencodableException(type.getTypeName() + " is not a value: " + advice);
  }
}
