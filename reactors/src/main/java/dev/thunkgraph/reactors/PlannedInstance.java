package dev.thunkgraph.reactors;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** An instance of a defined class. It runs a tag by taking vertices of its plan off its agenda. */
final class PlannedInstance extends Instance {
  private static final Instance[] NO_CHILDREN = {};

  final Agenda agenda = new Agenda();
  final Timetable timetable;

  /** The timetable's, one load nearer. With none, the timetable is its only queue. */
  final @Nullable Modes modes;

  /** Those of its timers and actions, by their places among those of the class. */
  final Line[] lines;

  /** By member; null for one that is deleted, or whose mode has not started. */
  @Nullable Instance[] children;

  /** Null until it mutates. */
  @Nullable Structure structure;

  /** The children that shut down at this tag with no seat in the plan. */
  private @Nullable List<Instance> leaving;

  /** Chosen as a tag begins, and set by {@link #follow}. */
  @SuppressWarnings("NullAway.Init")
  Plan plan;

  /** Those of the plan, one load nearer. */
  @SuppressWarnings("NullAway.Init")
  private Vertex[] slots;

  /** Its own time at this tag. */
  long now;

  /** The least key that it may not run yet. */
  private long limit;

  private int firstActive = END;

  /** How many more steps that could run side by side are not timed; see {@link Teamwork}. */
  int patience;

  boolean hasHeavySteps;

  /** Keeps the compiler from dropping the loads of {@link #prefetch}. */
  @SuppressWarnings("UnusedVariable")
  private byte prefetched;

  PlannedInstance(Run run, @Nullable PlannedInstance parent, Member member, Object[] parameters) {
    super(run, parent, member, parameters);
    timetable = new Timetable(layout, parameters);
    modes = timetable.modes;
    lines = timetable.declaredLines();
    children = layout.members.isEmpty() ? NO_CHILDREN : new Instance[layout.members.size()];
  }

  @Override
  void begin(PortOrder order, long time) {
    isActive = true;
    hasChanged = true;
    if (time != now && run.exceedsCaches) {
      prefetch();
    }
    now = time;
    if (signals != 0 || modes != null) {
      Transitions.begin(this, order);
      return;
    }
    if (plan == null || !order.isSameAs(plan.order)) {
      choosePlan(order);
    }
    if (nextTime <= time) {
      fireDue(timetable, time);
    }
  }

  /**
   * Reads a word of each object that a tag is likely to need. Loads that stand together wait for
   * memory together, where the tag would meet them one at a time. A parent's heap is left until its
   * child is fetched, since it is a load further away than all that leads to the child.
   */
  private void prefetch() {
    long sum = prefetchSlots() + agenda.first() + timetable.firstTime();
    if (children.length == 0) {
      sum += timetable.prefetch();
    } else if (children[children.length - 1] != null) {
      sum++;
    }
    if (modes != null) {
      sum += modes.active().firstTime() + modes.active().lag;
    }
    prefetched = (byte) (sum + lines.length);
  }

  void choosePlan(PortOrder order) {
    int mode = modes == null ? 0 : modes.current;
    if (plan == null || !order.isSameAs(plan.order) || plan.mode != mode) {
      follow((structure == null ? layout.lower(order) : structure.lower(order))[mode]);
    }
  }

  private void follow(Plan chosen) {
    plan = chosen;
    slots = chosen.slots;
  }

  /** Goes on with this tag in the plans that a mutation has edited or chosen. */
  void replan(Plan[] plans) {
    Plan before = plan;
    follow(plans[before.mode]);
    if (agenda.first() != Agenda.NONE) {
      agenda.rekey(
          key -> {
            Vertex due = before.vertices[Vertex.idOf(key)];
            Vertex same = due == null ? null : plan.counterpart(due, before);
            return same == null ? Agenda.NONE : same.key;
          });
    }
  }

  /** Puts on the agenda what a queue has for this tag, which is at {@code time} in its mode. */
  void fireDue(EventQueue queue, long time) {
    long microstep = run.microstep;
    while (queue.hasDue(time, microstep)) {
      int id = queue.takeFirst();
      if (Timetable.isMember(id)) {
        agenda.add(plan.seats[Timetable.memberOf(id)].start.key);
      } else if (id != Timetable.ENTRY) {
        Line line = timetable.lineOf(id);
        if (line.source instanceof Wire wire) {
          agenda.add(requireNonNull(plan.at(wire.to).feeder).key);
        } else {
          fire(Timetable.eventOf(id), line.takeDue(time, microstep), time);
        }
      }
    }
  }

  /** Makes a timer or action present, by its place among those of the class. */
  void fire(int event, Object value, long time) {
    Line line = lines[event];
    int slot = layout.channels + event;
    fill(slot, value);
    trigger(slots[slot]);
    if (line.delay > 0 && line.source instanceof Timer) {
      schedule(line, Ticks.sum(time, line.delay), value);
    }
  }

  /** Adds an event during a tag, for a time of the line's mode. */
  void schedule(Line line, long due, Object value) {
    line.schedule(due, timeIn(line.mode), run.microstep, value);
  }

  /** The time of this tag in one of its modes. */
  long timeIn(int mode) {
    return mode == Mode.NONE ? now : timetable.timeIn(mode, now);
  }

  @Override
  void receive(int slot, Object value) {
    if (fill(slot, value)) {
      Vertex input = slots[slot];
      if (input.wireCount == 0) {
        trigger(input);
      } else {
        agenda.add(input.key);
      }
    }
  }

  /** For a source with no wires, so that its value does not matter. */
  private void trigger(Vertex source) {
    Vertex only = source.onlyFeed;
    if (only != null) {
      agenda.add(only.key);
    } else {
      forwardToAll(source, true);
    }
  }

  /** A reaction sets an output, which a later one may replace. */
  void write(int slot, Object value) {
    if (fill(slot, value)) {
      if (slots[slot].key < limit) {
        emit(slot);
      } else {
        agenda.add(slots[slot].key);
      }
    }
  }

  @Override
  int pendingLevel() {
    long first = agenda.first();
    return first == Agenda.NONE ? NOTHING_PENDING : Vertex.levelOf(first);
  }

  @Override
  void advance(int level) {
    long end = Vertex.keyAfter(level);
    limit = end;
    while (agenda.first() < end) {
      Vertex vertex = plan.vertices[Vertex.idOf(agenda.take())];
      if (vertex.reaction != null) {
        react(vertex.reaction, vertex.plainBody);
      } else if (vertex.seat != null) {
        step(vertex);
      } else {
        pass(vertex);
      }
    }
  }

  private void pass(Vertex vertex) {
    switch (vertex.kind) {
      case Vertex.SOURCE -> forward(vertex, requireNonNull(valueAt(vertex.slot)));
      case Vertex.OUTPUT -> emit(vertex.slot);
      case Vertex.ARRIVAL -> {
        Line line = timetable.lineOf(requireNonNull(vertex.wire), this);
        forward(vertex, line.takeDue(timeIn(line.mode), run.microstep));
      }
      default -> shutDownLeavers();
    }
  }

  private void react(Reaction<?> reaction, @Nullable Body<Context> body) {
    try {
      if (body != null && signals == 0 && run.tracer == null) {
        Context context = new Context(this, reaction);
        body.run(context);
        context.close();
      } else {
        reactWithCare(reaction);
      }
    } catch (Throwable thrown) {
      throw new ReactionException(this, reaction, thrown);
    }
  }

  @SuppressWarnings("unchecked")
  private void reactWithCare(Reaction<?> reaction) throws Exception {
    if ((signals & Signals.DORMANT) != 0 && (signalsOf(reaction.mode) & reaction.signals) == 0) {
      return;
    }
    if (reaction.isMutation) {
      Mutation mutation = new Mutation(this, reaction);
      bodyOf((Reaction<Mutation>) reaction).run(mutation);
      mutation.commit();
    } else {
      Context context = new Context(this, reaction);
      bodyOf((Reaction<Context>) reaction).run(context);
      context.close();
    }
  }

  private <C extends Context> Body<C> bodyOf(Reaction<C> reaction) {
    boolean isLate = reaction.deadline != null && run.misses(reaction.deadline.ticks(parameters));
    if (run.tracer != null) {
      run.tracer.accept(new Firing(run.tag(), path(), reaction.toString(), isLate));
    }
    return isLate ? reaction.handler : reaction.body;
  }

  /** The {@link Signals} that the reactions of a mode see. */
  int signalsOf(int mode) {
    if (mode == Mode.NONE) {
      return signals;
    }
    Modes modes = timetable.modes();
    int ending = modes.regions[mode].hasStarted ? signals & Signals.SHUTDOWN : 0;
    return ending | (mode == modes.current ? modes.signals : 0);
  }

  /** Hands a final value to all that a vertex leads to. */
  private void forward(Vertex from, Object value) {
    Vertex only = from.onlyFeed;
    if (only != null && only.kind == Vertex.CHILD_INPUT) {
      deliver(only, value);
    } else {
      forwardToAll(from, value);
    }
  }

  private void forwardToAll(Vertex from, Object value) {
    for (int i = 0; i < from.feedCount; i++) {
      Vertex to = from.feeds[i];
      if (to.kind == Vertex.CHILD_INPUT) {
        deliver(to, value);
      } else if (to.kind == Vertex.OUTPUT) {
        fill(to.slot, value);
        emit(to.slot);
      } else if (to.kind == Vertex.ARRIVAL) {
        Line line = timetable.lineOf(requireNonNull(to.wire), this);
        schedule(line, Ticks.sum(timeIn(line.mode), line.delay), value);
      } else {
        agenda.add(to.key);
      }
    }
  }

  /** Sets an input of a child. */
  void deliver(Vertex input, Object value) {
    Instance child = activate(input);
    if (child != null) {
      child.receive(input.slot, value);
      comeBackTo(input.seat(), child);
    }
  }

  /** The child that a vertex is of, with this tag begun; null if it is deleted. */
  @Nullable Instance activate(Vertex vertex) {
    Instance child = children[vertex.member];
    if (child != null && !child.isActive) {
      if (run.exceedsCaches) {
        prefetched = (byte) (child.nextTime + timetable.prefetch());
      }
      Seat seat = vertex.seat();
      child.nextActive = firstActive;
      firstActive = vertex.member;
      child.begin(seat.order, timeIn(seat.mode));
    }
    return child;
  }

  private void comeBackTo(Seat seat, Instance child) {
    int level = child.pendingLevel();
    if (level != NOTHING_PENDING) {
      agenda.add(seat.steps[level]);
    }
  }

  private void step(Vertex step) {
    if (Vertex.orderOf(agenda.first()) == step.order() && run.teamwork != null && --patience < 0) {
      run.teamwork.step(this, step);
      return;
    }
    Seat seat = step.seat();
    Instance child = activate(step);
    // A value that passes from child to child, with nothing else to do first, skips the agenda.
    for (int level = step.level; child != null; ) {
      child.advance(level);
      int slot = child.onlyEmitted();
      Vertex to = slot == END ? null : seat.ports[slot].onlyFeed;
      Instance next = to == null || to.kind != Vertex.CHILD_INPUT ? null : activate(to);
      if (to == null || next == null) {
        collect(seat, child);
        return;
      }
      next.receive(to.slot, requireNonNull(child.valueAt(child.takeEmitted())));
      comeBackTo(seat, child);
      seat = to.seat();
      child = next;
      level = child.pendingLevel();
      if (level == NOTHING_PENDING || !isNext(seat.steps[level])) {
        comeBackTo(seat, child);
        return;
      }
    }
  }

  private boolean isNext(long key) {
    return key < limit && Vertex.orderOf(key) < Vertex.orderOf(agenda.first());
  }

  /** Takes over what a child's advance has brought. */
  void collect(Seat seat, Instance child) {
    while (child.hasEmitted()) {
      int slot = child.takeEmitted();
      forward(seat.ports[slot], requireNonNull(child.valueAt(slot)));
    }
    comeBackTo(seat, child);
  }

  @Override
  void finish() {
    while (firstActive != END) {
      Instance child = requireNonNull(children[firstActive]);
      firstActive = child.nextActive;
      boolean wasQueued = child.nextTime != Ticks.NEVER;
      if (child instanceof PlannedInstance planned && planned.firstActive == END) {
        // The compiler does not inline recursion, and most active instances are leaves.
        planned.finishItself();
      } else {
        child.finish();
      }
      if (child.nextTime != Ticks.NEVER || wasQueued) {
        timetable.requeue(child);
      }
    }
    finishItself();
  }

  private void finishItself() {
    clearTag();
    if (modes != null) {
      timetable.endTag(now, run.microstep, this);
    } else {
      nextTime = timetable.firstTime();
      nextMicrostep = timetable.firstMicrostep();
    }
  }

  @Override
  void updateNext() {
    timetable.report(this);
  }

  @Override
  void shift(long time, long microsteps) {
    hasChanged = true;
    timetable.shift(time, microsteps, this);
    timetable.report(this);
  }

  /** The present tag in the time of one of its modes. */
  Tag localTag(int mode) {
    Tag tag = localTag();
    if (mode != Mode.NONE && mode != timetable.modes().current) {
      return timetable.modes().regions[mode].frozen;
    }
    return new Tag(timetable.timeIn(mode, tag.time()), tag.microstep());
  }

  Instance addChild(Member member, Object[] arguments) {
    if (member.index >= children.length) {
      children = Arrays.copyOf(children, 2 * member.index + 1);
    }
    Instance child = create(run, this, member, arguments);
    children[member.index] = child;
    return child;
  }

  /** Takes a child out, with its events. If it has started, it shuts down at this tag. */
  void removeChild(Member member) {
    Instance child = children[member.index];
    if (child != null) {
      children[member.index] = null;
      timetable.queueOf(member.mode).remove(Timetable.idOf(member));
      run.end(child);
      shutDownUnseated(child);
    }
  }

  void shutDownUnseated(Instance child) {
    if (leaving == null) {
      leaving = new ArrayList<>();
      agenda.add(plan.farewell.key);
    }
    leaving.add(child);
  }

  private void shutDownLeavers() {
    List<Instance> leavers = requireNonNull(leaving);
    for (Instance child : leavers) {
      if ((child.signals & Signals.STARTUP) == 0) {
        child.signals = Signals.ENDING;
        child.begin(child.layout.allAtOnce, timeIn(child.member.mode));
        child.advance(0);
        child.finish();
      }
      if (children[child.member.index] != child) {
        run.release(child);
      }
    }
    leaving = null;
  }

  @Override
  void forEach(Consumer<Instance> action) {
    action.accept(this);
    for (Instance child : children) {
      if (child != null) {
        child.forEach(action);
      }
    }
    if (leaving != null) {
      leaving.forEach(child -> child.forEach(action));
    }
  }
}
