package dev.thunkgraph.hashing.state;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.bytecode.WeakIdentityMap;
import java.lang.ref.SoftReference;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The state that the entries of a memo table may have been worked out from. While that stays as it
 * is, the entries follow from it and need not be hashed. Once it has changed, they count like any
 * other content.
 */
final class MemoInputs {
  private static final WeakIdentityMap<MemoInputs> OF_TABLE = new WeakIdentityMap<>();

  /** By the hash of the code that fills the table. They are soft, since they may hold the table. */
  private final Map<Hash, SoftReference<StateWatch>> watches = new ConcurrentHashMap<>();

  private volatile boolean haveChanged;

  private MemoInputs() {}

  static MemoInputs of(Object table) {
    MemoInputs known = OF_TABLE.get(table);
    return known != null ? known : OF_TABLE.putIfAbsent(table, new MemoInputs());
  }

  /** Whether a change has been seen. It looks at nothing. */
  boolean haveChanged() {
    return haveChanged;
  }

  void markChanged() {
    haveChanged = true;
    watches.clear();
  }

  /** Looks for a change since the earlier functions were identified, and watches one more. */
  void add(Hash code, StateWatch watch) {
    for (SoftReference<StateWatch> reference : watches.values()) {
      StateWatch earlier = reference.get();
      if (earlier == null || earlier.findChange(true) != null) {
        markChanged();
      }
    }
    if (!haveChanged) {
      watches.putIfAbsent(code, new SoftReference<>(watch));
    }
  }
}
