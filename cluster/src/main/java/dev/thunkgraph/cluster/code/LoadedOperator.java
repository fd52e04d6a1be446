package dev.thunkgraph.cluster.code;

import static java.util.Objects.requireNonNull;

import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.hashing.code.Fingerprint;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** An operator that a worker has deserialized, with the class loader of its code. */
public record LoadedOperator(
    Operator operator, ClassLoader loader, AtomicReference<@Nullable Fingerprint> known) {
  /** The identity of all that the operator reaches, as if it had no version. */
  public Fingerprint unpinned() {
    return requireNonNull(
        known.updateAndGet(
            last ->
                last != null && last.isCurrent() ? last : OperatorPayload.trueIdentity(operator)));
  }
}
