package dev.thunkgraph.graph.memo;

import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.Rewrite;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.graph.keys.ThunkEncoding;
import dev.thunkgraph.hashing.UnencodableException;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.store.Store;
import dev.thunkgraph.store.records.Reduction;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the thunks that slow expanding operators have returned, each as its {@link ThunkEncoding},
 * so that a run which does not reach their values need not make them again.
 */
public final class StoredExpansions {
  /** An expansion is saved only if that takes about a tenth of the time that it took to make. */
  private static final long NANOS_PER_SAVED_BYTE = 200;

  private static final long LEAST_SAVED_NANOS = 20_000;

  private static final long MOST_SAVED_BYTES = 64 << 20;

  /** A store in memory keeps what it is given, so it is given only so much. */
  private static final long MOST_IN_MEMORY = Runtime.getRuntime().maxMemory() / 32;

  private static final byte[] NOTE = {ReductionNotes.EXPANSION};

  private final Store store;
  private volatile boolean hasSaved;
  private long bytesInMemory;

  StoredExpansions(Store store) {
    this.store = store;
  }

  /**
   * Encodes what an expanding operator returned, if saving it costs much less than making it again
   * would.
   *
   * @param nanos how long the operator took
   */
  public static @Nullable Value encode(Thunk<?> result, long nanos) {
    if (nanos < LEAST_SAVED_NANOS || !(result instanceof Application<?> thunk)) {
      return null;
    }
    ThunkEncoding encoding =
        new ThunkEncoding(Math.min(MOST_SAVED_BYTES, nanos / NANOS_PER_SAVED_BYTE));
    try {
      return encoding.add(thunk) < 0 ? null : encoding.toValue();
    } catch (UnencodableException nestedTooDeep) {
      return null;
    }
  }

  boolean hasSaved() {
    return hasSaved;
  }

  /** For the thread that saves rewrites. */
  void save(Rewrite.Expanded expanded, long run) {
    hasSaved = true;
    bytesInMemory += store.folder().isPresent() ? 0 : 2L * expanded.encoded().size();
    if (bytesInMemory <= MOST_IN_MEMORY) {
      Reduction reduction = new Reduction(expanded.encoded(), run, expanded.id().number(), NOTE);
      store.reductions().put(expanded.operator().fingerprint().hash(), expanded.key(), reduction);
    }
  }
}
