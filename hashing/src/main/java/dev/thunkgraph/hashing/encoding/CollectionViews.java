package dev.thunkgraph.hashing.encoding;

import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds the collection behind an unmodifiable, synchronized or checked view. The JDK has no method
 * for that, so this serializes the view and intercepts the first set or map that it writes.
 */
final class CollectionViews extends ObjectOutputStream {
  private final Object view;
  private @Nullable Object backing;

  private CollectionViews(Object view) throws IOException {
    super(OutputStream.nullOutputStream());
    this.view = view;
    enableReplaceObject(true);
  }

  /**
   * Null if it is no view, or if what is behind it is serialized as something else, as {@code
   * Set.of} is.
   */
  static @Nullable Object backing(Object view) {
    Class<?> type = view.getClass();
    // A singleton would hand over its member.
    if (type.getNestHost() != Collections.class
        || type.getName().contains("Singleton")
        || type.getName().contains("Empty")) {
      return null;
    }
    try (CollectionViews stream = new CollectionViews(view)) {
      stream.writeObject(view);
      return stream.backing;
    } catch (IOException notSerializable) {
      return null;
    }
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // A view equals what is behind it.
  protected @Nullable Object replaceObject(Object object) {
    if (object == view) {
      return object;
    }
    if (backing == null && (object instanceof Set || object instanceof Map)) {
      backing = object;
    }
    return null;
  }
}
