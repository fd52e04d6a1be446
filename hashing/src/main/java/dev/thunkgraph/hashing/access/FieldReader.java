package dev.thunkgraph.hashing.access;

import java.lang.reflect.Field;
import org.jspecify.annotations.Nullable;

/** Reads one field of one object, or one static field, again and again. */
public final class FieldReader {
  public final Field field;
  private final @Nullable Object holder;

  private FieldReader(Field field, @Nullable Object holder) {
    this.field = field;
    this.holder = holder;
  }

  /**
   * Null if the field cannot be read.
   *
   * @param holder null for a static field
   */
  public static @Nullable FieldReader of(Field field, @Nullable Object holder) {
    return PrivateAccess.open(field) ? new FieldReader(field, holder) : null;
  }

  /** What the field holds now. */
  public @Nullable Object read() {
    try {
      return field.get(holder);
    } catch (IllegalAccessException e) {
      throw new LinkageError("the field was made accessible", e);
    }
  }
}
