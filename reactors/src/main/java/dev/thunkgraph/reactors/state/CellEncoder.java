package dev.thunkgraph.reactors.state;

import dev.thunkgraph.graph.steps.CellValue;
import dev.thunkgraph.hashing.Value;
import java.util.ArrayList;
import java.util.ConcurrentModificationException;
import java.util.HashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Turns the values of ports, variables and events into what a {@code StepPacker} takes. A step may
 * pay only so much for its record, so a large value is {@link CellValue#UNRECORDED}.
 */
public final class CellEncoder {
  /** The greatest {@link ValueWeight} that a step records: about 60 objects. */
  public static final int SMALL = 2048;

  private CellEncoder() {}

  /**
   * A variable is recorded only if its value is immutable, since a copy would cost every step that
   * gets it.
   */
  public static @Nullable Object ofVariable(@Nullable Object value) {
    return isPacked(value) ? value : encode(value, new ValueWeight(SMALL), null);
  }

  /**
   * The value on a port or in an event does not change once it is sent, so a copy of a mutable one
   * holds.
   */
  public static @Nullable Object ofMessage(@Nullable Object value) {
    return isPacked(value) ? value : encode(value, new ValueWeight(SMALL), new MutableValues());
  }

  /**
   * Copies of the variables of one instance, as far as they fit into {@code weight}. If one of the
   * mutable ones cannot be copied, none is, since it may share an object with that. Nor is any if
   * they share one with the {@code payloads} of its events.
   */
  public static List<@Nullable Object> ofAll(
      List<@Nullable Object> values, Iterable<Object> payloads, ValueWeight weight) {
    MutableValues freezer = new MutableValues();
    List<@Nullable Object> encoded = new ArrayList<>(values.size());
    for (Object value : values) {
      Object copy = isPacked(value) ? value : encode(value, weight, freezer);
      if (CellValue.UNRECORDED.equals(copy)) {
        return ofVariables(values);
      }
      encoded.add(copy);
    }
    return freezer.isEntangledWith(payloads, weight) ? ofVariables(values) : encoded;
  }

  public static List<@Nullable Object> ofVariables(List<@Nullable Object> values) {
    List<@Nullable Object> encoded = new ArrayList<>(values.size());
    values.forEach(value -> encoded.add(ofVariable(value)));
    return encoded;
  }

  private static boolean isPacked(@Nullable Object value) {
    return value instanceof Long
        || value instanceof Boolean
        || value instanceof Integer
        || value instanceof Double
        || value == null;
  }

  /** With no {@code freezer}, a mutable value is not recorded. */
  private static CellValue encode(
      @Nullable Object value, ValueWeight weight, @Nullable MutableValues freezer) {
    try {
      if (!weight.add(value) || !weight.isFamiliar()) {
        return CellValue.UNRECORDED;
      }
      if (weight.isImmutable()) {
        return new CellValue(CellValue.Form.IMMUTABLE, Value.of(value));
      }
      if (freezer == null || !weight.freezesExactly()) {
        return CellValue.UNRECORDED;
      }
      ValueWeight alone = new ValueWeight(SMALL);
      return alone.add(value) && alone.isImmutable()
          ? new CellValue(CellValue.Form.IMMUTABLE, Value.of(value))
          : new CellValue(CellValue.Form.FROZEN, Value.of(freezer.freeze(value, new HashMap<>())));
    } catch (IllegalArgumentException | ConcurrentModificationException noValue) {
      return CellValue.UNRECORDED;
    }
  }
}
