package dev.thunkgraph.cluster.tasks;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.thunkgraph.cluster.code.ClassPathPublisher;
import dev.thunkgraph.cluster.code.RefusedException;
import dev.thunkgraph.cluster.code.SerializedOperator;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Task;
import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.code.Fingerprint;

/** Serializes each of an engine's operators once. */
final class SerializedOperatorCache {
  private static final int KEPT = 4096;

  private record Key(Class<?> body, Fingerprint identity, Operator.Settings settings) {}

  private final ClassPathPublisher classPaths;
  private final Digest digest;
  private final Cache<Key, SerializedOperator> known =
      Caffeine.newBuilder().maximumSize(KEPT).executor(Runnable::run).build();

  SerializedOperatorCache(ClassPathPublisher classPaths, Digest digest) {
    this.classPaths = classPaths;
    this.digest = digest;
  }

  /** Equal operators get the very same object. */
  SerializedOperator of(Task task) throws RefusedException {
    Operator operator = task.operator();
    Key key = new Key(operator.body().getClass(), operator.fingerprint(), operator.settings());
    SerializedOperator serialized = known.getIfPresent(key);
    if (serialized == null) {
      serialized = SerializedOperator.of(operator, classPaths, digest);
      known.put(key, serialized);
    }
    return serialized;
  }
}
