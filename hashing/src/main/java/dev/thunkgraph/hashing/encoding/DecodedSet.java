package dev.thunkgraph.hashing.encoding;

import java.io.Serializable;
import java.util.AbstractSet;
import java.util.Collections;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.Spliterator;
import java.util.Spliterators;
import org.jspecify.annotations.Nullable;

/** An unmodifiable set in the order of its encoding. Nothing is hashed until it is searched. */
class DecodedSet<E extends @Nullable Object> extends AbstractSet<E> implements Serializable {
  private static final int ORDER = Spliterator.ORDERED | Spliterator.DISTINCT;

  private static final long serialVersionUID = 1;

  @SuppressWarnings("serial")
  private final List<E> members;

  private transient volatile @Nullable Set<E> index;

  DecodedSet(List<E> members) {
    this.members = Collections.unmodifiableList(members);
  }

  @Override
  public int size() {
    return members.size();
  }

  @Override
  public boolean contains(@Nullable Object member) {
    Set<E> known = index;
    if (known == null) {
      known = new HashSet<>(members);
      index = known;
    }
    return known.contains(member);
  }

  @Override
  public Iterator<E> iterator() {
    return members.iterator();
  }

  @Override
  public Spliterator<E> spliterator() {
    return Spliterators.spliterator(this, ORDER);
  }
}
