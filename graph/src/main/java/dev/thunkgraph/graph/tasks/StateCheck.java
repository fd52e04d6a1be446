package dev.thunkgraph.graph.tasks;

import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.term.AbstractOperator;
import dev.thunkgraph.hashing.code.Fingerprint;
import dev.thunkgraph.hashing.identity.Fingerprints;
import java.time.Duration;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Detects that static or captured state in an operator's identity changed while it ran, so that its
 * result is not stored under the old key. The state is compared after each run. Where that would
 * cost much more than the run, it is compared once for many runs, before their results are saved.
 * Any thread may call it.
 */
public final class StateCheck {
  /** State of up to this many references is compared after every run, however short. */
  private static final long ALWAYS_CHECKED = 2_000;

  private static final long NANOS_PER_REFERENCE = 20;

  /** With the name of an operator that ran on each. */
  private final IdentityHashMap<Fingerprint, String> unchecked = new IdentityHashMap<>();

  /** It stays true during a check, so that other callers wait for the outcome. */
  private volatile boolean hasUnchecked;

  private volatile int lateChanges;

  public StateCheck() {}

  /** Whether a task's identities hold anything that this class has to look at. */
  static boolean applies(RunnableTask task) {
    return task.runsUsersCode()
        && !(task.call != null ? task.call.isSettled() : task.operator().isKnownSettled());
  }

  /** How long the result of a task that is about to run may be served; null if for ever. */
  public static @Nullable Duration lifetimeOf(RunnableTask task) {
    Operator operator = task.operator();
    Optional<String> doubt = operator.isUncached() ? Optional.empty() : doubtOf(task);
    if (doubt.isEmpty()) {
      return operator.lifetime().orElse(null);
    }
    UncachedNotices.notCached(operator.name(), doubt.get());
    return Duration.ZERO;
  }

  /** Why the identities of its operator and of its arguments' classes cannot vouch for a result. */
  private static Optional<String> doubtOf(RunnableTask task) {
    Optional<String> own = task.operator().fingerprint().whyUncached();
    if (own.isEmpty() && applies(task) && !task.operator().vouchesForWorld()) {
      for (Class<?> type : classesOf(task)) {
        Optional<String> why = Fingerprints.lastOfClass(type).whyUncached();
        if (why.isEmpty() && task.operator().fingerprint().callsAnyMethod()) {
          why = Fingerprints.whyAnyMethodIsUncached(type);
        }
        if (why.isPresent()) {
          return Optional.of("it is given a " + type.getSimpleName() + ", and " + why.get());
        }
      }
    }
    return own;
  }

  /** Whether the state of a task that has just run for so long is known to have changed. */
  boolean hasChanged(RunnableTask task, long nanos) {
    if (!task.basis().isStorable()) {
      return false;
    }
    boolean hasChanged = hasChanged(task.operator().fingerprint(), task, nanos);
    for (Class<?> type : classesOf(task)) {
      hasChanged |= hasChanged(Fingerprints.lastOfClass(type), task, nanos);
    }
    return hasChanged;
  }

  private boolean hasChanged(Fingerprint fingerprint, RunnableTask task, long nanos) {
    if (fingerprint.costOfCheck() <= ALWAYS_CHECKED + nanos / NANOS_PER_REFERENCE) {
      return hasChanged(fingerprint, task.operator().name());
    }
    synchronized (unchecked) {
      unchecked.put(fingerprint, task.operator().name());
      hasUnchecked = true;
    }
    return false;
  }

  private static boolean hasChanged(Fingerprint fingerprint, String operator) {
    Optional<String> place = fingerprint.changedState();
    if (place.isPresent()) {
      UncachedNotices.notCached(
          operator,
          place.get()
              + " changed while it ran. To have it cached, leave that as it is during a run; if the"
              + " result does not depend on it, keep it in a field that is marked @NotInput");
    }
    return place.isPresent();
  }

  /**
   * Looks at the state that was too large to look at after each run.
   *
   * @return {@link #lateChanges} afterwards
   */
  public int checkRest() {
    if (hasUnchecked) {
      checkUnchecked();
    }
    return lateChanges;
  }

  private synchronized void checkUnchecked() {
    IdentityHashMap<Fingerprint, String> due;
    synchronized (unchecked) {
      due = new IdentityHashMap<>(unchecked);
      unchecked.clear();
    }
    for (Map.Entry<Fingerprint, String> entry : due.entrySet()) {
      if (hasChanged(entry.getKey(), entry.getValue())) {
        AbstractOperator.IDENTITY_CHANGES.incrementAndGet();
        lateChanges = lateChanges + 1;
      }
    }
    synchronized (unchecked) {
      hasUnchecked = !unchecked.isEmpty();
    }
  }

  /** How often {@link #checkRest} has found a change. No result from before one may be kept. */
  public int lateChanges() {
    return lateChanges;
  }

  private static Set<Class<?>> classesOf(RunnableTask task) {
    Set<Class<?>> classes = Set.of();
    for (int i = 0; task.call != null && i < task.call.arity(); i++) {
      for (Class<?> type : task.call.valueAt(i).classes()) {
        classes = classes.isEmpty() ? new LinkedHashSet<>() : classes;
        classes.add(type);
      }
    }
    return classes;
  }
}
