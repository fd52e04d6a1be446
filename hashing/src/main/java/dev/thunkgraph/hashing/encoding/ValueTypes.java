package dev.thunkgraph.hashing.encoding;

import dev.thunkgraph.hashing.UnencodableException;
import java.io.File;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.lang.reflect.WildcardType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;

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
    check(type, new HashSet<>());
  }

  private static void check(Type type, Set<Class<?>> seen) {
    if (type instanceof ParameterizedType generic) {
      check(generic.getRawType(), seen);
      // A record's type arguments may be mere markers; a container's are the types of its members.
      if (ACCEPTED.contains((Class<?>) generic.getRawType())) {
        for (Type argument : generic.getActualTypeArguments()) {
          check(argument, seen);
        }
      }
    } else if (type instanceof WildcardType wildcard) {
      check(wildcard.getUpperBounds()[0], seen);
    } else if (type instanceof GenericArrayType) {
      throw refusal(Object[].class);
    } else if (type instanceof Class<?> plain && seen.add(plain)) {
      if (plain.isRecord()) {
        checkFields(plain, seen);
      } else if (!canHoldValue(plain)) {
        throw refusal(plain);
      }
    }
  }

  private static void checkFields(Class<?> record, Set<Class<?>> seen) {
    for (RecordComponent field : record.getRecordComponents()) {
      try {
        check(field.getGenericType(), seen);
      } catch (UnencodableException e) {
        throw e.within(record.getSimpleName() + "." + field.getName());
      }
    }
  }

  private static boolean canHoldValue(Class<?> type) {
    if (type.isPrimitive() || type.isEnum() || ACCEPTED.contains(type)) {
      return true;
    }
    if (type.isArray()) {
      return type.getComponentType().isPrimitive();
    }
    if (type.isInterface()) {
      // Any other interface may be one that a record or an enum implements.
      return !isContainer(type) && type != Path.class && type != Runnable.class;
    }
    return TextualType.of(type) != null;
  }

  private static boolean isContainer(Class<?> type) {
    return Collection.class.isAssignableFrom(type) || Map.class.isAssignableFrom(type);
  }

  static UnencodableException refusal(Class<?> type) {
    String advice;
    if (isContainer(type)) {
      advice =
          "use List, Set, Map, SortedSet or SortedMap, which arrive as unmodifiable copies in the same order";
    } else if (type.isArray()) {
      advice = "use a List, since only arrays of primitives are values";
    } else if (Path.class.isAssignableFrom(type) || File.class.isAssignableFrom(type)) {
      advice = "a path does not say what the file holds; pass the Tree from Engine.snapshot";
    } else if (type.getName().startsWith("dev.thunkgraph.graph.")) {
      advice = "pass thunks with apply, and return one from Operator.expanding";
    } else {
      advice =
          "use primitives, strings, big numbers, java.time values, enums, records, lists, sets,"
              + " maps, optionals, Blob or Tree";
    }
    return new UnencodableException(type.getTypeName() + " is not a value: " + advice);
  }
}
