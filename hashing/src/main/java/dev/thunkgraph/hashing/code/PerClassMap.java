package dev.thunkgraph.hashing.code;

import java.util.concurrent.ConcurrentHashMap;
import java.util.Map;


/** A concurrent map for each class, which is collected together with that class. */
final class PerClassMap<K, V> extends ClassValue<Map<K, V>> {
  @Override
  protected Map<K, V> computeValue(Class<?> type) {
    return new ConcurrentHashMap<>();
  }
}
