package dev.thunkgraph.strategies.journal;

import com.google.common.collect.MapMaker;
import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.Rewrite;
import dev.thunkgraph.hashing.Value;
import java.util.Collections;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Says how many bytes of values each rewrite keeps on the heap while it waits in the journal. */
final class RewriteSizes {
  /** Up to this size, arguments are weighed each time, which costs less than remembering them. */
  private static final int SMALL_BYTES = 4 << 10;

  /** The larger arguments that have been weighed. Many thunks may share one. */
  private @Nullable Set<Value> weighed;

  long of(Rewrite rewrite) {
    if (rewrite instanceof Rewrite.Done done) {
      return done.value().size();
    }
    if (rewrite instanceof Rewrite.Became became) {
      return ofArguments(became.thunk());
    }
    return rewrite instanceof Rewrite.Packed packed ? packed.bytes().length : 0;
  }

  private long ofArguments(Application<?> thunk) {
    long bytes = 0;
    for (int i = thunk.arity() - 1; i >= 0; i--) {
      if (thunk.at(i) instanceof Value value && (value.size() <= SMALL_BYTES || isNew(value))) {
        bytes += value.size();
      }
    }
    return bytes;
  }

  private boolean isNew(Value value) {
    if (weighed == null) {
      weighed = Collections.newSetFromMap(new MapMaker().weakKeys().makeMap());
    }
    return weighed.add(value);
  }
}
