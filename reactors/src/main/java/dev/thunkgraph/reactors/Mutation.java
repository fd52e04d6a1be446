package dev.thunkgraph.reactors;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.thunkgraph.reactors.plan.Member;
import dev.thunkgraph.reactors.runtime.DefinedInstance;
import dev.thunkgraph.reactors.runtime.EventSource;
import dev.thunkgraph.reactors.runtime.MutationTransaction;
import dev.thunkgraph.reactors.runtime.RunningStep;
import dev.thunkgraph.reactors.runtime.StructureEdits;
import dev.thunkgraph.reactors.state.MutableValues;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the body of a mutation sees. Its edits apply together when it returns, before the reactions
 * and children of its reactor run at that tag.
 *
 * <p>If they would close a cycle or exceed the class's causality interface, the mutation is {@link
 * Refusal refused}: no edit remains, nor anything that the body has set, scheduled or requested
 * through this context, or changed in place in the state. A refusal ends the run if the body got a
 * variable that has over 1,000 items, or that holds more than values, arrays and collections, since
 * that cannot be put back. An edit that cannot be right, such as a type mismatch, throws a {@link
 * ProgramException}.
 */
public final class Mutation extends Context {
  final MutationTransaction transaction;

  Mutation(DefinedInstance instance, Reaction<?> reaction, @Nullable RunningStep step) {
    super(instance, reaction, step);
    transaction = new MutationTransaction(instance);
  }

  /** A new child, which starts at this tag. Its class must be one that the mutation declares. */
  public Child create(String name, ReactorClass type) {
    return create(name, type, Map.of());
  }

  /**
   * As {@link #create(String, ReactorClass)}, with values for its parameters by name, of which it
   * gets copies.
   */
  public Child create(String name, ReactorClass type, Map<String, ?> arguments) {
    if (!reaction.creates.contains(type)) {
      throw reaction.owner.error(
          reaction + " creates a " + type + ", which it does not declare as an effect");
    }
    reaction.owner.checkName(name);
    Object[] values =
        ParameterValues.of(type, Maps.transformValues(arguments, this::detach), parameter -> true);
    return handleOf(edits().create(name, instance.run.program.modelOf(type), values));
  }

  /**
   * Copies an argument, since it may be state that goes on changing. The parent's own parameters
   * never change.
   */
  private Object detach(Object argument) {
    for (Object parameter : instance.parameters) {
      if (parameter == argument) {
        return argument;
      }
    }
    return MutableValues.copyOrShare(requireNonNull(argument, "null is not a value"));
  }

  /** The child of this name, such as {@code worker} or {@code bank[2]}, with the edits so far. */
  public Optional<Child> child(String name) {
    return Optional.ofNullable(edits().find(name)).map(this::handleOf);
  }

  /** The children outside modes, oldest first, with the edits so far. */
  public List<Child> children() {
    return edits().members().stream().map(this::handleOf).toList();
  }

  /** Disconnects a child or a whole bank, which shuts down at this tag and loses its events. */
  public void delete(Child child) {
    StructureEdits edits = edits();
    reaction.owner.checkVisible(child, Mode.NONE, "a mutation");
    edits.delete(
        child.member instanceof Member member
            ? List.of(member)
            : requireNonNull(instance.layout.banks.get(child.id)));
  }

  /** Connects ports of equal width. A value that is present at this tag passes. */
  public <T> void connect(Port<? extends T> from, Port<T> to) {
    addConnection(edits(), from, to, null);
  }

  /** As {@link #connect(Port, Port)}, with a delay. */
  public <T> void connect(Port<? extends T> from, Port<T> to, Duration after) {
    addConnection(
        edits(),
        from,
        to,
        new TimeExpression(Expression.of(after), "the delay of a new connection"));
  }

  /** Removes the connections that end at a port, with the values in flight on them. */
  public void disconnect(Port<?> to) {
    StructureEdits edits = edits();
    reaction.owner.checkVisible(to, Mode.NONE, "a mutation");
    if (to.isSource()) {
      throw reaction.owner.error(
          "no connection ends at " + to + ": disconnect an output or a child's input");
    }
    edits.disconnect(ModelBuilder.reference(to), memberOf(to));
  }

  private void addConnection(
      StructureEdits edits, Port<?> from, Port<?> to, @Nullable TimeExpression delay) {
    Connection connection = new Connection(reaction.owner, Mode.NONE, List.of(from), List.of(to));
    connection.delay = delay;
    edits.connect(ModelBuilder.connection(connection), memberOf(from), memberOf(to));
  }

  private Child handleOf(Member member) {
    return new Child(
        reaction.owner, member.name, member.mode, member.layout.type.declaration, member);
  }

  /** The child that has this port, if a mutation created it or looked it up. */
  private static @Nullable Member memberOf(Port<?> port) {
    return port.child != null && port.child.member instanceof Member member ? member : null;
  }

  @Override
  @Nullable Object variable(State<?> state) {
    Object value = super.variable(state);
    transaction.backUp(state.index, value);
    return value;
  }

  @Override
  void stop() {
    transaction.onCommit(instance.run::requestStop);
  }

  @Override
  void addEvent(EventSource eventSource, long due, Object value) {
    transaction.onCommit(() -> instance.scheduleAction(eventSource, due, value));
  }

  private StructureEdits edits() {
    checkOpen();
    return transaction.edits();
  }
}
