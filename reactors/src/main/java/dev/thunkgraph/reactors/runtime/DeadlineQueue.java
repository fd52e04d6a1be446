package dev.thunkgraph.reactors.runtime;

import static java.util.Objects.requireNonNull;

import dev.thunkgraph.reactors.model.Delay;
import dev.thunkgraph.reactors.model.ReactionModel;
import dev.thunkgraph.reactors.plan.ChildVertices;
import dev.thunkgraph.reactors.plan.ReactionPlan;
import dev.thunkgraph.reactors.plan.Vertex;
import dev.thunkgraph.reactors.time.Ticks;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.Queue;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Orders one instance's work by earliest deadline, in a program that has deadlines.
 *
 * <p>Each vertex inherits the earliest deadline among the reactions that wait for it, in this
 * instance or any other. So no vertex has a later deadline than its successors, and the order by
 * deadline and then by key is as valid as that by key alone. The instance's {@link ReadyQueue} only
 * collects keys, which {@link #admit} moves here. A child stands in its parent's queue with its
 * most urgent entry, and is advanced only through the work that has that deadline.
 *
 * <p>An instance whose plan changes is <em>stale</em>. Every advance then returns, and the root
 * passes the deadlines on before anything else runs.
 */
final class DeadlineQueue {
  private static final long NONE = Ticks.NEVER;

  private record Entry(long deadline, long key) implements Comparable<Entry> {
    @Override
    public int compareTo(Entry other) {
      return deadline != other.deadline
          ? Long.compare(deadline, other.deadline)
          : Long.compare(key, other.key);
    }
  }

  private record Inheritance(DeadlineQueue queue, Vertex vertex, long deadline) {}

  private final DefinedInstance instance;

  /** Those of the whole run. */
  private final Queue<DeadlineQueue> stale;

  private final TreeSet<Entry> entries = new TreeSet<>();

  /** By vertex id; null while no vertex has a deadline. */
  private long @Nullable [] inherited;

  /**
   * The earliest deadline that it or an instance beneath it has had. Its mutations inherit that.
   */
  private long earliest = NONE;

  /** The deadline of the entry that is running. */
  private long running;

  /** The least key that waits for an input which the root has not been granted yet. */
  private long horizon;

  DeadlineQueue(DefinedInstance instance, Queue<DeadlineQueue> stale) {
    this.instance = instance;
    this.stale = stale;
    stale.add(this);
  }

  /** Forgets the deadlines of a plan that has been replaced or edited. */
  void invalidate() {
    inherited = null;
    stale.add(this);
  }

  /** The root runs all its work up to a level, and a child only what its parent now runs. */
  void advance(int level) {
    DefinedInstance parent = instance.parent;
    if (parent != null) {
      runUpTo(Vertex.keyAfter(level), of(parent).running);
      // That makes the parent look at this queue again.
      if (!entries.isEmpty()) {
        instance.ready.add(requireNonNull(entries.pollFirst()).key);
      }
      return;
    }
    horizon = Vertex.keyAfter(level);
    do {
      refreshAll();
      runUpTo(horizon, NONE);
    } while (!stale.isEmpty());
  }

  private void runUpTo(long end, long deadline) {
    for (admit(); stale.isEmpty() && !entries.isEmpty(); admit()) {
      Entry first = entries.first();
      if (first.deadline > deadline || first.key >= end) {
        return;
      }
      running = first.deadline;
      Vertex vertex = take();
      if (vertex.reaction != null && vertex.reaction.isMutation()) {
        // The mutation changes the keys of what is ready.
        withdraw();
      }
      instance.execute(vertex);
    }
  }

  /** Whether the next entry is a step that can run beside this one. */
  boolean hasStepBeside(Vertex step) {
    Entry first = entries.isEmpty() || !stale.isEmpty() ? null : entries.first();
    return first != null && first.deadline == running && instance.isStepBeside(first.key, step);
  }

  Vertex take() {
    return vertexOf(requireNonNull(entries.pollFirst()).key);
  }

  /** Gives the ready vertices their deadlines. Children begin here, so that theirs are known. */
  private void admit() {
    DefinedInstance parent = instance.parent;
    if (parent != null) {
      int found = Arrays.binarySearch(placeIn(parent).steps, of(parent).horizon - 1);
      horizon = Vertex.keyAfter(found >= 0 ? found : -found - 2);
    }
    while (instance.ready.first() < horizon) {
      Vertex vertex = vertexOf(instance.ready.take());
      if (vertex.childVertices == null) {
        entries.add(new Entry(deadlineOf(vertex), vertex.key));
      } else {
        admitStep(vertex);
      }
    }
  }

  private void admitStep(Vertex step) {
    Instance child = instance.children[step.member];
    ChildVertices vertices = step.childVertices();
    if (child instanceof NativeInstance) {
      entries.add(new Entry(deadlineOfNative(vertices, step.level), step.key));
    } else if (child != null && !child.isActive && instance.plan.hasMutations()) {
      entries.add(new Entry(earliest, step.key));
    } else if (instance.activate(step) instanceof DefinedInstance begun) {
      DeadlineQueue inner = of(begun);
      inner.admit();
      if (!inner.entries.isEmpty()) {
        Entry first = inner.entries.first();
        entries.add(new Entry(first.deadline, vertices.steps[Vertex.levelOf(first.key)]));
      }
      instance.queueNextStep(vertices, begun);
    }
  }

  /** A native child takes its levels in order, so each waits for all that come before it. */
  private long deadlineOfNative(ChildVertices child, int level) {
    long deadline = NONE;
    for (Vertex port : child.ports) {
      if (port.kind != Vertex.CHILD_INPUT && port.level >= level) {
        deadline = Math.min(deadline, deadlineOf(port));
      }
    }
    return deadline;
  }

  /** Moves the entries back, to be admitted again. */
  private void withdraw() {
    entries.forEach(entry -> instance.ready.add(entry.key));
    entries.clear();
  }

  private void refreshAll() {
    // All plans are chosen first, since deadlines pass into them from both sides.
    Set<DeadlineQueue> all = new LinkedHashSet<>();
    for (DeadlineQueue queue; (queue = stale.poll()) != null; ) {
      if (!queue.instance.hasLeftGraph && all.add(queue) && queue.instance.plan == null) {
        ChildVertices place = queue.place();
        queue.instance.choosePlan(place == null ? queue.instance.layout.allAtOnce : place.order);
      }
    }
    ArrayDeque<Inheritance> pending = new ArrayDeque<>();
    all.forEach(queue -> queue.seed(pending));
    for (Inheritance next; (next = pending.poll()) != null; ) {
      next.queue.inherit(next.vertex, next.deadline, pending);
    }
  }

  /** Lists the deadlines that a new plan gets from its reactions, its parent and its children. */
  private void seed(Queue<Inheritance> pending) {
    ReactionPlan plan = instance.plan;
    for (ReactionModel reaction : instance.layout.reactions) {
      Delay deadline = reaction.deadline();
      if (deadline != null && reaction.belongsTo(plan.mode)) {
        pass(plan.reactions[reaction.index()], deadline.ticks(instance.parameters), pending);
      }
    }
    ChildVertices place = place();
    for (int slot = instance.layout.inputs; place != null && slot < place.ports.length; slot++) {
      long deadline = of(requireNonNull(instance.parent)).deadlineOf(place.ports[slot]);
      pass(plan.slots[slot], deadline, pending);
    }
    if (earliest == NONE) {
      return;
    }
    passToMutations(pending);
    for (Instance child : instance.children) {
      if (child instanceof DefinedInstance defined) {
        for (int slot = 0; slot < defined.layout.inputs; slot++) {
          of(defined).passToParent(slot, pending);
        }
      }
    }
  }

  private void pass(Vertex to, long deadline, Queue<Inheritance> pending) {
    if (deadline < deadlineOf(to)) {
      pending.add(new Inheritance(this, to, deadline));
    }
  }

  private void passToParent(int input, Queue<Inheritance> pending) {
    ChildVertices place = place();
    if (place != null && inherited != null) {
      of(requireNonNull(instance.parent))
          .pass(place.ports[input], deadlineOf(instance.plan.slots[input]), pending);
    }
  }

  /** All else in an instance waits for its mutations. */
  private void passToMutations(Queue<Inheritance> pending) {
    ReactionPlan plan = instance.plan;
    for (ReactionModel reaction : instance.layout.reactions) {
      if (reaction.isMutation() && reaction.belongsTo(plan.mode)) {
        pass(plan.reactions[reaction.index()], earliest, pending);
      }
    }
    for (int input : plan.inputsOfMutations) {
      pass(plan.slots[input], earliest, pending);
    }
  }

  private void inherit(Vertex vertex, long deadline, Queue<Inheritance> pending) {
    if (deadline >= deadlineOf(vertex)) {
      return;
    }
    if (inherited == null) {
      inherited = new long[instance.plan.vertices.length];
      Arrays.fill(inherited, NONE);
    }
    inherited[Vertex.idOf(vertex.key)] = deadline;
    readmit();
    for (DefinedInstance at = instance; at != null && deadline < of(at).earliest; at = at.parent) {
      of(at).earliest = deadline;
      of(at).passToMutations(pending);
    }
    vertex.before.forEach(earlier -> pass(earlier, deadline, pending));
    if (vertex.kind == Vertex.SOURCE && vertex.slot < instance.layout.inputs) {
      // A plan with mutations has a second vertex for each input, which comes after them.
      pass(instance.plan.slots[vertex.slot], deadline, pending);
      passToParent(vertex.slot, pending);
    } else if (vertex.kind == Vertex.CHILD_OUTPUT) {
      passToChild(vertex, deadline, pending);
    }
  }

  private void passToChild(Vertex output, long deadline, Queue<Inheritance> pending) {
    Instance child = instance.children[output.member];
    if (child instanceof DefinedInstance defined) {
      of(defined).pass(defined.plan.slots[output.slot], deadline, pending);
    } else if (child != null) {
      for (Vertex port : output.childVertices().ports) {
        if (port.kind == Vertex.CHILD_INPUT && port.level <= output.level) {
          pass(port, deadline, pending);
        }
      }
    }
  }

  /** Has its entries sorted anew, here and in each ancestor. */
  private void readmit() {
    if (!entries.isEmpty()) {
      withdraw();
      for (DefinedInstance at = instance; at.parent != null; at = at.parent) {
        at.parent.ready.add(of(at).placeIn(at.parent).start.key);
      }
    }
  }

  private long deadlineOf(Vertex vertex) {
    return inherited == null ? NONE : inherited[Vertex.idOf(vertex.key)];
  }

  private Vertex vertexOf(long key) {
    return instance.plan.vertices[Vertex.idOf(key)];
  }

  /** Its vertices in its parent's plan; null for the root, and in an inactive mode. */
  private @Nullable ChildVertices place() {
    return instance.parent == null ? null : placeIn(instance.parent);
  }

  private ChildVertices placeIn(DefinedInstance parent) {
    return parent.plan.children[instance.member.index];
  }

  private static DeadlineQueue of(DefinedInstance instance) {
    return requireNonNull(instance.deadlines);
  }
}
