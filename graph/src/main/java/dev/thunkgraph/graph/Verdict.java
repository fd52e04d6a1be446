package dev.thunkgraph.graph;

import dev.thunkgraph.hashing.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the finished arguments of a race, a branch or an attempt say of its outcome. Once that is
 * settled, by an answer or a failure, the arguments that are left cannot change it. It belongs to
 * the computation's {@link Decision}, and to the graph's owner while there is none.
 */
final class Verdict {
  /** How one argument ended: with one of a value and a failure. */
  record Arrival(int position, @Nullable Value value, @Nullable Failure failure, Basis basis) {}

  private final Application<?> thunk;
  private final List<Failure> failures = new ArrayList<>(0);
  private @Nullable Decider<Object, ?> decider;
  private @Nullable Thunk<?> answer;
  private @Nullable Throwable thrown;
  private boolean settled;
  private Basis basis = Basis.NONE;

  Verdict(Application<?> thunk) {
    this.thunk = thunk;
  }

  boolean isSettled() {
    return settled;
  }

  /** The thunk to go on with, or null if the verdict is a failure. */
  @Nullable Thunk<?> answer() {
    return answer;
  }

  /** What the arms rest on that it was made from. */
  Basis basis() {
    return basis;
  }

  Failure failure(Node node) {
    return thrown != null ? Failure.thrown(node, thrown, true) : Failure.inherited(node, failures);
  }

  /**
   * Shows it some outcomes, and prepares its answer if it then has one.
   *
   * @param isLast whether no more will come
   */
  void show(List<Arrival> arrivals, boolean isLast, KeyHasher keys) {
    try {
      for (Arrival arrival : arrivals) {
        if (settled) {
          onLate(arrival);
        } else if (arrival.value != null) {
          basis = basis.with(arrival.basis);
          onValue(arrival.position, arrival.value);
        } else {
          onFailure(arrival.position, Objects.requireNonNull(arrival.failure));
        }
      }
      if (isLast && !settled) {
        onEnd();
      }
      if (answer != null) {
        keys.prepare(answer);
      }
    } catch (Throwable e) {
      thrown = e;
      answer = null;
      settled = true;
    }
  }

  /** An argument has ended after the verdict. Its failure is still reported with the others. */
  void onLate(Arrival arrival) {
    if (arrival.failure != null) {
      failures.add(arrival.failure);
    }
  }

  private void onValue(int position, Value value) throws Exception {
    switch (thunk.operator().kind()) {
      case SHORT_CIRCUITING -> decider().onValue(position, value.get()).ifPresent(this::settle);
      case BRANCH -> settle(thunk.argument((Boolean) value.get() ? 1 : 2));
      case ATTEMPT -> settle(Thunk.value(new Attempt.Succeeded<>(value.get())));
      default -> throw new AssertionError(thunk + " takes all of its arguments at once");
    }
  }

  private void onFailure(int position, Failure failure) throws Exception {
    failures.add(failure);
    if (failure.isCatchable() && thunk.operator().kind() == Operator.Kind.ATTEMPT) {
      Throwable cause = failure.firstThrown();
      String message = Objects.requireNonNullElse(cause.getMessage(), "");
      basis = basis.with(failure.basis);
      settle(Thunk.value(new Attempt.Failed<>(cause.getClass().getName(), message)));
    } else {
      settled = !failure.isCatchable() || !thunk.isRace() || !decider().onFailure(position);
    }
  }

  private void onEnd() throws Exception {
    settled = true;
    Optional<? extends Thunk<?>> last = decider().onEnd();
    if (last.isPresent()) {
      failures.forEach(failure -> basis = basis.with(failure.basis));
      settle(last.get());
    } else if (failures.isEmpty()) {
      thrown = new IllegalStateException("all arms have finished, and the decider has no answer");
    }
  }

  private void settle(Thunk<?> answer) {
    this.answer = answer;
    settled = true;
  }

  @SuppressWarnings("unchecked") // ShortCircuit's type parameters typed the arms.
  private Decider<Object, ?> decider() throws Exception {
    if (decider == null) {
      Object body = thunk.operator().body();
      decider =
          (Decider<Object, ?>)
              (body instanceof BuiltIn builtIn
                  ? builtIn.decider(thunk.arity())
                  : ((Operator.Function1<Integer, ?>) body).apply(thunk.arity()));
    }
    return decider;
  }
}
