package dev.thunkgraph.reactors.runtime;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import dev.thunkgraph.graph.memo.StoredSteps;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.MalformedDataException;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.reactors.printing.PrintCapture;
import dev.thunkgraph.reactors.state.ValueWeight;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Answers the steps of pure reactions from the store. A step is a function of its {@link StepKey},
 * so after an edit only the edited reactions run, and those that then see other values.
 *
 * <p>A look-up costs far more than a quick reaction does. So an execution looks every pure step up
 * until it has spent an allowance, and from then on only those of reactions that take several times
 * as long as that.
 */
public final class StepReuse {
  // The estimated price of a look-up and a save.
  private static final long NANOS_PER_STEP = 15_000;
  private static final long NANOS_PER_WEIGHT = 3;

  /** About 2,000 small steps. */
  private static final long ALLOWANCE_NANOS = 32_000_000;

  private static final int LEAST_GAIN = 4;
  private static final long MOST_WEIGHT = 64 << 20;

  private final StoredSteps store;
  private final boolean takesStoredSteps;
  private final Supplier<Function<String, Optional<Class<?>>>> classes;
  private final AtomicLong allowance = new AtomicLong(ALLOWANCE_NANOS);

  /**
   * Without {@code takesStoredSteps}, every body runs, and what it does replaces what was stored.
   */
  public StepReuse(StoredSteps store, ExecutableProgram program, boolean takesStoredSteps) {
    this.store = store;
    this.takesStoredSteps = takesStoredSteps;
    this.classes = Suppliers.memoize(program::classFinder);
  }

  boolean isWorthLookingUp(ClassProfile.ReactionCost cost) {
    return cost.identity != null && cost.weight < affordableWeight(cost) && cost.isCurrent();
  }

  /** The first step of a reaction may be the only one, and its cost is not known. */
  private long affordableWeight(ClassProfile.ReactionCost cost) {
    long nanos = Math.max(allowance.get(), cost.averageNanos / LEAST_GAIN);
    return cost.timedSteps == 0
        ? MOST_WEIGHT
        : Math.min(MOST_WEIGHT, (nanos - NANOS_PER_STEP) / NANOS_PER_WEIGHT);
  }

  /**
   * Applies the stored effects of a step, or else runs it and stores them. Returns how long the
   * body took, then or now.
   */
  long run(RunningStep step, ClassProfile.ReactionCost cost) throws Exception {
    Hash identity = requireNonNull(cost.identity);
    ValueWeight weight = new ValueWeight(affordableWeight(cost));
    StepKey key = keyOf(step, identity, weight);
    long nanos = key == null || !takesStoredSteps ? -1 : apply(store.get(identity, key.hash), step);
    if (nanos < 0) {
      nanos = runAndSave(step, identity, key, cost);
    }
    cost.weight = weight.weight() + cost.costOfCheck();
    long price = NANOS_PER_STEP + NANOS_PER_WEIGHT * cost.weight;
    if (nanos < LEAST_GAIN * price) {
      allowance.addAndGet(-price);
    }
    return nanos;
  }

  private static @Nullable StepKey keyOf(RunningStep step, Hash identity, ValueWeight weight) {
    try {
      return new StepKey(step, identity, weight);
    } catch (IllegalArgumentException noValue) {
      return null;
    }
  }

  /** Returns how long the body took, or -1 if there are no effects to apply. */
  private long apply(@Nullable Value stored, RunningStep step) {
    Value bound = stored == null ? null : stored.bind(classes.get()).orElse(null);
    if (bound == null) {
      return -1;
    }
    List<?> parts;
    StepEffects effects;
    try {
      parts = (List<?>) bound.get();
      effects = StepEffects.thaw((List<?>) parts.get(1), classes.get());
    } catch (IllegalArgumentException | MalformedDataException classHasChanged) {
      return -1;
    }
    effects.applyTo(step);
    step.noteReused();
    return (Long) parts.get(0);
  }

  private static long time(RunningStep step) throws Exception {
    long start = System.nanoTime();
    step.runBody();
    return System.nanoTime() - start;
  }

  private long runAndSave(
      RunningStep step, Hash identity, @Nullable StepKey key, ClassProfile.ReactionCost cost)
      throws Exception {
    StepEffects effects = new StepEffects();
    step.effects = effects;
    PrintCapture capture = new PrintCapture(false);
    long nanos;
    try (capture) {
      nanos = time(step);
    }
    if (!cost.isCurrent()) {
      step.noteUnrepeatable();
    } else if (key != null && capture.printed().isPresent()) {
      capture.printed().get().forEach(effects::print);
      long most =
          Math.min(
              MOST_WEIGHT, Math.max(affordableWeight(cost), nanos / LEAST_GAIN / NANOS_PER_WEIGHT));
      encode(step, key, effects, nanos, most)
          .ifPresent(value -> store.put(identity, key.hash, value));
    }
    return nanos;
  }

  /**
   * Adds what the step did to its variables. Empty if the effects are too large, or could not be
   * brought back.
   */
  private static Optional<Value> encode(
      RunningStep step, StepKey key, StepEffects effects, long nanos, long mostWeight) {
    try {
      List<@Nullable Value> after = key.variables(new ValueWeight(mostWeight));
      if (!key.hasSameInputs()) {
        return Optional.empty();
      }
      for (int i = 0; i < after.size(); i++) {
        if (step.hasRead(i)) {
          effects.read(i);
        }
        if (step.hasWritten(i) || !Objects.equals(after.get(i), key.variablesBefore.get(i))) {
          effects.set(i, step.instance.variable(i), !step.hasWritten(i));
        }
      }
      ValueWeight weight = new ValueWeight(mostWeight);
      return effects.addTo(weight) && weight.freezesExactly()
          ? Optional.of(Value.of(List.of(nanos, effects.freeze())))
          : Optional.empty();
    } catch (IllegalArgumentException noValue) {
      return Optional.empty();
    }
  }
}
