package dev.thunkgraph.cluster;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Task;
import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.code.Fingerprint;

/** Prepares each of an engine's operators for travel, once. */
final class Shipments {
  private static final int KEPT = 4096;

  private record Key(Class<?> body, Fingerprint identity, Operator.Settings settings) {}

  private final Bundles classPaths;
  private final Digest digest;
  private final Cache<Key, Shipment> known =
      Caffeine.newBuilder().maximumSize(KEPT).executor(Runnable::run).build();

  Shipments(Bundles classPaths, Digest digest) {
    this.classPaths = classPaths;
    this.digest = digest;
  }

  /** Equal operators get the very same object. */
  Shipment of(Task task) throws RefusedException {
    Operator operator = task.operator();
    Key key = new Key(operator.body().getClass(), operator.fingerprint(), operator.settings());
    Shipment serialized = known.getIfPresent(key);
    if (serialized == null) {
      serialized = Shipment.of(operator, classPaths, digest);
      known.put(key, serialized);
    }
    return serialized;
  }
}
