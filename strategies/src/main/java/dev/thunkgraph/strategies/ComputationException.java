package dev.thunkgraph.strategies;

import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.Failure;
import java.util.List;

/**
 * A root has failed. The message names the chain of thunks from the root to each cause. The first
 * cause is this exception's own, and the next few are suppressed by it.
 */
public final class ComputationException extends RuntimeException {
  private static final int CAUSES_SHOWN = 10;
  private static final int ENDS_SHOWN = 8;

  private final transient List<Failure.Cause> failures;

  public ComputationException(Failure failure) {
    this(failure.causes());
  }

  private ComputationException(List<Failure.Cause> failures) {
    super(describe(failures), failures.get(0).thrown());
    this.failures = List.copyOf(failures);
    for (Failure.Cause other : failures.subList(1, Math.min(failures.size(), CAUSES_SHOWN))) {
      addSuppressed(other.thrown());
    }
  }

  /** Every cause: more than one after a lost race, or when the engine keeps going. */
  public List<Failure.Cause> failures() {
    return failures;
  }

  private static String describe(List<Failure.Cause> failures) {
    if (failures.size() == 1) {
      return describe(failures.get(0));
    }
    StringBuilder text = new StringBuilder().append(failures.size()).append(" failures:");
    for (Failure.Cause failure : failures.subList(0, Math.min(failures.size(), CAUSES_SHOWN))) {
      text.append("\n  ").append(describe(failure));
    }
    if (failures.size() > CAUSES_SHOWN) {
      text.append("\n  and ").append(failures.size() - CAUSES_SHOWN).append(" more");
    }
    return text.toString();
  }

  private static String describe(Failure.Cause failure) {
    List<Application<?>> chain = failure.chain();
    StringBuilder text = new StringBuilder();
    int hidden = chain.size() - 2 * ENDS_SHOWN;
    for (int i = 0; i < chain.size(); i++) {
      text.append(i == 0 ? "" : " -> ");
      if (i == ENDS_SHOWN && hidden > 1) {
        text.append('(').append(hidden).append(" more)");
        i += hidden - 1;
      } else {
        text.append(chain.get(i));
      }
    }
    return text.append(" failed: ").append(failure.thrown()).toString();
  }
}
