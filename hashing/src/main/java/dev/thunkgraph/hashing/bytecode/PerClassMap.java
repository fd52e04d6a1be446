package dev.thunkgraph.hashing.bytecode;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A concurrent map for each class, which is collected together with that class. */
public final class PerClassMap<K, V> extends ClassValue<Map<K, V>> {
  @Override
  protected Map<K, V> computeValue(Class<?> type) {
    return new ConcurrentHashMap<>();
  }
}
