package dev.thunkgraph.hashing.code;

import dev.thunkgraph.hashing.Value;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a memo table held when an identity first met it. Only the function adds to the table, so all
 * that comes later follows from this.
 */
final class FirstContent implements Composite {
  private static final WeakIdentityMap<FirstContent> OF_TABLE = new WeakIdentityMap<>();

  private final List<@Nullable Object> members = new ArrayList<>();

  private FirstContent(Object table) {
    Object content = Watch.contentOf(table);
    if (content instanceof Object[] items) {
      for (Object item : items) {
        members.add(item != null && item.getClass().isArray() ? new FirstContent(item) : item);
      }
    } else {
      members.add(Sum.ofValue(content).toString());
    }
  }

  /** {@code table} is a map or an array. */
  static FirstContent of(Object table) {
    FirstContent known = OF_TABLE.get(table);
    return known != null ? known : OF_TABLE.putIfAbsent(table, new FirstContent(table));
  }

  @Override
  public List<?> members() {
    return members;
  }
}
