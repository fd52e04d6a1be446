package dev.thunkgraph.cluster.tasks;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.thunkgraph.cluster.code.ClassPathPublisher;
import dev.thunkgraph.cluster.code.OperatorPayload;
import dev.thunkgraph.cluster.code.RefusedException;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Task;
import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.code.Fingerprint;

/** Serializes each of an engine's operators once. */
final class OperatorPayloadCache {
  private static final int KEPT = 4096;

  private record Key(Class<?> body, Fingerprint identity, Operator.Settings settings) {}

  private final ClassPathPublisher classPaths;
  private final Digest digest;
  private final Cache<Key, OperatorPayload> known =
      Caffeine.newBuilder().maximumSize(KEPT).executor(Runnable::run).build();

  OperatorPayloadCache(ClassPathPublisher classPaths, Digest digest) {
    this.classPaths = classPaths;
    this.digest = digest;
  }

  /** Equal operators get the very same object. */
  OperatorPayload of(Task task) throws RefusedException {
    Operator operator = task.operator();
    Key key = new Key(operator.body().getClass(), operator.fingerprint(), operator.settings());
    OperatorPayload payload = known.getIfPresent(key);
    if (payload == null) {
      payload = OperatorPayload.of(operator, classPaths, digest);
      known.put(key, payload);
    }
    return payload;
  }
}
