package dev.thunkgraph.graph.collections;

import java.util.ArrayDeque;

/**
 * Visits what is beneath a root, children first and each once, with no recursion. All that is
 * worked out lazily goes through it: a walk stops wherever the answer is known already.
 */
public abstract class PostOrder<T> {
  private static final int KEPT_DEPTH = 1 << 10;

  private ArrayDeque<T> pending = new ArrayDeque<>(4);

  public abstract boolean isDone(T item);

  /** Calls {@link #push} for each child. It is called again once those are done. */
  public abstract void pushChildren(T item);

  /** Makes the item done. Its children are. */
  public abstract void visit(T item);

  public final void push(T child) {
    if (!isDone(child)) {
      pending.push(child);
    }
  }

  public final void walk(T root) {
    int deepest = 0;
    try {
      for (push(root); !pending.isEmpty(); ) {
        T item = pending.element();
        int depth = pending.size();
        deepest = Math.max(deepest, depth);
        if (!isDone(item)) {
          pushChildren(item);
          if (pending.size() > depth) {
            continue;
          }
          visit(item);
        }
        pending.pop();
      }
    } finally {
      if (deepest > KEPT_DEPTH || !pending.isEmpty()) {
        pending = new ArrayDeque<>(4);
      }
    }
  }
}
