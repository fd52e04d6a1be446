package dev.thunkgraph.hashing.bytecode;

import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** A concurrent map whose keys are compared by reference and held weakly. */
public final class WeakIdentityMap<V> {
  private final Map<Key, V> values = new ConcurrentHashMap<>();
  private final ReferenceQueue<Object> collected = new ReferenceQueue<>();

  public @Nullable V get(Object object) {
    return values.get(new Key(object, null));
  }

  /** Gives the value that the object has afterwards. */
  public V putIfAbsent(Object object, V value) {
    V known = values.putIfAbsent(keyToKeep(object), value);
    return known != null ? known : value;
  }

  public void put(Object object, V value) {
    values.put(keyToKeep(object), value);
  }

  private Key keyToKeep(Object object) {
    for (Reference<?> key = collected.poll(); key != null; key = collected.poll()) {
      values.remove((Key) key);
    }
    return new Key(object, collected);
  }

  private static final class Key extends WeakReference<Object> {
    private final int hash;

    Key(Object object, @Nullable ReferenceQueue<Object> queue) {
      super(object, queue);
      hash = System.identityHashCode(object);
    }

    @Override
    public boolean equals(@Nullable Object other) {
      Object object = get();
      return this == other
          || (object != null && other instanceof Key that && that.refersTo(object));
    }

    @Override
    public int hashCode() {
      return hash;
    }
  }
}
