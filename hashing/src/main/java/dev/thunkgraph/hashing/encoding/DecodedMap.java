package dev.thunkgraph.hashing.encoding;

import java.io.Serializable;
import java.util.AbstractList;
import java.util.AbstractMap;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** An unmodifiable map in the order of its encoding. Nothing is hashed until it is searched. */
final class DecodedMap extends AbstractMap<Object, Object> implements Serializable {
  private static final long serialVersionUID = 1;

  @SuppressWarnings("serial")
  private final Object[] keys;

  @SuppressWarnings("serial")
  private final Object[] values;

  private final DecodedSet<Object> keySet;
  private transient volatile @Nullable Map<Object, Object> index;

  @SuppressWarnings("NullAway") // Null is a value.
  DecodedMap(@Nullable Object[] keys, @Nullable Object[] values) {
    this.keys = keys;
    this.values = values;
    this.keySet = new DecodedSet<>(Arrays.asList(keys));
  }

  @Override
  public int size() {
    return keys.length;
  }

  @Override
  public @Nullable Object get(@Nullable Object key) {
    return index().get(key);
  }

  private Map<Object, Object> index() {
    Map<Object, Object> known = index;
    if (known == null) {
      known = new HashMap<>(keys.length + keys.length / 3 + 1);
      for (int at = 0; at < keys.length; at++) {
        known.put(keys[at], values[at]);
      }
      index = known;
    }
    return known;
  }

  @Override
  public boolean containsKey(@Nullable Object key) {
    return index().containsKey(key);
  }

  @Override
  public Set<Object> keySet() {
    return keySet;
  }

  @Override
  public Collection<Object> values() {
    return Collections.unmodifiableList(Arrays.asList(values));
  }

  @Override
  public Set<Entry<Object, Object>> entrySet() {
    return new DecodedSet<Entry<Object, Object>>(
        new AbstractList<Entry<Object, Object>>() {
          @Override
          public int size() {
            return keys.length;
          }

          @Override
          public Entry<Object, Object> get(int at) {
            return new SimpleImmutableEntry<>(keys[at], values[at]);
          }
        }) {
      @Override
      public boolean contains(@Nullable Object member) {
        return member instanceof Entry<?, ?> entry
            && containsKey(entry.getKey())
            && Objects.equals(entry.getValue(), DecodedMap.this.get(entry.getKey()));
      }
    };
  }
}
