package dev.thunkgraph.graph;

import dev.thunkgraph.hashing.Hash;

/**
 * Tells the index and the memo which keys they are about to be asked for. In a large graph each
 * such question misses the processor's cache, and misses that come together cost little more than
 * one.
 */
final class Lookahead {
  private static final int KEYS = 32;

  /** The {@link Application#lastSlot} of a thunk whose key has been announced. */
  private static final int ANNOUNCED = HashIndex.NONE - 1;

  private final KeyHasher hasher;
  private final Hash[] keys = new Hash[KEYS];
  private int count;

  private Lookahead(KeyHasher hasher) {
    this.hasher = hasher;
  }

  /**
   * Announces the first new thunks beneath {@code thunk}, from its argument {@code position} on.
   */
  static void announce(
      Application<?> thunk, int position, KeyHasher hasher, Convergence convergence, Memo memo) {
    Lookahead ahead = new Lookahead(hasher);
    ahead.gather(thunk, position);
    for (int i = 0; i < ahead.count; i++) {
      convergence.expect(ahead.keys[i]);
      memo.expect(ahead.keys[i]);
    }
  }

  /** Announces the next questions, if {@code position} is where a group of them begins. */
  static void announce(
      Inquiry.Question[] questions, int position, KeyHasher hasher, Convergence convergence) {
    int end = position % KEYS == 0 ? Math.min(questions.length, position + KEYS) : position;
    for (int i = position; i < end; i++) {
      convergence.expect(hasher.submitted(questions[i].thunk));
    }
  }

  /** It goes no deeper than there are keys to find. */
  private void gather(Application<?> thunk, int from) {
    int arity = Math.min(thunk.arity(), from + KEYS);
    int first = count;
    for (int i = from; i < arity && count < KEYS; i++) {
      if (thunk.at(i) instanceof Application<?> argument && argument.lastSlot == HashIndex.NONE) {
        argument.lastSlot = ANNOUNCED;
        keys[count++] = hasher.submitted(argument);
      }
    }
    for (int i = from; i < arity && first < count && count < KEYS; i++) {
      int position = thunk.isLastArgumentOldest() ? arity - 1 - i + from : i;
      if (thunk.at(position) instanceof Application<?> argument && argument.lastSlot == ANNOUNCED) {
        gather(argument, 0);
      }
    }
  }
}
