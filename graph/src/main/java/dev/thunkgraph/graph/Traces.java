package dev.thunkgraph.graph;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.store.Reduction;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The stored traces of one asking operator and key, whatever the source tree. The newest is in slot
 * 0, and each that it displaces takes the next slot of a ring.
 */
final class Traces {
  private static final int RING = 15;

  /**
   * A trace to be stored once the graph has taken the result.
   *
   * @param displaced what was in slot 0 before, if the trace is new
   */
  @SuppressWarnings("ArrayRecordComponent")
  record Update(Hash key, int slot, Value result, byte[] note, @Nullable Reduction displaced) {
    void apply(StoreMemo memo, Task task) {
      if (displaced != null) {
        int free = 1 + (Trace.writtenOf(displaced) - 1) % RING;
        memo.put(task.operator(), keyOf(key, free), displaced);
      }
      memo.put(task, keyOf(key, slot), result, note);
    }
  }

  final Hash key;
  final @Nullable Reduction newest;

  /** Those that have been read, newest first, with null for each that is not usable. */
  private final List<@Nullable Trace> read;

  Traces(StoreMemo memo, Application<?> thunk, Value tree, Hash key) {
    this.key = key;
    this.newest = memo.mayHaveTraces(tree) ? memo.findTrace(thunk.operator(), key) : null;
    this.read = newest == null ? List.of() : new ArrayList<>(2);
  }

  int count() {
    return Math.min(written(), RING + 1);
  }

  /**
   * The trace that has {@code age} newer ones, if it is usable. Ask for them in order.
   *
   * @param signature that of the first step as it goes now, if that is known
   */
  @Nullable Trace get(int age, int signature, StoreMemo memo, Application<?> thunk) {
    if (age < signatures().length && Signature.contradict(signatures()[age], signature)) {
      if (age == read.size()) {
        read.add(null);
      }
      return null;
    }
    if (age == read.size()) {
      int slot = age == 0 ? 0 : 1 + (written() - age - 1) % RING;
      Reduction stored = age == 0 ? newest : memo.findTrace(thunk.operator(), keyOf(key, slot));
      Trace trace = stored == null ? null : Trace.read(slot, stored, thunk);
      read.add(trace != null && memo.isUsable(trace.result()) ? trace : null);
    }
    return read.get(age);
  }

  /** What a later trace keeps. The first has none, since most keys never get a second. */
  int[] signaturesAfter(int own) {
    int[] all = new int[1 + Math.min(RING, signatures().length)];
    all[0] = own;
    System.arraycopy(signatures(), 0, all, 1, all.length - 1);
    return all;
  }

  private int[] signatures() {
    Trace first = read.isEmpty() ? null : read.get(0);
    return first == null ? Trace.NO_SIGNATURES : first.signatures();
  }

  int written() {
    return newest == null ? 0 : Trace.writtenOf(newest);
  }

  private static Hash keyOf(Hash key, int slot) {
    return slot == 0 ? key : new Hash(key.word0() ^ slot, key.word1(), key.word2(), key.word3());
  }
}
