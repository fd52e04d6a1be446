package dev.thunkgraph.graph.nodes;

import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.Attempt;
import dev.thunkgraph.graph.Constant;
import dev.thunkgraph.graph.Decider;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.graph.basis.Basis;
import dev.thunkgraph.graph.keys.KeyHasher;
import dev.thunkgraph.hashing.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Works out the outcome of a race, a branch or an attempt from the arguments that have finished so
 * far. Once it has an answer or a failure, the other arguments cannot change that. The running
 * decision task owns it, and the graph's owner does between those tasks.
 */
public final class ArmDecision {
  /** How one argument ended: with one of a value and a failure. */
  public record Arrival(
      int position, @Nullable Value value, @Nullable NodeFailure failure, Basis basis) {}

  private final Application<?> thunk;
  private final List<NodeFailure> failures = new ArrayList<>(0);
  private @Nullable Decider<Object, ?> decider;
  private @Nullable Thunk<?> answer;
  private @Nullable Throwable thrown;
  private boolean settled;
  private Basis basis = Basis.NONE;

  ArmDecision(Application<?> thunk) {
    this.thunk = thunk;
  }

  public boolean isSettled() {
    return settled;
  }

  /** The thunk to go on with, or null if the outcome is a failure. */
  public @Nullable Thunk<?> answer() {
    return answer;
  }

  /** The joint basis of the arms that the outcome was made from. */
  public Basis basis() {
    return basis;
  }

  public NodeFailure failure(GraphNode node) {
    return thrown != null
        ? NodeFailure.thrown(node, thrown, true)
        : NodeFailure.inherited(node, failures);
  }

  /**
   * Shows it some outcomes, and prepares its answer if it then has one.
   *
   * @param isLast whether no more will come
   */
  public void show(List<Arrival> arrivals, boolean isLast, KeyHasher keys) {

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

  /**
   * An argument has ended after the outcome was settled. Its failure is still reported with the
   * others.
   */
  public void onLate(Arrival arrival) {
    if (arrival.failure != null) {
      failures.add(arrival.failure);
    }
  }

  private void onValue(int position, Value value) throws Exception {
    switch (thunk.operator().kind()) {
      case SHORT_CIRCUITING -> decider().onValue(position, value.get()).ifPresent(this::settle);
      case BRANCH ->
          settle(
              thunk.argument(
                  (Boolean) Objects.requireNonNull(value.get(), "the test of ifElse gave null")
                      ? 1
                      : 2));
      case ATTEMPT ->
          settle(new Constant<>(Value.keepingClasses(new Attempt.Succeeded<>(value.get()))));
      default -> throw new AssertionError(thunk + " takes all of its arguments at once");
    }
  }

  private void onFailure(int position, NodeFailure failure) throws Exception {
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
    this.answer =
        thunk.operator().definition.types.resultKeepsClasses
            ? Constant.keepingClasses(answer)
            : answer;
    settled = true;
  }

  @SuppressWarnings("unchecked") // ShortCircuit's type parameters typed the arms.
  private Decider<Object, ?> decider() throws Exception {
    if (decider == null) {
      decider =
          ((Operator.Function1<Integer, Decider<Object, ?>>) thunk.operator().body())
              .apply(thunk.arity());
    }
    return decider;
  }
}
