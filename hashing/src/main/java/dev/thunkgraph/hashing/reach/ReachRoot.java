package dev.thunkgraph.hashing.reach;

import dev.thunkgraph.hashing.bytecode.JvmNames;
import dev.thunkgraph.hashing.classpath.CodeElement;
import java.lang.invoke.SerializedLambda;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A starting point of the search for reachable code: a lambda, the class of an object that the
 * function holds, or one {@link CodeElement}.
 */
public final class ReachRoot {
  private static final Set<String> PLAIN_TYPES =
      Set.of(
          "java/lang/String",
          "java/lang/Long",
          "java/lang/Integer",
          "java/lang/Double",
          "java/lang/Boolean");

  /** A method that a lambda calls. */
  public record Call(String owner, String name, String descriptor) {}

  public final Class<?> type;
  final @Nullable CodeElement target;

  /** If the type is a lambda's, its body, and perhaps methods that convert values for that. */
  public final List<Call> calls;

  /** If the lambda is serializable, how its body is called and for which types. */
  final String form;

  /** Whether the object lies where code that is not the program's can get at it. */
  final boolean hasEscaped;

  private ReachRoot(
      Class<?> type,
      @Nullable CodeElement target,
      List<Call> calls,
      String form,
      boolean hasEscaped) {
    this.type = type;
    this.target = target;
    this.calls = calls;
    this.form = form;
    this.hasEscaped = hasEscaped;
  }

  public static ReachRoot of(Class<?> type, boolean hasEscaped) {
    return new ReachRoot(type, null, List.of(), "", hasEscaped);
  }

  public static ReachRoot of(CodeElement target) {
    return new ReachRoot(target.type, target, List.of(), "", false);
  }

  public static ReachRoot of(Class<?> type, SerializedLambda lambda) {
    Call body =
        new Call(
            lambda.getImplClass(), lambda.getImplMethodName(), lambda.getImplMethodSignature());
    String form = lambda.getImplMethodKind() + lambda.getInstantiatedMethodType();
    return new ReachRoot(type, null, List.of(body), form, false);
  }

  public static ReachRoot of(Class<?> lambda, List<Call> calls) {
    return new ReachRoot(lambda, null, calls, "", false);
  }

  /** Whether it stands for a {@code Class} that the function holds. */
  public boolean isClassObject() {
    return target != null && target.kind == CodeElement.Kind.TYPE;
  }

  /** Whether it may be given a record or an enum, as far as the types of its parameters tell. */
  public boolean mayTakeValues() {
    return form.isEmpty() || !takesOnlyPlainTypes(form);
  }

  /** Whether the parameters in a descriptor are all numbers, strings, blobs or trees. */
  static boolean takesOnlyPlainTypes(String descriptor) {
    for (String type : JvmNames.classesIn(descriptor.substring(0, descriptor.indexOf(')')))) {
      if (!PLAIN_TYPES.contains(type)
          && !type.endsWith("/hashing/Blob")
          && !type.endsWith("/hashing/Tree")) {
        return false;
      }
    }
    return true;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ReachRoot that
        && type == that.type
        && hasEscaped == that.hasEscaped
        && Objects.equals(target, that.target);
  }

  @Override
  public int hashCode() {
    return target == null ? type.hashCode() : target.hashCode();
  }
}
