package dev.thunkgraph.graph;

import dev.thunkgraph.graph.term.Definition;
import dev.thunkgraph.hashing.UnencodableException;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.hashing.state.Lambdas;
import java.lang.invoke.MethodType;
import java.lang.invoke.SerializedLambda;
import java.lang.reflect.RecordComponent;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;

/** Reads the declared types of lambdas, so that a mistake shows where it was written. */
final class Signatures {
  private static final ClassValue<AtomicBoolean> CHECKED =
      new ClassValue<>() {
        @Override
        protected AtomicBoolean computeValue(Class<?> type) {
          return new AtomicBoolean();
        }
      };

  private Signatures() {}

  /** Refuses a function that takes or returns a type that no value has. */
  static void check(Definition definition, Operator.Kind kind) {
    AtomicBoolean checked = CHECKED.get(definition.body.getClass());
    if (checked.get()) {
      return;
    }
    Optional<SerializedLambda> lambda = Lambdas.describe(definition.body);
    if (lambda.isPresent()) {
      MethodType type = typeOf(lambda.get(), definition.body);
      int first = kind == Operator.Kind.ASKING ? 1 : 0;
      for (int i = first; i < type.parameterCount(); i++) {
        check(type.parameterType(i), i + 1, definition);
      }
      if (kind != Operator.Kind.EXPANDING && !definition.isAsync) {
        check(type.returnType(), 0, definition);
      }
    }
    checked.set(true);
  }

  private static void check(Class<?> type, int position, Definition definition) {
    try {
      Value.checkType(type);
    } catch (UnencodableException e) {
      throw e.within(
          (position == 0 ? "the result" : "argument " + position) + " of " + definition.name);
    }
  }

  /** The name of the record field that a method reference such as {@code Point::x} reads. */
  static String fieldOf(Object accessor) {
    SerializedLambda lambda = Lambdas.describe(accessor).orElse(null);
    if (lambda != null && lambda.getCapturedArgCount() == 0) {
      Class<?> record = typeOf(lambda, accessor).parameterType(0);
      if (record.isRecord() && lambda.getImplMethodSignature().startsWith("()")) {
        for (RecordComponent field : record.getRecordComponents()) {
          if (field.getName().equals(lambda.getImplMethodName())) {
            return field.getName();
          }
        }
      }
    }
    throw new IllegalArgumentException(
        "field takes a reference to a record's accessor, such as Point::x; for any other function,"
            + " define an operator");
  }

  private static MethodType typeOf(SerializedLambda lambda, Object function) {
    return MethodType.fromMethodDescriptorString(
        lambda.getInstantiatedMethodType(), function.getClass().getClassLoader());
  }
}
