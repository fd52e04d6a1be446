package dev.thunkgraph.reactors;

import dev.thunkgraph.hashing.state.Composite;
import dev.thunkgraph.reactors.state.MutableValues;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The methods that declare state, timers, actions, children, connections and reactions. Both a
 * reactor class and a mode have them.
 */
public abstract sealed class Scope implements Composite permits ReactorClass, Mode {
  Scope() {}

  abstract ReactorClass owner();

  abstract int modeIndex();

  /** A variable. Each instance starts with its own copy of {@code initial}, which is a value. */
  public final <T> State<T> state(String name, Class<? super T> type, T initial) {
    return stateFrom(name, type, Expression.of(initial));
  }

  /** A variable whose initial value may depend on parameters. */
  public final <T> State<T> stateFrom(
      String name, Class<? super T> type, Expression<? extends T> initial) {
    owner().checkVariables(initial, "the state " + name, false);
    Object literal = Formula.literalOf(initial);
    if (literal != null) {
      Formula.convert(literal, Element.boxed(type), () -> owner().name + ": the state " + name);
      try {
        MutableValues.copy(literal);
      } catch (IllegalArgumentException e) {
        throw owner()
            .error(
                "the state "
                    + name
                    + " cannot be encoded, so instances would share it; use Expression.fresh: "
                    + e.getMessage());
      }
    }
    return addState(name, type, initial);
  }

  /** A variable that has no value at first. */
  public final <T> State<T> state(String name, Class<? super T> type) {
    return addState(name, type, null);
  }

  private <T> State<T> addState(String name, Class<?> type, @Nullable Expression<?> initial) {
    ReactorClass owner = owner();
    State<T> state =
        owner.declare(new State<>(owner, name, owner.nextId(), modeIndex(), type, initial));
    owner.variables.add(state);
    return state;
  }

  /** A timer. With a period of 0 it fires once. */
  public final Timer timer(String name, Duration offset, Duration period) {
    return timer(name, Expression.of(offset), Expression.of(period));
  }

  public final Timer timer(String name, Expression<?> offset, Expression<?> period) {
    ReactorClass owner = owner();
    TimeExpression first = owner.span(offset, "the offset of " + name);
    TimeExpression every = owner.span(period, "the period of " + name);
    Timer timer = owner.declare(new Timer(owner, name, owner.nextId(), modeIndex(), first, every));
    owner.events.add(timer);
    return timer;
  }

  /** A logical action with no payload. */
  public final Action<Boolean> action(String name) {
    return action(name, Boolean.class);
  }

  public final <T> Action<T> action(String name, Class<? super T> type) {
    return addAction(name, type, false);
  }

  /** An action whose delay counts from physical time, and that other threads may schedule. */
  public final <T> Action<T> physicalAction(String name, Class<? super T> type) {
    return addAction(name, type, true);
  }

  private <T> Action<T> addAction(String name, Class<?> type, boolean isPhysical) {
    ReactorClass owner = owner();
    Action<T> action =
        owner.declare(new Action<>(owner, name, owner.nextId(), modeIndex(), type, isPhysical));
    owner.events.add(action);
    return action;
  }

  /** A child. Its class may be an enclosing one only inside a mode that is not the initial one. */
  public final Child child(String name, ReactorClass type) {
    return addChild(name, type, null);
  }

  public final Child bank(String name, ReactorClass type, int width) {
    return bank(name, type, Expression.of(width));
  }

  public final Child bank(String name, ReactorClass type, Expression<?> width) {
    owner().checkVariables(width, "the width of " + name, false);
    return addChild(name, type, width);
  }

  private Child addChild(String name, ReactorClass type, @Nullable Expression<?> width) {
    ReactorClass owner = owner();
    Child child = owner.declare(new Child(owner, name, owner.nextId(), modeIndex(), type, width));
    owner.children.add(child);
    return child;
  }

  public final <T> Connection connect(Port<? extends T> from, Port<T> to) {
    return connect(List.of(from), List.of(to));
  }

  public final Connection connect(List<? extends Port<?>> from, List<? extends Port<?>> to) {
    owner().checkOpen();
    Connection connection = new Connection(owner(), modeIndex(), from, to);
    owner().connections.add(connection);
    return connection;
  }

  public final Reaction<Context> reaction(Trigger... triggers) {
    return addReaction(false, triggers);
  }

  /** A reaction that may change its reactor's children and connections. */
  public final Reaction<Mutation> mutation(Trigger... triggers) {
    return addReaction(true, triggers);
  }

  private <C extends Context> Reaction<C> addReaction(boolean isMutation, Trigger[] triggers) {
    owner().checkOpen();
    Reaction<C> reaction =
        new Reaction<>(
            owner(), owner().reactions.size(), modeIndex(), isMutation, List.of(triggers));
    owner().reactions.add(reaction);
    return reaction;
  }

  /** For fingerprints: what it declares is in its class's hash. */
  @Override
  public final List<?> members() {
    return List.of(toString());
  }
}
