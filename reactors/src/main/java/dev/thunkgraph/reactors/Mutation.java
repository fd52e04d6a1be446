package dev.thunkgraph.reactors;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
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
  private final @Nullable Object[] variablesBefore;
  private final int requestedBefore;
  private final boolean wasRequestedByReset;
  private final List<Runnable> effects = new ArrayList<>(0);
  private @Nullable Edits edits;

  /** Of the variables whose objects the body has been given. */
  private Map<State<?>, Backup> backups = Map.of();

  /** Read only between tags. */
  boolean isRefused;

  Mutation(PlannedInstance instance, Reaction<?> reaction) {
    super(instance, reaction);
    Modes modes = instance.modes;
    variablesBefore = new Object[instance.layout.type.variables.size()];
    for (int i = 0; i < variablesBefore.length; i++) {
      variablesBefore[i] = instance.variable(i);
    }
    requestedBefore = modes == null ? Mode.NONE : modes.requested;
    wasRequestedByReset = modes != null && modes.isRequestedByReset;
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
        Arguments.of(type, Maps.transformValues(arguments, this::detach), parameter -> true);
    return new Child(reaction.owner, edits().create(name, type, values));
  }

  /** An argument may be state, which goes on changing. The parent's own parameters never do. */
  private Object detach(Object argument) {
    for (Object parameter : instance.parameters) {
      if (parameter == argument) {
        return argument;
      }
    }
    return Mutables.copyOrShare(requireNonNull(argument, "null is not a value"));
  }

  /** The child of this name, such as {@code worker} or {@code bank[2]}, with the edits so far. */
  public Optional<Child> child(String name) {
    return Optional.ofNullable(edits().find(name)).map(member -> new Child(reaction.owner, member));
  }

  /** The children outside modes, oldest first, with the edits so far. */
  public List<Child> children() {
    return edits().members().stream().map(member -> new Child(reaction.owner, member)).toList();
  }

  /** Disconnects a child or a whole bank, which shuts down at this tag and loses its events. */
  public void delete(Child child) {
    edits().delete(child);
  }

  /** Connects ports of equal width. A value that is present at this tag passes. */
  public <T> void connect(Port<? extends T> from, Port<T> to) {
    edits().connect(from, to, null);
  }

  /** As {@link #connect(Port, Port)}, with a delay. */
  public <T> void connect(Port<? extends T> from, Port<T> to, Duration after) {
    edits().connect(from, to, new Span(Expression.of(after), "the delay of a new connection"));
  }

  /** Removes the connections that end at a port, with the values in flight on them. */
  public void disconnect(Port<?> to) {
    edits().disconnect(to);
  }

  @Override
  @Nullable Object lend(State<?> state) {
    Object value = super.lend(state);
    if (value != null && value == variablesBefore[state.index] && !Mutables.isScalar(value)) {
      backups = backups.isEmpty() ? new LinkedHashMap<>() : backups;
      backups.computeIfAbsent(state, unused -> new Backup(value));
    }
    return value;
  }

  @Override
  public void requestStop() {
    checkOpen();
    effects.add(instance.run::requestStop);
  }

  @Override
  void addEvent(Line line, long due, Object value) {
    effects.add(() -> instance.schedule(line, due, value));
  }

  private Edits edits() {
    checkOpen();
    if (edits == null) {
      edits = new Edits(instance);
    }
    return edits;
  }

  void commit() {
    close();
    // A dormant reactor is on its way out, and could start no child.
    boolean isEdited = edits != null && (instance.signals & Signals.DORMANT) == 0;
    String objection = isEdited && edits != null ? edits.apply() : null;
    if (objection == null) {
      effects.forEach(Runnable::run);
    } else {
      refuse(objection);
    }
    // An inlet may keep this object for as long as the program runs.
    edits = null;
    backups = Map.of();
    effects.clear();
  }

  private void refuse(String objection) {
    isRefused = true;
    for (int i = 0; i < variablesBefore.length; i++) {
      instance.setVariable(i, variablesBefore[i]);
    }
    // A later backup may have seen what the body had already done to a part that they share.
    for (Map.Entry<State<?>, Backup> lent : Lists.reverse(List.copyOf(backups.entrySet()))) {
      try {
        lent.getValue().restore();
      } catch (IllegalArgumentException e) {
        throw reaction.owner.error(
            "the mutation is refused, since "
                + objection
                + ", but the state "
                + lent.getKey()
                + " cannot be put back as it was: "
                + e.getMessage());
      }
    }
    Modes modes = instance.modes;
    if (modes != null) {
      modes.requested = requestedBefore;
      modes.isRequestedByReset = wasRequestedByReset;
    }
    instance.run.refuse(new Refusal(instance.path(), instance.run.tag(), objection));
  }
}
