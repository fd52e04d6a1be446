package dev.thunkgraph.graph.memo;

import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.Constant;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Rewrite;
import dev.thunkgraph.graph.keys.ClassFinder;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.store.records.Reduction;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * For an engine that checks: compares each new result with the stored one, and collects the
 * differences. It sees every key, so also those of expansions, shortcuts and traces.
 */
public final class StoreCheck {
  /**
   * A stored result that is wrong.
   *
   * @param name its thunk, or the operator if no more is known
   * @param isOfRun whether an operator gave the fresh value itself. Any other difference may only
   *     follow from an earlier one
   */
  public record Difference(
      String name, Operator operator, Hash key, Value stored, Value fresh, boolean isOfRun) {}

  private final List<Difference> found = new ArrayList<>();
  private final Set<Hash> keysOfRuns = new HashSet<>();

  StoreCheck() {}

  /** All that have been found so far, after the first {@code skipped}. */
  public synchronized List<Difference> since(int skipped) {
    return List.copyOf(found.subList(skipped, found.size()));
  }

  void add(Rewrite.Diverged run) {
    Application<?> thunk = run.thunk();
    keysOfRuns.add(run.key());
    add(
        new Difference(
            thunk.toString(), thunk.operator(), run.key(), run.stored(), run.fresh(), true));
  }

  private synchronized void add(Difference difference) {
    found.add(difference);
  }

  /** Equal notes mean that both rest on the same classes and the same outside reads. */
  void compare(Rewrite.Memoized result, Hash key, Reduction fresh, StoreMemo memo) {
    Reduction stored = memo.get(result.operator(), key);
    if (stored != null
        && memo.isRecorded(stored)
        && Arrays.equals(stored.note(), fresh.note())
        && !keysOfRuns.contains(key)) {
      Application<?> thunk = result.thunk();
      String name = thunk != null ? thunk.toString() : result.operator().name();
      compare(name, result.operator(), key, stored, fresh);
    }
  }

  /** Compares with each stored trace that had the same questions and answers. */
  void compare(Rewrite.Traced traced, Hash key, Reduction fresh, int stepBytes, StoreMemo memo) {
    if (traced.trace().basis.needsCheck()) {
      return;
    }
    Application<?> call = traced.operator().applyTo(traced.key(), fresh.value());
    StoredTraces traces = new StoredTraces(memo, call, key);
    byte[] note = fresh.note();
    for (int age = 0; age < traces.count(); age++) {
      StoredTrace stored = traces.get(age);
      if (stored != null
          && !stored.maker().basis().needsCheck()
          && !stored.maker().basis().hasRace()
          && Arrays.equals(
              stored.note(),
              stored.stepsStart(),
              stored.note().length,
              note,
              note.length - stepBytes,
              note.length)) {
        Value value = ((Constant<?>) stored.maker().thunk()).value();
        String name = traced.operator() + "(" + new Constant<>(traced.key()) + ")";
        compare(name, traced.operator(), key, new Reduction(value, 0, 0, note), fresh);
      }
    }
  }

  /** A race may go another way, and a value that no longer fits its classes is not served. */
  private void compare(String name, Operator operator, Hash key, Reduction old, Reduction fresh) {
    if (old.basis() == Reduction.Basis.KEY
        && fresh.basis() == Reduction.Basis.KEY
        && !old.value().equals(fresh.value())
        && old.value()
            .bind(new ClassFinder(operator.applyTo(new Object[] {fresh.value()})))
            .isPresent()) {
      add(new Difference(name, operator, key, old.value(), fresh.value(), false));
    }
  }
}
