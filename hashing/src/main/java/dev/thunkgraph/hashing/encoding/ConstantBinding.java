package dev.thunkgraph.hashing.encoding;

import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.UnencodableException;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Binds an immutable plain object that a static final field holds, such as a Kotlin {@code object}.
 * Code may compare it by reference, so it is written as an enum constant is, and comes back as
 * itself. The hash of its fields is in its shape.
 */
final class ConstantBinding extends Binding {
  private final Object constant;

  /** The classes in its fields, whose code comes with it. */
  final List<Binding> within;

  private ConstantBinding(Object constant, Field holder, Encoding fields, Shape plain) {
    super(
        constant.getClass(),
        new Shape(
            plain.className,
            TypeTag.ENUM,
            List.of(nameOf(holder, constant.getClass())),
            plain.id + " " + Digest.SHA256.hash(fields.bytes())));
    this.constant = constant;
    within = fields.bindings();
  }

  private static String nameOf(Field holder, Class<?> type) {
    return holder.getDeclaringClass() == type
        ? holder.getName()
        : holder.getDeclaringClass().getName() + "." + holder.getName();
  }

  /**
   * Null if the object holds something mutable, or content, and so is to come back as a copy.
   *
   * @param fields the encoding of its fields
   * @throws UnencodableException if its class allows no copy
   */
  static @Nullable ConstantBinding of(Object constant, Field holder, Encoding fields) {
    PlainBinding plain = PlainBinding.of(constant.getClass());
    if (fields.refs().isEmpty() && !isMutable(fields)) {
      return new ConstantBinding(constant, holder, fields, plain.shape);
    }
    if (holder.getDeclaringClass() == plain.type && plain.hasOnlyFinalFields && !plain.hasEquals) {
      throw new UnencodableException(
          plain.type.getName()
              + "."
              + holder.getName()
              + " is not a value: it holds something mutable or a blob, and has no equals, so a copy would not do. Make it an enum, give it an equals, or write a Codec");
    }
    return null;
  }

  private static boolean isMutable(Encoding fields) {
    if (fields.snapshot() != null) {
      return false;
    }
    ValueDecoder decoder = new ValueDecoder(fields.bytes(), fields.bindings()).reusing(null, true);
    return decoder.canChange();
  }

  /** The constant that a shape names; null if it is gone, or holds something else now. */
  static @Nullable ConstantBinding named(Class<?> type, Shape shape) {
    String name = shape.names.get(0);
    int dot = name.lastIndexOf('.');
    try {
      Class<?> owner =
          dot < 0 ? type : Class.forName(name.substring(0, dot), false, type.getClassLoader());
      Field holder = opened(owner.getDeclaredField(name.substring(dot + 1)), type);
      Object constant = Modifier.isStatic(holder.getModifiers()) ? heldBy(holder, type) : null;
      ConstantBinding binding =
          constant == null || constant.getClass() != type
              ? null
              : of(
                  constant,
                  holder,
                  ValueEncoder.encodeFields(PlainBinding.of(type).valuesOf(constant)));
      return binding != null && binding.shape.id == shape.id ? binding : null;
    } catch (ReflectiveOperationException gone) {
      return null;
    }
  }

  /** Reading the field would wait for its class's initialiser, which may be forcing this value. */
  private static @Nullable Object heldBy(Field holder, Class<?> type) {
    StaticConstants constants = PlainBinding.of(type).constants;
    if (constants != null) {
      for (Map.Entry<Object, Field> known : constants.current().entrySet()) {
        if (known.getValue().equals(holder)) {
          return known.getKey();
        }
      }
    }
    return PlainBinding.read(holder, null);
  }

  @Override
  Object instantiate(@Nullable Object[] fields, boolean areTaken) {
    return constant;
  }
}
