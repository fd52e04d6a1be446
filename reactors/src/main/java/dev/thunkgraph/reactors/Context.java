package dev.thunkgraph.reactors;

import static java.util.Objects.requireNonNull;

import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.reactors.model.SignalBits;
import dev.thunkgraph.reactors.plan.ClassLayout;
import dev.thunkgraph.reactors.plan.Member;
import dev.thunkgraph.reactors.plan.Wire;
import dev.thunkgraph.reactors.runtime.DefinedInstance;
import dev.thunkgraph.reactors.runtime.EventSource;
import dev.thunkgraph.reactors.runtime.RunningStep;
import dev.thunkgraph.reactors.time.Ticks;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a reaction's body uses to read and write its instance's ports, state and actions. It works
 * only on the body's thread and until the body returns. Touching what the reaction has not declared
 * throws a {@link ProgramException}.
 */
public sealed class Context permits Mutation, WatchdogContext {
  final DefinedInstance instance;
  final Reaction<?> reaction;

  /** Null unless the step is recorded, or may be stored. */
  final @Nullable RunningStep step;

  private boolean isOpen = true;

  Context(DefinedInstance instance, Reaction<?> reaction, @Nullable RunningStep step) {
    this.step = step;
    this.instance = instance;
    this.reaction = reaction;
  }

  final void close() {
    isOpen = false;
  }

  /** What guards the state of an instance that has watchdogs. */
  final Object monitor() {
    return instance;
  }

  final void checkOpen() {
    if (!isOpen) {
      throw error("the context of " + reaction + " is used after it has returned");
    }
  }

  private ProgramException error(String problem) {
    return reaction.owner.error(problem);
  }

  /**
   * Checks that the reaction may read an element, and returns its slot or {@link ClassLayout#WIDE}.
   */
  private int toRead(Element element) {
    if (!isOpen || !ElementSet.has(reaction.readable, element)) {
      throw undeclared(element, false);
    }
    return instance.layout.singleSlot[element.id];
  }

  final int toWrite(Element element) {
    if (!isOpen || !ElementSet.has(reaction.writable, element)) {
      throw undeclared(element, true);
    }
    return instance.layout.singleSlot[element.id];
  }

  private int indexOf(State<?> state) {
    if (!isOpen
        || state.owner != reaction.owner
        || (state.mode != Mode.NONE && state.mode != reaction.mode)) {
      throw undeclared(state, false);
    }
    return state.index;
  }

  /** The value of a variable, which the body may then change in place. */
  @Nullable Object variable(State<?> state) {
    int index = indexOf(state);
    if (step != null) {
      step.noteRead(index);
    }
    return instance.variable(index);
  }

  private ProgramException undeclared(Element element, boolean isWritten) {
    checkOpen();
    String use = isWritten ? (element instanceof Port ? " sets " : " schedules ") : " uses ";
    String problem = ", which it does not declare as " + (isWritten ? "an effect" : "a source");
    if (element.owner != reaction.owner) {
      problem = ", which belongs to " + element.owner;
    } else if (element instanceof State) {
      problem = " from outside its mode";
    }
    return error(reaction + use + element + problem);
  }

  /** Whether a timer or action fires, or any channel of a port has a value. */
  public final boolean isPresent(Trigger trigger) {
    if (!(trigger instanceof Element element)) {
      return (instance.signalsOf(reaction.mode) & SignalBits.of((Lifecycle) trigger)) != 0;
    }
    int slot = toRead(element);
    if (slot != ClassLayout.WIDE) {
      return instance.valueAt(slot) != null;
    }
    for (long endpoint : instance.layout.endpoints[element.id]) {
      if (instance.valueAtEndpoint(endpoint) != null) {
        return true;
      }
    }
    return false;
  }

  public final boolean isPresent(Port<?> port, int channel) {
    toRead(port);
    return instance.valueAtEndpoint(endpoint(port, channel)) != null;
  }

  /** How many channels a port has; for a bank's port, those of all its members. */
  public final int width(Port<?> port) {
    toRead(port);
    return instance.layout.widths[port.id];
  }

  /** How many members a bank is declared with. */
  public final int width(Child bank) {
    List<Member> members = bank.owner == reaction.owner ? instance.layout.banks.get(bank.id) : null;
    if (members == null) {
      throw error(reaction + " uses " + bank + ", which its class does not declare");
    }
    return members.size();
  }

  /** The first channel of a bank's port that belongs to this member or a later one. */
  public final int firstChannel(Port<?> port, int member) {
    toRead(port);
    long[] endpoints = instance.layout.endpoints[port.id];
    List<Member> members =
        port.child == null ? List.of() : requireNonNull(instance.layout.banks.get(port.child.id));
    if (member >= members.size()) {
      return endpoints.length;
    }
    int found = Arrays.binarySearch(endpoints, Wire.endpoint(members.get(member).index, 0));
    return found >= 0 ? found : -found - 1;
  }

  /** The value of a port with one channel, which must be present. */
  public final <T> T get(Port<T> port) {
    int slot = toRead(port);
    return present(
        slot == ClassLayout.WIDE
            ? instance.valueAtEndpoint(onlyEndpoint(port))
            : instance.valueAt(slot),
        port);
  }

  public final <T> T get(Port<T> port, int channel) {
    toRead(port);
    return present(instance.valueAtEndpoint(endpoint(port, channel)), port);
  }

  /** The payload of an action, which must be present. */
  public final <T> T get(Action<T> action) {
    return present(instance.valueAt(toRead(action)), action);
  }

  /** The value of a variable, which must have one. */
  public final <T> T get(State<T> state) {
    return present(variable(state), state);
  }

  @SuppressWarnings("unchecked")
  public final <T> T get(Parameter<T> parameter) {
    if (parameter.owner != reaction.owner) {
      throw undeclared(parameter, false);
    }
    return (T) instance.parameters[parameter.index];
  }

  /** The value of a variable, if it has one. */
  @SuppressWarnings("unchecked")
  public final <T> Optional<T> find(State<T> state) {
    return Optional.ofNullable((T) variable(state));
  }

  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
  private <T> T present(@Nullable Object value, Element of) {
    if (value == null) {
      throw absent(of);
    }
    return (T) value;
  }

  private ProgramException absent(Element element) {
    return error(reaction + " gets " + element + ", which has no value at this tag");
  }

  /** Sets a port with one channel. Readers share the object, so it must not change afterwards. */
  public final <T> void set(Port<T> port, T value) {
    int slot = toWrite(port);
    setEndpoint(
        slot == ClassLayout.WIDE ? onlyEndpoint(port) : Wire.endpoint(Member.SELF, slot),
        port.checked(value, port.type));
  }

  public final <T> void set(Port<T> port, int channel, T value) {
    toWrite(port);
    setEndpoint(endpoint(port, channel), port.checked(value, port.type));
  }

  private void setEndpoint(long endpoint, Object value) {
    if (step == null) {
      instance.setEndpoint(endpoint, value);
    } else {
      step.write(endpoint, value);
    }
  }

  /** Null leaves the variable with no value. */
  public final <T> void set(State<T> state, @Nullable T value) {
    instance.setVariable(indexOf(state), value);
    if (step != null) {
      step.noteWritten(state.index);
    }
  }

  private long onlyEndpoint(Port<?> port) {
    long[] endpoints = instance.layout.endpoints[port.id];
    if (endpoints.length != 1) {
      throw error(reaction + " must name one of the " + endpoints.length + " channels of " + port);
    }
    return endpoints[0];
  }

  private long endpoint(Port<?> port, int channel) {
    long[] endpoints = instance.layout.endpoints[port.id];
    if (channel < 0 || channel >= endpoints.length) {
      throw error(
          reaction
              + " uses channel "
              + channel
              + " of "
              + port
              + ", which has "
              + endpoints.length);
    }
    return endpoints[channel];
  }

  /** Schedules an action that has no payload, after its minimum delay. */
  public final void schedule(Action<Boolean> action) {
    scheduleIn(action, 0, true);
  }

  public final <T> void schedule(Action<T> action, T value) {
    scheduleIn(action, 0, value);
  }

  /** Schedules an action, this much later than its minimum delay. */
  public final <T> void schedule(Action<T> action, Duration delay, T value) {
    scheduleIn(action, action.ticksOf(delay), value);
  }

  /** As {@link #schedule(Action, Duration, Object)}, with the delay in ticks. */
  public <T> void scheduleIn(Action<T> action, long ticks, T value) {
    toWrite(action);
    EventSource eventSource = instance.eventSources[action.index];
    long delay = Ticks.sum(eventSource.delay, action.checkDelay(ticks));
    long due =
        Ticks.sum(
            instance.timeIn(action.mode), action.isPhysical ? instance.run.fromNow(delay) : delay);
    addEvent(eventSource, due, action.checked(value, action.type));
    if (step != null) {
      step.noteScheduled(action.index, ticks, value);
    }
  }

  void addEvent(EventSource eventSource, long due, Object value) {
    instance.scheduleAction(eventSource, due, value);
  }

  /**
   * A handle by which other threads can schedule a physical action, also after this reaction has
   * returned.
   */
  public final <T> Inlet<T> inlet(Action<T> action) {
    toWrite(action);
    return new Inlet<>(
        instance, action, this instanceof Mutation mutation ? mutation.transaction : null);
  }

  /** Asks for a declared transition. It applies after this tag, and the last request wins. */
  public final void enter(Mode mode) {
    checkOpen();
    Boolean byReset = reaction.transitions.get(mode);
    if (byReset == null) {
      throw error(reaction + " enters " + mode + ", which it does not declare as an effect");
    }
    requestMode(mode, byReset);
    if (step != null) {
      step.noteTransition(mode.index, byReset);
    }
  }

  void requestMode(Mode mode, boolean byReset) {
    instance.requestMode(mode.index, byReset);
  }

  /** Makes the next microstep the program's last. */
  public void requestStop() {
    checkOpen();
    if (step != null) {
      step.noteStop();
    }
    stop();
  }

  void stop() {
    instance.run.requestStop();
  }

  public Tag tag() {
    return instance.run.tag();
  }

  /** Logical time since the start, at one nanosecond a tick. */
  public Duration elapsed() {
    return Duration.ofNanos(instance.run.time);
  }

  public long microstep() {
    return instance.run.microstep;
  }

  /** The ticks of physical time since the start. A pure reaction may not ask. */
  public final long physicalTime() {
    if (reaction.isDeclaredPure()) {
      throw error(reaction + " is declared pure, but consults physical time");
    }
    return instance.run.physicalTime.getAsLong();
  }

  /** The instance's place in its bank, or 0. */
  public final int bankIndex() {
    return instance.member.bankIndex;
  }

  /** The instance, such as {@code main.workers[3]}. */
  public final String path() {
    return instance.path();
  }

  @SuppressWarnings("unchecked")
  final <T> T force(Thunk<T> thunk) {
    return (T) instance.run.forcer.apply(thunk);
  }
}
