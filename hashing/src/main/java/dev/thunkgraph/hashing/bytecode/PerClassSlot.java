package dev.thunkgraph.hashing.bytecode;

import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** One value for each class, null until it is set, which is collected together with that class. */
public final class PerClassSlot<V> extends ClassValue<AtomicReference<@Nullable V>> {
  @Override
  protected AtomicReference<@Nullable V> computeValue(Class<?> type) {
    return new AtomicReference<>();
  }
}
