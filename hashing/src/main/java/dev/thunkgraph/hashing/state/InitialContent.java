package dev.thunkgraph.hashing.state;

import dev.thunkgraph.hashing.bytecode.WeakIdentityMap;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a memo table held when it was first hashed. Only the function adds to the table, so all
 * later entries follow from this content.
 */
final class InitialContent implements Composite {
  private static final WeakIdentityMap<InitialContent> OF_TABLE = new WeakIdentityMap<>();

  private final List<@Nullable Object> members = new ArrayList<>();

  private InitialContent(Object table) {
    Object content = StateWatch.contentOf(table);
    if (content instanceof Object[] items) {
      for (Object item : items) {
        members.add(item != null && item.getClass().isArray() ? new InitialContent(item) : item);
      }
    } else {
      members.add(ObjectHasher.hashOfValue(content).toString());
    }
  }

  /** {@code table} is a map or an array. */
  static InitialContent of(Object table) {
    InitialContent known = OF_TABLE.get(table);
    return known != null ? known : OF_TABLE.putIfAbsent(table, new InitialContent(table));
  }

  @Override
  public List<?> members() {
    return members;
  }
}
