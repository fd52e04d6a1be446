package dev.thunkgraph.hashing.code;

import java.lang.invoke.SerializedLambda;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Where a search for code starts: the class of an object that the function holds, or a target. */
final class Root {
  /** A method that a lambda calls. */
  record Call(String owner, String name, String descriptor) {}

  final Class<?> type;
  final @Nullable Target target;

  /** If the type is a lambda's, its body, and perhaps methods that convert values for that. */
  final List<Call> calls;

  /** If the lambda is serializable, how its body is called and for which types. */
  final String form;

  /** Whether the object lies where code that is not the program's can get at it. */
  final boolean isLoose;

  private Root(
      Class<?> type, @Nullable Target target, List<Call> calls, String form, boolean isLoose) {
    this.type = type;
    this.target = target;
    this.calls = calls;
    this.form = form;
    this.isLoose = isLoose;
  }

  static Root of(Class<?> type, boolean isLoose) {
    return new Root(type, null, List.of(), "", isLoose);
  }

  static Root of(Target target) {
    return new Root(target.type, target, List.of(), "", false);
  }

  static Root of(Class<?> type, SerializedLambda lambda) {
    Call body =
        new Call(
            lambda.getImplClass(), lambda.getImplMethodName(), lambda.getImplMethodSignature());
    String form = lambda.getImplMethodKind() + lambda.getInstantiatedMethodType();
    return new Root(type, null, List.of(body), form, false);
  }

  static Root of(Class<?> lambda, List<Call> calls) {
    return new Root(lambda, null, calls, "", false);
  }

  /** Whether it stands for a {@code Class} that the function holds. */
  boolean isClassObject() {
    return target != null && target.kind == Target.Kind.TYPE;
  }

  /** Whether it may be given a record or an enum, as far as the types of its parameters tell. */
  boolean mayTakeValues() {
    int end = form.indexOf(')');
    return end < 0
        || !form.substring(form.indexOf('(') + 1, end)
            .replaceAll(
                "Ljava/lang/(String|Long|Integer|Double|Boolean);|L[\\w/]*/hashing/(Blob|Tree);",
                "")
            .matches("[^L]*");
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Root that
        && type == that.type
        && isLoose == that.isLoose
        && Objects.equals(target, that.target);
  }

  @Override
  public int hashCode() {
    return target == null ? type.hashCode() : target.hashCode();
  }
}
