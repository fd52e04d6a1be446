package dev.thunkgraph.graph.basis;

import dev.thunkgraph.graph.sources.SourceRead;
import dev.thunkgraph.hashing.Value;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One run of an asking body: its result, and its questions with their answers. It holds for another
 * source tree if that has the same at its footprint, or else if each question has the same answer.
 * A question for any other thunk is no step: the earlier answers fix the thunk, and so its value.
 */
public class Trace {
  private static final int STEP_BYTES = 64;
  private static final Object[] NO_STEPS = {};

  public final Value result;

  /**
   * A {@link SourceRead} or {@link Answers}, or an array of any other number of them; null if they
   * are only in the store.
   */
  protected final @Nullable Object steps;

  /** What it rests on, apart from what its steps would show again. */
  public final Basis basis;

  /** The deepest path that holds all that was read, here or beneath; null if nothing was. */
  public final @Nullable String footprint;

  /** The bytes for what was at the footprint; null if the questions must be asked. */
  public final byte @Nullable [] entry;

  /** Roughly what it takes on the heap. */
  public final int bytes;

  public final boolean holdsContent;

  public Trace(
      Value result,
      @Nullable Object steps,
      Basis basis,
      @Nullable String footprint,
      byte @Nullable [] entry) {
    this.result = result;
    this.steps = steps;
    this.basis = basis;
    this.footprint = footprint;
    this.entry = entry;

    long size = 0;
    boolean namesContent = false;
    for (int i = 0; i < stepCount(); i++) {
      size += STEP_BYTES;
      if (step(i) instanceof Answers questions) {
        for (int q = 0; q < questions.size(); q++) {
          Value answer = Objects.requireNonNull(questions.value(q));
          size += STEP_BYTES / 2 + questions.key(q).size() + answer.size();
          namesContent |= !answer.refs().isEmpty() || !questions.key(q).refs().isEmpty();
        }
      } else {
        size += STEP_BYTES + ((SourceRead) step(i)).answer().size();
      }
    }
    this.bytes = (int) Math.min(Integer.MAX_VALUE / 2, size);
    this.holdsContent = namesContent;
  }

  /** Steps in the form that a trace keeps: most bodies have just one. */
  public static Object stepsOf(@Nullable Object first, @Nullable List<Object> rest) {
    if (rest == null) {
      return first != null ? first : NO_STEPS;
    }
    Object[] all = new Object[1 + rest.size()];
    Arrays.setAll(all, i -> i == 0 ? first : rest.get(i - 1));
    return all;
  }

  public boolean hasSteps() {
    return steps != null;
  }

  public int stepCount() {
    return steps == null ? 0 : steps instanceof Object[] all ? all.length : 1;
  }

  public Object step(int i) {
    return steps instanceof Object[] all ? all[i] : Objects.requireNonNull(steps);
  }
}
