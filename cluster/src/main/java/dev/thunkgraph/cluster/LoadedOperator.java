package dev.thunkgraph.cluster;

import static java.util.Objects.requireNonNull;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Scheduler;
import com.google.common.base.Throwables;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.hashing.code.Fingerprint;
import dev.thunkgraph.strategies.Remote;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** An operator that a worker has deserialized, with the class loader of its code. */
  record LoadedOperator(
      Operator operator, ClassLoader loader, AtomicReference<@Nullable Fingerprint> known) {
    /** The identity of all that the operator reaches, as if it had no version. */
Fingerprint unpinned() {
      return requireNonNull(
          known.updateAndGet(
              last -> last != null && last.isCurrent() ? last : Shipment.trueIdentity(operator)));
    }
  }
