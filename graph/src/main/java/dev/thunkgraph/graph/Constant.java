package dev.thunkgraph.graph;

import dev.thunkgraph.hashing.Value;
import java.util.Collections;
import java.util.List;

/** A thunk that is a value already. */
public final class Constant<T> implements Thunk<T> {
  private final Value value;

  /** The value with the classes of its collections, which a declared type may need. */
  private final Value typed;

  public Constant(Value value) {
    this(value, value);
  }

  private Constant(Value value, Value typed) {
    this.value = value;
    this.typed = typed;
  }

  /** The type of the object is erased, so whatever takes the constant chooses one of two forms. */
  static <T> Constant<T> of(T object) {
    Value typed = Value.ofUnknownType(object);
    for (Class<?> type : typed.classes()) {
      if (!type.isRecord()) {
        Value plain = Value.of(object);
        return new Constant<>(plain, plain.equals(typed) ? plain : typed);
      }
    }
    return new Constant<>(typed);
  }

  /** A constant whose collections keep their classes. Any other thunk is given back as it is. */
  public static <T> Thunk<T> keepingClasses(Thunk<T> thunk) {
    return thunk instanceof Constant<T> constant && constant.hasTwoForms()
        ? new Constant<>(constant.typed)
        : thunk;
  }

  @SuppressWarnings("ReferenceEquality")
  private boolean hasTwoForms() {
    return typed != value;
  }

  public Value value() {
    return value;
  }

  /** A value has no computation to label, so this is the same thunk. */
  @Override
  public Thunk<T> named(String label) {
    return this;
  }

  @Override
  public List<?> members() {
    return hasTwoForms() ? List.of(value.get(), typed) : Collections.singletonList(value.get());
  }

  @Override
  public String toString() {
    return value.toString(Application.VALUE_WIDTH);
  }
}
