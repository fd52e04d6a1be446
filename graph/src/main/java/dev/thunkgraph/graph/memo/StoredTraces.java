package dev.thunkgraph.graph.memo;

import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Rewrite;
import dev.thunkgraph.graph.basis.Trace;
import dev.thunkgraph.graph.keys.KeyHasher;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import dev.thunkgraph.store.records.Reduction;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The stored traces of one asking operator and key, whatever the source tree. The newest is in slot
 * 0, and each that it displaces takes the next of the other slots, in rotation.
 */
public final class StoredTraces {
  /** In the place of a slot: the trace is not known to be stored, or none is. */
  public static final int NEW = -1;

  public static final int FIRST = -2;

  private static final int OLDER_SLOTS = 15;

  public final Hash key;
  private final StoreMemo memo;
  private final Application<?> thunk;
  private final @Nullable Reduction newest;

  /** Those that have been read, newest first, with null for each that is not usable. */
  private final List<@Nullable StoredTrace> read = new ArrayList<>(0);

  public StoredTraces(StoreMemo memo, Application<?> thunk, Hash key) {
    this.memo = memo;
    this.thunk = thunk;
    this.key = key;
    this.newest = memo.get(thunk.operator(), key);
  }

  public int count() {
    return newest == null ? 0 : Math.min(StoredTrace.writtenOf(newest), OLDER_SLOTS + 1);
  }

  /** The trace that has {@code age} newer ones, if it is usable. Ask for them in order. */
  public @Nullable StoredTrace get(int age) {
    if (age == read.size()) {
      int written = StoredTrace.writtenOf(Objects.requireNonNull(newest));
      int slot = age == 0 ? 0 : 1 + (written - age - 1) % OLDER_SLOTS;
      Reduction stored =
          age == 0 ? newest : memo.get(thunk.operator(), CandidateResults.keyOf(key, slot));
      read.add(stored == null ? null : StoredTrace.read(slot, stored, thunk, memo));
    }
    return read.get(age);
  }

  /** Stores a trace in the place of its like, or else as the newest. */
  static void write(Rewrite.Traced traced, StoreMemo memo, KeyHasher keys, ByteWriter steps) {
    Operator operator = traced.operator();
    Trace trace = traced.trace();
    Hash key = traced.digest() != null ? traced.digest() : keys.ofTraces(operator, traced.key());
    steps.truncate(0);
    for (int i = 0; i < trace.stepCount(); i++) {
      StoredTrace.writeStep(trace.step(i), operator, keys, steps);
    }
    int slot = Math.max(0, traced.slot());
    Reduction old =
        traced.slot() == FIRST ? null : memo.get(operator, CandidateResults.keyOf(key, slot));
    int written = old == null ? 1 : StoredTrace.writtenOf(old);
    if (old != null
        && traced.slot() == NEW
        && !endsWith(old.note(), answersOf(trace, steps, memo))) {
      memo.put(operator, CandidateResults.keyOf(key, 1 + (written - 1) % OLDER_SLOTS), old);
      written++;
    }
    byte[] note = StoredTrace.note(written, trace, steps.array(), steps.size(), memo.bases);
    long number = traced.id().number();

    Reduction fresh = memo.reduction(operator, trace.result, trace.basis, number, note);
    StoreCheck check = memo.check();
    if (check != null) {
      check.compare(traced, key, fresh, steps.size(), memo);
    }
    memo.put(operator, key, CandidateResults.keyOf(key, slot), fresh, trace.basis);
  }

  /** The end of a trace's note, which tells it from its like: its outside reads and its steps. */
  private static ByteWriter answersOf(Trace trace, ByteWriter steps, StoreMemo memo) {
    if (trace.basis.reads == null) {
      return steps;
    }
    ByteWriter answers = new ByteWriter(Hash.SIZE + steps.size());
    answers.writeHash(memo.bases.save(trace.basis.reads));
    answers.writeRaw(steps.array(), 0, steps.size());
    return answers;
  }

  private static boolean endsWith(byte[] note, ByteWriter steps) {
    int from = note.length - steps.size();
    return from >= 0 && Arrays.equals(note, from, note.length, steps.array(), 0, steps.size());
  }
}
