package dev.thunkgraph.graph;

import dev.thunkgraph.graph.Operator.Settings;
import dev.thunkgraph.graph.term.AbstractOperator;
import dev.thunkgraph.graph.term.Definition;
import dev.thunkgraph.graph.term.KnownOperators;
import dev.thunkgraph.hashing.code.FingerprintException;
import java.io.Serializable;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The serialized form of an operator, for sending it to another JVM. It can be serialized if the
 * operator's body can.
 */
final class SerializedOperator implements Serializable {
  private final Class<?> form;
  private final String name;
  private final Operator.Kind kind;
  private final Object body;
  private final boolean isAsync;
  private final @Nullable String version;
  private final @Nullable Duration lifetime;
  private final boolean isPure;
  private final @Nullable String identity;
  private final @Nullable Duration timeout;
  private final int retries;
  private final int priority;
  private final boolean blocking;
  private final boolean auxiliary;
  private final int concurrency;

  SerializedOperator(Operator operator) {
    Settings settings = operator.settings();
    form = operator.getClass();
    name = operator.name();
    kind = operator.kind();
    body = operator.body();
    isAsync = operator.definition.isAsync;
    version = operator.definition.version;
    lifetime = operator.definition.lifetime;
    isPure = operator.definition.isPure;
    identity = identityOf(operator);
    timeout = settings.timeout().orElse(null);
    retries = settings.retries();
    priority = settings.priority();
    blocking = settings.blocking();
    auxiliary = settings.auxiliary();
    concurrency = settings.concurrency();
  }

  private static @Nullable String identityOf(Operator operator) {
    try {
      return operator.fingerprint().hash().toString();
    } catch (FingerprintException none) {
      return null;
    }
  }

  /** A new operator. Its identity is worked out afresh, from the code that this JVM has. */
  private Object readResolve() {
    Operator copy = build(new Definition(name, body, isAsync, version, lifetime, isPure));
    if (identity == null || identity.equals(identityOf(copy))) {
      return copy;
    }
    // A copy of a recursive operator refers to the original, and so is not itself recursive.
    for (AbstractOperator<?> known : KnownOperators.live(name)) {
      Operator original = (Operator) known;
      if (original.body().getClass().getNestHost() == body.getClass().getNestHost()
          && original.kind() == kind
          && identity.equals(identityOf(original))) {
        return build(original.definition);
      }
    }
    return copy;
  }

  private Operator build(Definition definition) {
    Settings settings =
        new Settings(
            Optional.ofNullable(timeout), retries, priority, blocking, auxiliary, concurrency);
    if (form == Operator1.class) {
      return new Operator1<>(kind, definition, settings);
    }
    if (form == Operator2.class) {
      return new Operator2<>(kind, definition, settings);
    }
    if (form == Operator3.class) {
      return new Operator3<>(kind, definition, settings);
    }
    if (form == Operator4.class) {
      return new Operator4<>(kind, definition, settings);
    }
    if (form == Operator5.class) {
      return new Operator5<>(kind, definition, settings);
    }
    if (form == Operator6.class) {
      return new Operator6<>(kind, definition, settings);
    }
    if (form == ShortCircuit.class) {
      return new ShortCircuit<>(definition, settings);
    }
    return form == Asking.class
        ? new Asking<>(definition, settings)
        : new ListOperator(kind, definition, settings);
  }
}
