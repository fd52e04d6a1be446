package dev.thunkgraph.reactors.state;

import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.NotInput;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.hashing.access.PrivateAccess;
import dev.thunkgraph.hashing.code.Fingerprint;
import dev.thunkgraph.hashing.code.FingerprintException;
import dev.thunkgraph.hashing.identity.Fingerprints;
import dev.thunkgraph.hashing.state.Code;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.ConcurrentModificationException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A static field of a class from a {@code .lf} file, or a field of one of its enum constants, with
 * what it held when the class had been initialised.
 */
final class StaticVariable {
  /** The greatest {@link ValueWeight} of a variable that is copied or compared. */
  private static final long MOST_WEIGHT = 64 << 20;

  final Class<?> owner;

  /** As in {@code count}, or {@code ON.count} for the field of a constant. */
  final String name;

  /** Of its initial value, and the same in every JVM. Empty if that cannot be hashed. */
  final String initialDigest;

  private final Field field;
  private final @Nullable Object holder;

  /** The frozen form of its initial value, if there is one, and the classes in that. */
  private final @Nullable Value initial;

  private final Map<String, Class<?>> initialClasses = new HashMap<>();

  private StaticVariable(Class<?> owner, String name, Field field, @Nullable Object holder) {
    this.owner = owner;
    this.name = name;
    this.field = field;
    this.holder = holder;
    this.initial = frozen(initialClasses);
    this.initialDigest = digest();
  }

  /** The variables of a class, by name. To be called at the end of its initialiser. */
  static List<StaticVariable> of(Class<?> type) {
    List<StaticVariable> all = new ArrayList<>();
    for (Field field : type.getDeclaredFields()) {
      if (field.isEnumConstant() && counts(field)) {
        addFieldsOf((Enum<?>) read(field, null), all);
      } else if (Modifier.isStatic(field.getModifiers()) && counts(field)) {
        all.add(new StaticVariable(type, field.getName(), field, null));
      }
    }
    all.sort(Comparator.comparing(variable -> variable.name));
    return all;
  }

  @SuppressWarnings("GetClassOnEnum") // The body of a constant may declare fields too.
  private static void addFieldsOf(Enum<?> constant, List<StaticVariable> all) {
    for (Class<?> at = constant.getClass(); at != Enum.class; at = at.getSuperclass()) {
      for (Field field : at.getDeclaredFields()) {
        if (!Modifier.isStatic(field.getModifiers()) && counts(field)) {
          String name = constant.name() + "." + field.getName();
          all.add(new StaticVariable(constant.getDeclaringClass(), name, field, constant));
        }
      }
    }
  }

  private static boolean counts(Field field) {
    return !field.isSynthetic()
        && !field.isAnnotationPresent(NotInput.class)
        && PrivateAccess.open(field);
  }

  private static Object read(Field field, @Nullable Object holder) {
    try {
      return field.get(holder);
    } catch (IllegalAccessException e) {
      throw new LinkageError("the field was made accessible", e);
    }
  }

  @Nullable Object get() {
    return read(field, holder);
  }

  boolean isFinal() {
    return Modifier.isFinal(field.getModifiers());
  }

  private boolean isTooLarge() {
    return !new ValueWeight(MOST_WEIGHT).add(get());
  }

  /**
   * The frozen form of what it holds now.
   *
   * @throws IllegalArgumentException with the reason, if there is none
   */
  Value freeze(MutableValues freezer, Map<String, Class<?>> classes) {
    try {
      if (isTooLarge()) {
        throw new IllegalArgumentException("it is too large");
      }
      return Value.of(freezer.freeze(get(), classes));
    } catch (ConcurrentModificationException e) {
      throw new IllegalArgumentException("another thread is changing it", e);
    }
  }

  private @Nullable Value frozen(Map<String, Class<?>> classes) {
    try {
      return freeze(new MutableValues(), classes);
    } catch (IllegalArgumentException cannotBeFrozen) {
      return null;
    }
  }

  /** Unlike the frozen form, it leaves out the order of a hash table, which may vary by JVM. */
  private String digest() {
    try {
      return isTooLarge() ? "" : Value.of(get()).hash(Digest.SHA256.newHasher()).toString();
    } catch (IllegalArgumentException noValue) {
      try {
        Fingerprint fingerprint = Fingerprints.of(new Holder(get()));
        return fingerprint.whyUncached().isPresent() ? "" : fingerprint.hash().toString();
      } catch (FingerprintException none) {
        return "";
      }
    } catch (ConcurrentModificationException beingChanged) {
      return "";
    }
  }

  /** The fingerprint of a pinned function covers every field of what it captures. */
  private record Holder(@Nullable Object value) implements Code {
    private record Captured(@Nullable Object value) {}

    @Override
    public String name() {
      return "a static variable";
    }

    @Override
    public Object body() {
      return new Captured(value);
    }

    @Override
    public Optional<String> pinnedVersion() {
      return Optional.of("1");
    }
  }

  /** True too if that cannot be told. */
  boolean hasChanged() {
    return initial != null
        ? !initial.equals(frozen(new HashMap<>()))
        : initialDigest.isEmpty() || !initialDigest.equals(digest());
  }

  /** Gives it its initial value again. It throws as {@link #set} does. */
  void reset() {
    if (initial == null) {
      throw new IllegalArgumentException("it has changed in this JVM, and cannot be set back");
    }
    set(initial.get(), name -> Optional.ofNullable(initialClasses.get(name)));
  }

  /**
   * Gives it the value of a frozen form. The object in a final field is changed in place.
   *
   * @throws IllegalArgumentException with the reason, if that cannot be done
   */
  void set(Object frozen, Function<String, Optional<Class<?>>> classes) {
    Object value =
        frozen == MutableValues.Nothing.NULL ? null : MutableValues.thaw(frozen, classes);
    Object now = get();
    if (!isFinal()) {
      try {
        field.set(holder, value);
      } catch (IllegalAccessException | IllegalArgumentException e) {
        throw new IllegalArgumentException("it has another type now", e);
      }
    } else if (now != null && value != null && canRefill() && hasShapeOf(now, value)) {
      StateBackup.contentOf(value, new ArrayList<>(MutableValues.itemsOf(value))).accept(now);
    } else {
      throw new IllegalArgumentException("it is final, and has another type or length now");
    }
  }

  /** Whether the object that it holds can be given other content. */
  boolean canRefill() {
    Object now = get();
    return now != null && MutableValues.isMutable(now);
  }

  private static boolean hasShapeOf(Object object, Object other) {
    return object.getClass() == other.getClass()
        && (!object.getClass().isArray() || Array.getLength(object) == Array.getLength(other));
  }
}
