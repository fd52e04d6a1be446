package dev.thunkgraph.hashing.adapters;

import dev.thunkgraph.hashing.MalformedDataException;
import dev.thunkgraph.hashing.UnencodableException;
import java.lang.reflect.InvocationTargetException;
import java.util.Objects;

/**
 * Converts the objects of one type to plainer values and back.
 *
 * @param type the class by which a stored value finds this adapter again, and whose code is in keys
 * @param name tells it from other adapters that are found by that class
 * @param schema what else must be the same for stored bytes to keep their meaning
 * @param toValue gives the plainer value. A list, set or map that it gives is encoded by its
 *     members alone, unless the kind is {@link Kind#VIEW}
 */
public record Adapter(
    Class<?> type,
    String name,
    String schema,
    Kind kind,
    Conversion toValue,
    Conversion fromValue) {
  /** What can change in the objects. */
  public enum Kind {
    IMMUTABLE,
    /** Immutable, but it may iterate in another order than its copy, and so cannot stand for it. */
    REORDERED,
    /** A container that is immutable if its members are. */
    SHALLOW_IMMUTABLE,
    MUTABLE,
    /** It changes with the collection behind it, which keeps its class. */
    VIEW
  }

  /** One direction of an adapter. */
  @FunctionalInterface
  public interface Conversion {
    Object apply(Object from) throws ReflectiveOperationException;
  }

  static Adapter of(Class<?> type, Kind kind, Conversion toValue, Conversion fromValue) {
    return new Adapter(type, "", "", kind, toValue, fromValue);
  }

  /**
   * The value that stands for an object.
   *
   * @throws UnencodableException if there is none
   */
  public Object encode(Object object) {
    try {
      return toValue.apply(object);
    } catch (UnencodableException e) {
      throw e;
    } catch (ReflectiveOperationException | RuntimeException e) {
      UnencodableException refusal =
          new UnencodableException(
              "a " + object.getClass().getName() + " cannot be encoded: " + causeOf(e));
      refusal.initCause(causeOf(e));
      throw refusal;
    }
  }

  /**
   * The object that a value stands for.
   *
   * @throws MalformedDataException if there is none
   */
  public Object decode(Object value) {
    try {
      return Objects.requireNonNull(fromValue.apply(value));
    } catch (ReflectiveOperationException | RuntimeException e) {
      throw new MalformedDataException(
          type.getName() + " cannot be decoded: " + causeOf(e), causeOf(e));
    }
  }

  private static Throwable causeOf(Exception e) {
    return e instanceof InvocationTargetException ? Objects.requireNonNullElse(e.getCause(), e) : e;
  }
}
