package dev.thunkgraph.reactors.plan;

import static java.util.Objects.requireNonNull;

import dev.thunkgraph.reactors.CausalityException;
import dev.thunkgraph.reactors.PortOrder;
import dev.thunkgraph.reactors.ProgramException;
import dev.thunkgraph.reactors.model.ClassModel;
import dev.thunkgraph.reactors.model.ModeModel;
import dev.thunkgraph.reactors.model.ReactionModel;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The order in which one reactor's work runs within a tag: a topologically sorted graph of its
 * ports, its reactions and its children's ports. There is a plan for each mode and port order.
 * Instances with the same layout and {@link StructureKey} share their plans.
 */
public final class ReactionPlan {
  final ClassLayout layout;
  public final int mode;
  public final PortOrder order;

  /** By id. */
  public Vertex[] vertices = new Vertex[8];

  /** By slot: the vertex at which a value of the reactor's own arrives. */
  public final Vertex[] slots;

  /** By reaction index; null for a reaction of another mode. */
  public final Vertex[] reactions;

  /** By member index; null for a child of another mode. */
  public ChildVertices[] children;

  public final Vertex childShutdown;

  /**
   * The input channels that its mutations read. Everything else runs after the mutations, and so
   * depends on these too.
   */
  public int[] inputsOfMutations = ChannelSets.NONE;

  /** As {@link #slots}, but the vertex of an input is one that comes after the mutations. */
  private final Vertex[] sources;

  private final ArrayDeque<Integer> freeIds = new ArrayDeque<>(0);
  private int count;

  /** The least order after the mutations. */
  private long floor;

  /**
   * A plan for each mode, or one if there is none.
   *
   * @param members by index, with nulls in the gaps
   * @throws ProgramException for a cycle, or a port with two writers
   */
  static ReactionPlan[] ofEachMode(
      ClassLayout layout,
      List<? extends @Nullable Member> members,
      Collection<Wire> wires,
      PortOrder order) {
    ReactionPlan[] plans = new ReactionPlan[Math.max(1, layout.type.modes.size())];
    CausalityException first = null;
    for (int mode = 0; mode < plans.length; mode++) {
      try {
        plans[mode] = new ReactionPlan(layout, members, wires, mode, order);
      } catch (ProgramException e) {
        if (first == null && e instanceof CausalityException cycle) {
          first = cycle;
        } else if (first == null) {
          throw e;
        } else if (e instanceof CausalityException cycle) {
          first.addCycles(cycle.cycles());
        }
      }
    }
    if (first != null) {
      throw first;
    }
    return plans;
  }

  private ReactionPlan(
      ClassLayout layout,
      List<? extends @Nullable Member> members,
      Collection<Wire> wires,
      int mode,
      PortOrder order) {
    this.layout = layout;
    this.mode = mode;
    this.order = order;
    slots = new Vertex[layout.slots];
    for (int slot = 0; slot < slots.length; slot++) {
      boolean isOutput = slot >= layout.inputs && slot < layout.channels;
      slots[slot] = add(isOutput ? Vertex.OUTPUT : Vertex.SOURCE, slot, null);
      if (slot < layout.inputs) {
        slots[slot].setOrder(Vertex.firstOrderOf(order.levelOf(slot)));
        slots[slot].inputs = new int[] {slot};
      }
    }
    sources = slots.clone();
    reactions = new Vertex[layout.reactions.length];
    children = new ChildVertices[members.size()];
    addMutations();
    childShutdown = add(Vertex.CHILD_SHUTDOWN, 0, null);
    for (Member member : members) {
      if (member != null && (member.mode == ModeModel.NONE || member.mode == mode)) {
        addChild(member);
      }
    }
    addReactions();
    for (Wire wire : wires) {
      if (wire.mode == ModeModel.NONE || wire.mode == mode) {
        checkUnwritten(wire);
        link(wire, arrivalFor(wire));
      }
    }
    sort();
  }

  public boolean hasMutations() {
    return floor > 0;
  }

  static ProgramException tooLarge(ClassModel type) {
    return type.error(
        "one reactor may hold " + Vertex.MAX_COUNT + " children and channels: nest them");
  }

  Vertex add(int kind, int slot, @Nullable ChildVertices childVertices) {
    if (freeIds.isEmpty() && count == Vertex.MAX_COUNT) {
      throw tooLarge(layout.type);
    }
    Vertex vertex =
        new Vertex(freeIds.isEmpty() ? count++ : freeIds.pop(), kind, slot, childVertices);
    if (vertex.id == vertices.length) {
      vertices = Arrays.copyOf(vertices, 2 * vertex.id);
    }
    vertices[vertex.id] = vertex;
    return vertex;
  }

  /** Frees the id of a vertex that nothing leads to any more. */
  void discard(Vertex vertex) {
    vertices[vertex.id] = null;
    freeIds.push(vertex.id);
  }

  ChildVertices addChild(Member member) {
    if (member.index >= children.length) {
      children = Arrays.copyOf(children, 2 * member.index + 1);
    }
    children[member.index] = new ChildVertices(member, this);
    return children[member.index];
  }

  /** Mutations read only the reactor's own slots, so their orders are known at once. */
  private void addMutations() {
    List<int[]> waitedFor = new ArrayList<>(0);
    for (ReactionModel mutation : layout.reactions) {
      if (mutation.isMutation() && mutation.belongsTo(mode)) {
        Vertex vertex = addReaction(mutation);
        for (Vertex source : vertex.before) {
          floor = Math.max(floor, source.order() + 1);
          waitedFor.add(source.inputs);
          source.after.clear();
        }
        vertex.before.clear();
        vertex.setOrder(floor++);
      }
    }
    if (floor > 0) {
      inputsOfMutations = ChannelSets.union(waitedFor);
      for (int slot = 0; slot < layout.inputs; slot++) {
        sources[slot] = add(Vertex.SOURCE, slot, null);
        sources[slot].setOrder(Math.max(floor, slots[slot].order() + 1));
        sources[slot].inputs = slots[slot].inputs;
        slots[slot].feed(sources[slot]);
      }
    }
  }

  private void addReactions() {
    Vertex previous = null;
    for (ReactionModel reaction : layout.reactions) {
      if (!reaction.isMutation() && reaction.belongsTo(mode)) {
        Vertex vertex = addReaction(reaction);
        if (previous != null) {
          previous.precede(vertex);
        }
        previous = vertex;
      }
    }
  }

  private Vertex addReaction(ReactionModel reaction) {
    Vertex vertex = add(Vertex.REACTION, reaction.index(), null);
    vertex.reaction = reaction;
    vertex.declaration = reaction.declaration();
    vertex.plainBody =
        reaction.isMutation() || reaction.deadline() != null ? null : reaction.body();
    reactions[reaction.index()] = vertex;
    for (ReactionModel.Use trigger : reaction.triggers()) {
      for (Vertex source : verticesOf(trigger)) {
        source.precede(vertex);
        if (reaction.mode() == ModeModel.NONE || reaction.mode() == mode) {
          source.feed(vertex);
        }
      }
    }
    for (ReactionModel.Use element : reaction.sources()) {
      verticesOf(element).forEach(source -> source.precede(vertex));
    }
    for (ReactionModel.Use effect : reaction.effects()) {
      for (Vertex target : effect.isPort() ? verticesOf(effect) : List.<Vertex>of()) {
        vertex.precede(target);
        target.writer = target.writer == null ? reaction : target.writer;
      }
    }
    return vertex;
  }

  private List<Vertex> verticesOf(ReactionModel.Use element) {
    if (element.mode() != ModeModel.NONE && element.mode() != mode) {
      return List.of();
    }
    if (!element.isPort()) {
      return List.of(slots[layout.firstSlot[element.id()]]);
    }
    List<Vertex> found = new ArrayList<>(layout.widths[element.id()]);
    for (long endpoint : layout.endpoints[element.id()]) {
      found.add(at(endpoint));
    }
    return found;
  }

  public Vertex at(long endpoint) {
    int member = Wire.memberOf(endpoint);
    return (member == Member.SELF ? sources : children[member].ports)[Wire.slotOf(endpoint)];
  }

  /**
   * Maps a ready vertex of the plan from before a mutation to the same vertex in this plan, or to
   * null if the mutation has removed it. No child has begun by then, so no child's port is ready.
   */
  public @Nullable Vertex counterpart(Vertex due, ReactionPlan before) {
    return switch (due.kind) {
      case Vertex.SOURCE, Vertex.OUTPUT ->
          (before.slots[due.slot] == due ? slots : sources)[due.slot];
      case Vertex.REACTION -> reactions[due.slot];
      case Vertex.CHILD_START -> children[due.member] == null ? null : children[due.member].start;
      case Vertex.ARRIVAL -> arrivalOf(requireNonNull(due.wire));
      case Vertex.CHILD_SHUTDOWN -> childShutdown;
      default -> throw new IllegalStateException(before.nameOf(due) + " is due before a mutation");
    };
  }

  private @Nullable Vertex arrivalOf(Wire wire) {
    int member = Wire.memberOf(wire.to);
    boolean hasVertices = member == Member.SELF || children[member] != null;
    return hasVertices && wire.equals(at(wire.to).wire) ? at(wire.to).feeder : null;
  }

  void checkUnwritten(Wire wire) {
    Vertex target = at(wire.to);
    Wire other = target.wire;
    if (other != null || target.writer != null) {
      throw layout.type.error(
          nameOf(target)
              + " has two writers"
              + inMode()
              + ": "
              + (other != null ? nameOf(at(other.from)) : target.writer)
              + " and "
              + nameOf(at(wire.from)));
    }
  }

  /** A new vertex at which the values of a delayed wire arrive; null if the wire has no delay. */
  @Nullable Vertex arrivalFor(Wire wire) {
    if (wire.delay == null) {
      return null;
    }
    Vertex arrival = add(Vertex.ARRIVAL, 0, null);
    arrival.wire = wire;
    arrival.setOrder(floor);
    return arrival;
  }

  void link(Wire wire, @Nullable Vertex arrival) {
    Vertex feeder = arrival == null ? at(wire.from) : arrival;
    Vertex target = at(wire.to);
    if (arrival != null) {
      at(wire.from).feed(arrival);
    }
    feeder.feed(target);
    feeder.precede(target);
    target.wire = wire;
    target.feeder = feeder;
  }

  /** Undoes {@link #link}, and returns the wire's arrival vertex if it has one. */
  @Nullable Vertex unlink(Wire wire) {
    Vertex target = at(wire.to);
    Vertex feeder = requireNonNull(target.feeder);
    feeder.stopFeeding(target);
    feeder.stopPreceding(target);
    target.wire = null;
    target.feeder = null;
    if (wire.delay == null) {
      return null;
    }
    at(wire.from).stopFeeding(feeder);
    return feeder;
  }

  /**
   * Recomputes a vertex's order and inputs from its predecessors. Returns whether either has
   * changed.
   */
  boolean derive(Vertex vertex) {
    if (vertex.kind == Vertex.SOURCE || (vertex.reaction != null && vertex.reaction.isMutation())) {
      return false;
    }
    long least = floor;
    int[] inputs = ChannelSets.NONE;
    boolean differ = false;
    for (int i = 0; i < vertex.before.size(); i++) {
      Vertex earlier = vertex.before.get(i);
      least = Math.max(least, earlier.order() + 1);
      if (earlier.inputs.length > 0) {
        differ |= inputs.length > 0 && inputs != earlier.inputs;
        inputs = earlier.inputs;
      }
    }
    if (differ) {
      inputs = ChannelSets.union(vertex.before.stream().map(earlier -> earlier.inputs).toList());
    }
    boolean hasChanged = least != vertex.order() || !Arrays.equals(inputs, vertex.inputs);
    vertex.setOrder(least);
    vertex.inputs = inputs;
    return hasChanged;
  }

  /** Sorts the graph topologically, and then computes the port order of each child. */
  private void sort() {
    ArrayDeque<Vertex> ready = new ArrayDeque<>(count);
    for (int id = 0; id < count; id++) {
      vertices[id].mark = vertices[id].before.size();
      if (vertices[id].mark == 0) {
        ready.add(vertices[id]);
      }
    }
    for (Vertex vertex = ready.poll(); vertex != null; vertex = ready.poll()) {
      derive(vertex);
      for (Vertex next : vertex.after) {
        if (--next.mark == 0) {
          ready.add(next);
        }
      }
    }
    for (int id = 0; id < count; id++) {
      if (vertices[id].mark != 0) {
        CausalityException first = cycleBefore(vertices[id]);
        List<Vertex> unplaced =
            Arrays.stream(vertices, 0, count).filter(it -> it.mark != 0).toList();
        first.addCycles(CycleCover.among(unplaced).stream().map(this::cycleOf).toList());
        throw first;
      }
    }
    for (ChildVertices childVertices : children) {
      if (childVertices != null) {
        childVertices.project();
      }
    }
  }

  /**
   * Finds a cycle. Each vertex that the sort could not place has an unplaced predecessor, so a walk
   * backwards must repeat.
   */
  private CausalityException cycleBefore(Vertex left) {
    Set<Vertex> seen = new LinkedHashSet<>();
    Vertex at = left;
    while (seen.add(at)) {
      at = at.before.stream().filter(earlier -> earlier.mark != 0).findFirst().orElseThrow();
    }
    List<Vertex> path = new ArrayList<>(seen);
    List<Vertex> cycle = path.subList(path.indexOf(at), path.size());
    Collections.reverse(cycle);
    return cycleOf(cycle);
  }

  CausalityException cycleOf(List<Vertex> cycle) {
    List<String> ports = new ArrayList<>();
    for (Vertex vertex : cycle) {
      if (vertex.kind == Vertex.CHILD_INPUT || vertex.kind == Vertex.CHILD_OUTPUT) {
        ports.add(nameOf(vertex));
      }
    }
    Collections.rotate(ports, -ports.indexOf(Collections.min(ports)));
    return new CausalityException(layout.type.declaration, mode, ports);
  }

  String nameOf(Vertex port) {
    return port.childVertices == null
        ? layout.nameOf(port.slot)
        : port.childVertices.member.nameOf(port.slot);
  }

  private String inMode() {
    return layout.type.modes.isEmpty() ? "" : " in mode " + layout.type.modes.get(mode);
  }
}
