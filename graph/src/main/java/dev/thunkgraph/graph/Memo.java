package dev.thunkgraph.graph;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Value;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Where a graph finds the results of earlier work, and leaves its own. */
public interface Memo {
  /** Knows nothing. A graph that has it keeps every result itself. */
  Memo NONE =
      new Memo() {
        @Override
        public @Nullable Recalled recall(Application<?> thunk, Hash key) {
          return null;
        }

        @Override
        public void remember(Operator operator, Hash key, Recalled result) {}

        @Override
        public boolean keepsResults() {
          return false;
        }
      };

  /**
   * What a thunk is known to reduce to.
   *
   * @param thunk a {@link Constant}, or the thunk to go on with
   * @param unkeyedCode classes that the key does not hold: it is true only while they are unchanged
   * @param run the run that made it, or 0 for the current one
   * @param computation its number in that run
   */
  record Recalled(Thunk<?> thunk, Set<Class<?>> unkeyedCode, long run, long computation) {}

  /** Looks up one of the two keys of {@code thunk}. */
  @Nullable Recalled recall(Application<?> thunk, Hash key);

  void remember(Operator operator, Hash key, Recalled result);

  /** Whether it had the result from the graph that is asking. */
  default boolean isOwn(Recalled recalled) {
    return false;
  }

  /** A hint that {@link #recall} may soon be asked for this key. */
  default void expect(Hash key) {}

  /** Whether what it is told can be recalled, so that the graph may let finished work go. */
  boolean keepsResults();

  /** Whether the graph should let go of this result at once, as holding it costs the memo room. */
  default boolean wantsBack(Value value) {
    return false;
  }
}
