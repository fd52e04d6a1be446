package dev.thunkgraph.graph.sources;

import org.jspecify.annotations.Nullable;

/** Holds the content of the engine that the current thread runs operators for. */
public final class CurrentContent {
  private static final ThreadLocal<@Nullable Object> CONTENT = new ThreadLocal<>();

  private CurrentContent() {}

  public static void set(Object content) {
    CONTENT.set(content);
  }

  public static void clear() {
    CONTENT.remove();
  }

  public static <C> C get(Class<C> type) {
    Object content = CONTENT.get();
    if (content == null) {
      throw new IllegalStateException(
          "Content.current() works only on the thread of a running operator: pass it on to other"
              + " threads, and use Engine.content() outside operators");
    }
    return type.cast(content);
  }
}
