package dev.thunkgraph.reactors.runtime;

import static java.util.Objects.requireNonNull;

import dev.thunkgraph.reactors.Body;
import dev.thunkgraph.reactors.Firing;
import dev.thunkgraph.reactors.PortOrder;
import dev.thunkgraph.reactors.Reaction;
import dev.thunkgraph.reactors.Tag;
import dev.thunkgraph.reactors.model.Delay;
import dev.thunkgraph.reactors.model.EventModel;
import dev.thunkgraph.reactors.model.ModeModel;
import dev.thunkgraph.reactors.model.ReactionModel;
import dev.thunkgraph.reactors.model.SignalBits;
import dev.thunkgraph.reactors.plan.ChildVertices;
import dev.thunkgraph.reactors.plan.ClassLayout;
import dev.thunkgraph.reactors.plan.InstanceStructure;
import dev.thunkgraph.reactors.plan.Member;
import dev.thunkgraph.reactors.plan.ReactionPlan;
import dev.thunkgraph.reactors.plan.Vertex;
import dev.thunkgraph.reactors.plan.Wire;
import dev.thunkgraph.reactors.state.CellEncoder;
import dev.thunkgraph.reactors.time.Ticks;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A running instance of a class that is defined by reactions and children, as opposed to a native
 * one. It executes a tag by taking the vertices of its {@link ReactionPlan} from its {@link
 * ReadyQueue} in order.
 */
public final class DefinedInstance extends Instance {
  private static final Instance[] NO_CHILDREN = {};

  final ReadyQueue ready = new ReadyQueue();
  public final InstanceEvents events;

  /**
   * The same object as in {@link #events}, kept here to save a load. Null if the class has no
   * modes.
   */
  public final @Nullable ModeStates modes;

  /** The sources of its timers and actions, in the order of their declaration. */
  public final EventSource[] eventSources;

  /** By member index; null for a child that is deleted, or whose mode has not started. */
  public @Nullable Instance[] children;

  /** Null until it mutates. */
  public @Nullable InstanceStructure structure;

  /** The children that shut down at this tag but have no vertices in the current plan. */
  private @Nullable List<Instance> detached;

  /** Chosen as a tag begins, and set by {@link #usePlan}. */
  @SuppressWarnings("NullAway.Init")
  ReactionPlan plan;

  /** The plan's {@code slots}, kept here to save a load. */
  @SuppressWarnings("NullAway.Init")
  private Vertex[] slots;

  /** Its own time at this tag. */
  long now;

  /** The least vertex key that must still wait for an input. */
  private long limit;

  private int firstActive = END;

  /** How many steps it has taken, and how many of them the store answered, if it has a profile. */
  long steps;

  long reusedSteps;

  /** See {@link StepKey}. Null until that is needed, and empty if there is none. */
  byte @Nullable [] key;

  /** Null unless the program has deadlines. */
  final @Nullable DeadlineQueue deadlines;

  /** What {@link ParallelSteps} has measured of its children; null unless they were slow lately. */
  ParallelSteps.@Nullable SlowSteps slowSteps;

  /** Keeps the compiler from dropping the loads of {@link #prefetch}. */
  @SuppressWarnings("UnusedVariable")
  private byte prefetched;

  DefinedInstance(
      RunState run, @Nullable DefinedInstance parent, Member member, Object[] parameters) {
    super(run, parent, member, parameters);
    events = new InstanceEvents(this);
    modes = events.modes;
    eventSources = events.declaredSources();
    children = layout.members.isEmpty() ? NO_CHILDREN : new Instance[layout.members.size()];
    deadlines = run.staleDeadlines == null ? null : new DeadlineQueue(this, run.staleDeadlines);
  }

  @Override
  public void begin(PortOrder order, long time) {
    isActive = true;
    hasChanged = true;
    if (time != now && run.exceedsCaches) {
      prefetch();
    }
    now = time;
    if (signals != 0 || modes != null) {
      TagStart.begin(this, order);
      return;
    }
    if (plan == null || !ClassLayout.isSameOrder(order, plan.order)) {
      choosePlan(order);
    }
    if (nextTime <= time) {
      fireDue(events, time);
    }
  }

  /**
   * Reads a word of each object that a tag is likely to need, so that their cache misses overlap. A
   * parent's event heap is prefetched later, in {@link #activate}, since it takes one more
   * dependent load.
   */
  private void prefetch() {
    long sum = prefetchSlots() + ready.first() + events.firstTime();
    if (children.length == 0) {
      sum += events.prefetch();
    } else if (children[children.length - 1] != null) {
      sum++;
    }
    if (modes != null) {
      sum += modes.active().firstTime() + modes.active().lag;
    }
    prefetched = (byte) (sum + eventSources.length);
  }

  void choosePlan(PortOrder order) {
    int mode = modes == null ? 0 : modes.current;
    if (plan == null || !ClassLayout.isSameOrder(order, plan.order) || plan.mode != mode) {
      usePlan((structure == null ? layout.plansFor(order) : structure.plansFor(order))[mode]);
    }
  }

  private void usePlan(ReactionPlan chosen) {
    plan = chosen;
    slots = chosen.slots;
    if (deadlines != null) {
      deadlines.invalidate();
    }
  }

  /** Continues this tag with the plans that a mutation has edited or chosen. */
  void replan(ReactionPlan[] plans) {
    ReactionPlan before = plan;
    usePlan(plans[before.mode]);
    if (ready.first() != ReadyQueue.NONE) {
      ready.rekey(
          key -> {
            Vertex due = before.vertices[Vertex.idOf(key)];
            Vertex same = due == null ? null : plan.counterpart(due, before);
            return same == null ? ReadyQueue.NONE : same.key;
          });
    }
  }

  /**
   * Makes ready the vertices of all events in a queue that are due. {@code time} is this tag's time
   * in the queue's mode.
   */
  void fireDue(EventQueue queue, long time) {
    long microstep = run.microstep;
    while (queue.hasDue(time, microstep)) {
      int id = queue.takeFirst();
      if (InstanceEvents.isMember(id)) {
        ready.add(plan.children[InstanceEvents.memberOf(id)].start.key);
      } else if (id != InstanceEvents.ENTRY) {
        EventSource eventSource = events.sourceOf(id);
        if (eventSource.origin instanceof Wire wire) {
          ready.add(requireNonNull(plan.at(wire.to).feeder).key);
        } else if (eventSource instanceof WatchdogSource watchdog) {
          watchdog.expire(time);
        } else {
          fire(InstanceEvents.eventOf(id), eventSource.takeDue(time, microstep), time);
        }
      }
    }
  }

  /** Makes a timer or action present. {@code event} is its index among those of the class. */
  void fire(int event, Object value, long time) {
    EventSource eventSource = eventSources[event];
    int slot = layout.channels + event;
    fill(slot, value);
    if (run.recorder != null) {
      run.recorder
          .packer()
          .fired(number, slot, eventSource.ageOfTaken, CellEncoder.ofMessage(value));
    }
    trigger(slots[slot]);
    if (eventSource.delay > 0 && eventSource.origin instanceof EventModel.OfTimer) {
      schedule(eventSource, Ticks.sum(time, eventSource.delay), value);
    }
  }

  /** Adds an event during a tag. {@code due} is in the time of the source's mode. */
  public void schedule(EventSource eventSource, long due, Object value) {
    eventSource.schedule(due, timeIn(eventSource.mode), run.microstep, value);
  }

  /** As {@link #schedule}, for an action that a step schedules. */
  public void scheduleAction(EventSource action, long due, Object value) {
    if (run.recorder != null) {
      long delay = due == Ticks.NEVER ? due : due - timeIn(action.mode);
      run.recorder
          .packer()
          .scheduled(
              layout.channels + InstanceEvents.eventOf(action.id),
              delay,
              CellEncoder.ofVariable(value));
    }
    schedule(action, due, value);
  }

  /**
   * The payloads of its actions that are present or pending. They are found as they are asked for.
   */
  Iterable<Object> payloads() {
    return () ->
        IntStream.range(0, eventSources.length)
            .boxed()
            .flatMap(
                event ->
                    Stream.concat(
                        Stream.ofNullable(valueAt(layout.channels + event)),
                        eventSources[event].events().values().stream()))
            .iterator();
  }

  /** The time of this tag in one of its modes. */
  public long timeIn(int mode) {
    return mode == ModeModel.NONE ? now : events.timeIn(mode, now);
  }

  @Override
  public void receive(int slot, Object value) {
    if (fill(slot, value)) {
      Vertex input = slots[slot];
      if (input.wireCount == 0) {
        trigger(input);
      } else {
        ready.add(input.key);
      }
    }
  }

  /** Makes ready the reactions of a source vertex that has no wires, and so needs no value. */
  private void trigger(Vertex source) {
    Vertex only = source.onlyFeed;
    if (only != null) {
      ready.add(only.key);
    } else {
      forwardToAll(source, true);
    }
  }

  /** Sets an output for a reaction. A later reaction may replace the value. */
  public void write(int slot, Object value) {
    if (fill(slot, value)) {
      if (slots[slot].key < limit) {
        emit(slot);
      } else {
        ready.add(slots[slot].key);
      }
    }
  }

  @Override
  int pendingLevel() {
    long first = ready.first();
    return first == ReadyQueue.NONE ? NOTHING_PENDING : Vertex.levelOf(first);
  }

  @Override
  public void advance(int level) {
    if (deadlines != null && goesByDeadline()) {
      // No work may pass the queue.
      limit = 0;
      deadlines.advance(level);
      return;
    }
    long end = Vertex.keyAfter(level);
    limit = end;
    while (ready.first() < end) {
      execute(plan.vertices[Vertex.idOf(ready.take())]);
    }
  }

  /** A dormant instance shuts down in one go, outside its parent's order. */
  private boolean goesByDeadline() {
    return (signals & SignalBits.DORMANT) == 0;
  }

  void execute(Vertex vertex) {
    if (vertex.reaction != null) {
      react(vertex);
    } else if (vertex.childVertices == null) {
      propagate(vertex);
    } else if (hasStepBeside(vertex) && run.parallelSteps != null) {
      run.parallelSteps.step(this, vertex);
    } else {
      step(vertex);
    }
  }

  /** Whether the next ready vertex is a step that can run beside this one. */
  boolean hasStepBeside(Vertex step) {
    return (deadlines != null && goesByDeadline())
        ? deadlines.hasStepBeside(step)
        : isStepBeside(ready.first(), step);
  }

  boolean isStepBeside(long key, Vertex step) {
    return Vertex.orderOf(key) == step.order()
        && plan.vertices[Vertex.idOf(key)].childVertices != null;
  }

  Vertex takeReady() {
    return (deadlines != null && goesByDeadline())
        ? deadlines.take()
        : plan.vertices[Vertex.idOf(ready.take())];
  }

  private void propagate(Vertex vertex) {
    switch (vertex.kind) {
      case Vertex.SOURCE -> forward(vertex, requireNonNull(valueAt(vertex.slot)));
      case Vertex.OUTPUT -> emit(vertex.slot);
      case Vertex.ARRIVAL -> {
        EventSource eventSource = events.sourceOf(requireNonNull(vertex.wire), this);
        forward(vertex, eventSource.takeDue(timeIn(eventSource.mode), run.microstep));
      }
      default -> runDetachedShutdowns();
    }
  }

  private void react(Vertex vertex) {
    Reaction<?> reaction = vertex.declaration;
    Body<?> body = vertex.plainBody;
    try {
      if (reaction != null && body != null && signals == 0 && run.tracer == null) {
        if (profile == null) {
          run.program.react(this, reaction, body, null);
        } else {
          new RunningStep(this, requireNonNull(vertex.reaction), body).run(profile);
        }
      } else {
        reactWithChecks(requireNonNull(vertex.reaction));
      }
    } catch (Throwable thrown) {
      throw run.failure(this, requireNonNull(vertex.reaction), thrown);
    }
  }

  /** The slow path: for mutations, deadlines, lifecycle signals and tracing. */
  private void reactWithChecks(ReactionModel reaction) throws Exception {
    if ((signals & SignalBits.DORMANT) != 0
        && (signalsOf(reaction.mode()) & reaction.signals()) == 0) {
      return;
    }
    if (profile != null) {
      new RunningStep(this, reaction, bodyOf(reaction)).run(profile);
    } else if (reaction.isMutation()) {
      run.program.mutate(this, reaction.declaration(), bodyOf(reaction), null);
    } else {
      run.program.react(this, reaction.declaration(), bodyOf(reaction), null);
    }
  }

  private Body<?> bodyOf(ReactionModel reaction) {
    Delay deadline = reaction.deadline();
    boolean isLate = deadline != null && run.misses(deadline.ticks(parameters));
    if (run.tracer != null) {
      run.tracer.accept(new Firing(run.tag(), path(), reaction.toString(), isLate));
    }
    return isLate ? reaction.handler() : reaction.body();
  }

  /** Whether a mode, or the part outside modes, has had its first tag. Ask between tags. */
  public boolean hasStarted(int mode) {
    return mode == ModeModel.NONE
        ? (signals & SignalBits.STARTUP) == 0
        : events.modes().queues[mode].hasStarted;
  }

  /** The {@link SignalBits} that the reactions of a mode see. */
  public int signalsOf(int mode) {
    if (mode == ModeModel.NONE) {
      return signals;
    }
    ModeStates modes = events.modes();
    int ending = modes.queues[mode].hasStarted ? signals & SignalBits.SHUTDOWN : 0;
    return ending | (mode == modes.current ? modes.signals : 0);
  }

  /** Passes a final value to every vertex that {@code from} feeds. */
  private void forward(Vertex from, Object value) {
    Vertex only = from.onlyFeed;
    if (only != null && only.kind == Vertex.CHILD_INPUT) {
      deliver(only, value);
      notePassed(from, only, value);
    } else {
      forwardToAll(from, value);
    }
  }

  private void forwardToAll(Vertex from, Object value) {
    for (int i = 0; i < from.feedCount; i++) {
      Vertex to = from.feeds[i];
      if (to.kind == Vertex.CHILD_INPUT) {
        deliver(to, value);
        notePassed(from, to, value);
      } else if (to.kind == Vertex.OUTPUT) {
        fill(to.slot, value);
        emit(to.slot);
        notePassed(from, to, value);
      } else if (to.kind == Vertex.ARRIVAL) {
        EventSource eventSource = events.sourceOf(requireNonNull(to.wire), this);
        long delay =
            requireNonNull(to.wire.delay).isPhysical
                ? run.fromNow(eventSource.delay)
                : eventSource.delay;
        schedule(eventSource, Ticks.sum(timeIn(eventSource.mode), delay), value);
        notePassed(from, to, value);
      } else {
        ready.add(to.key);
      }
    }
  }

  private void notePassed(Vertex from, Vertex to, Object value) {
    if (run.recorder != null) {
      run.recorder.passed(this, from, to, value);
    }
  }

  /** The value at a channel of its own or of a child, or null if that is absent. */
  public @Nullable Object valueAtEndpoint(long endpoint) {
    int member = Wire.memberOf(endpoint);
    Instance holder = member == Member.SELF ? this : children[member];
    return holder == null ? null : holder.valueAt(Wire.slotOf(endpoint));
  }

  /** Sets an output of its own or an input of a child, for a reaction. */
  public void setEndpoint(long endpoint, Object value) {
    int member = Wire.memberOf(endpoint);
    if (member == Member.SELF) {
      write(Wire.slotOf(endpoint), value);
    } else if (plan.children[member] != null) {
      deliver(plan.at(endpoint), value);
    }
  }

  /** Requests a mode transition, which applies after this tag. */
  public void requestMode(int mode, boolean byReset) {
    events.modes().requested = mode;
    events.modes().isRequestedByReset = byReset;
  }

  /** Sets an input of a child. */
  void deliver(Vertex input, Object value) {
    Instance child = activate(input);
    if (child != null) {
      child.receive(input.slot, value);
      queueNextStep(input.childVertices(), child);
    }
  }

  /**
   * The child that a vertex belongs to, which begins this tag if it has not yet. Null if it is
   * deleted.
   */
  @Nullable Instance activate(Vertex vertex) {
    Instance child = children[vertex.member];
    if (child != null && !child.isActive) {
      if (run.exceedsCaches) {
        prefetched = (byte) (child.nextTime + events.prefetch());
      }
      ChildVertices childVertices = vertex.childVertices();
      child.nextActive = firstActive;
      firstActive = vertex.member;
      child.begin(childVertices.order, timeIn(childVertices.mode));
    }
    return child;
  }

  void queueNextStep(ChildVertices childVertices, Instance child) {
    int level = child.pendingLevel();
    if (level != NOTHING_PENDING) {
      ready.add(childVertices.steps[level]);
    }
  }

  void step(Vertex step) {
    ChildVertices childVertices = step.childVertices();
    Instance child = activate(step);
    // A value that passes from child to child, with nothing else to do first, skips the ready
    // queue.
    for (int level = step.level; child != null; ) {
      child.advance(level);
      int slot = child.onlyEmitted();
      Vertex to = slot == END ? null : childVertices.ports[slot].onlyFeed;
      Instance next = to == null || to.kind != Vertex.CHILD_INPUT ? null : activate(to);
      if (to == null || next == null) {
        collect(childVertices, child);
        return;
      }
      next.receive(to.slot, requireNonNull(child.valueAt(child.takeEmitted())));
      if (run.recorder != null) {
        run.recorder.packer().carried(next.number, to.slot, child.number, slot);
      }
      queueNextStep(childVertices, child);
      childVertices = to.childVertices();
      child = next;
      level = child.pendingLevel();
      if (level == NOTHING_PENDING || !isNext(childVertices.steps[level])) {
        queueNextStep(childVertices, child);
        return;
      }
    }
  }

  private boolean isNext(long key) {
    return key < limit && Vertex.orderOf(key) < Vertex.orderOf(ready.first());
  }

  /** Forwards the outputs that a child's advance has produced, and queues its next step. */
  void collect(ChildVertices childVertices, Instance child) {
    while (child.hasEmitted()) {
      int slot = child.takeEmitted();
      forward(childVertices.ports[slot], requireNonNull(child.valueAt(slot)));
    }
    queueNextStep(childVertices, child);
  }

  @Override
  public void finish() {
    while (firstActive != END) {
      Instance child = requireNonNull(children[firstActive]);
      firstActive = child.nextActive;
      boolean wasQueued = child.nextTime != Ticks.NEVER;
      if (child instanceof DefinedInstance planned && planned.firstActive == END) {
        // The compiler does not inline recursion, and most active instances are leaves.
        planned.finishItself();
      } else {
        child.finish();
      }
      if (child.nextTime != Ticks.NEVER || wasQueued) {
        events.requeue(child);
      }
    }
    finishItself();
  }

  private void finishItself() {
    clearTag();
    if (modes != null) {
      events.endTag(now, run.microstep, this);
    } else {
      nextTime = events.firstTime();
      nextMicrostep = events.firstMicrostep();
    }
  }

  @Override
  public void updateNext() {
    events.updateNextOf(this);
  }

  @Override
  public void shift(long time, long microsteps) {
    hasChanged = true;
    events.shift(time, microsteps, this);
    events.updateNextOf(this);
  }

  /** The present tag in the time of one of its modes. */
  public Tag localTag(int mode) {
    Tag tag = localTag();
    if (mode != ModeModel.NONE && mode != events.modes().current) {
      return events.modes().queues[mode].frozen;
    }
    return new Tag(events.timeIn(mode, tag.time()), tag.microstep());
  }

  void noteSwitched(boolean byReset) {
    if (run.recorder != null) {
      run.recorder.packer().switched(number, events.modes().current, byReset, false);
    }
  }

  public Instance addChild(Member member, Object[] arguments) {
    if (member.index >= children.length) {
      children = Arrays.copyOf(children, 2 * member.index + 1);
    }
    Instance child = create(run, this, member, arguments);
    children[member.index] = child;
    return child;
  }

  /** Removes a child and its events. If it has started, it shuts down at this tag. */
  void removeChild(Member member) {
    Instance child = children[member.index];
    if (child != null) {
      children[member.index] = null;
      events.queueOf(member.mode).remove(InstanceEvents.idOf(member));
      run.end(child);
      shutDownDetached(child);
    }
  }

  void shutDownDetached(Instance child) {
    if (detached == null) {
      detached = new ArrayList<>();
      ready.add(plan.childShutdown.key);
    }
    detached.add(child);
  }

  private void runDetachedShutdowns() {
    List<Instance> ending = requireNonNull(detached);
    for (Instance child : ending) {
      if ((child.signals & SignalBits.STARTUP) == 0) {
        if (run.recorder != null) {
          run.recorder.packer().detached(child.number);
        }
        child.signals = SignalBits.DORMANT_SHUTDOWN;
        child.begin(child.layout.allAtOnce, timeIn(child.member.mode));
        child.advance(0);
        child.finish();
      }
      if (children[child.member.index] != child) {
        run.release(child);
      }
    }
    detached = null;
  }

  @Override
  public void forEach(Consumer<Instance> action) {
    action.accept(this);
    for (Instance child : children) {
      if (child != null) {
        child.forEach(action);
      }
    }
    if (detached != null) {
      detached.forEach(child -> child.forEach(action));
    }
  }
}
