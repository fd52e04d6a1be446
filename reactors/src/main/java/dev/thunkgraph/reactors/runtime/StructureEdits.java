package dev.thunkgraph.reactors.runtime;

import dev.thunkgraph.graph.steps.StructureEdit;
import dev.thunkgraph.reactors.model.ClassModel;
import dev.thunkgraph.reactors.model.ConnectionModel;
import dev.thunkgraph.reactors.model.ModeModel;
import dev.thunkgraph.reactors.model.PortReference;
import dev.thunkgraph.reactors.model.SignalBits;
import dev.thunkgraph.reactors.plan.ConnectionWiring;
import dev.thunkgraph.reactors.plan.InstanceStructure;
import dev.thunkgraph.reactors.plan.Member;
import dev.thunkgraph.reactors.plan.PlanEdit;
import dev.thunkgraph.reactors.plan.ReactionPlan;
import dev.thunkgraph.reactors.plan.StructureKey;
import dev.thunkgraph.reactors.plan.Vertex;
import dev.thunkgraph.reactors.plan.Wire;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * The children and wires that one mutation creates and removes. They are collected while its body
 * runs, and then applied together, or not at all if they would break causality.
 */
public final class StructureEdits {

  @SuppressWarnings("ArrayRecordComponent")
  private record Creation(Member member, Object[] arguments) {}

  private final DefinedInstance instance;
  private final ClassModel type;
  private final InstanceStructure structure;

  /** The instance's plans from before the edits. */
  private final ReactionPlan[] plans;

  private final Map<String, Creation> created = new LinkedHashMap<>(4);
  private final Set<Member> deleted = new LinkedHashSet<>(4);

  /** By the endpoint that they lead to. */
  private final Map<Long, Wire> connected = new LinkedHashMap<>(4);

  private final Set<Wire> disconnected = new LinkedHashSet<>(4);

  /** Members that were created and deleted again, whose wires are yet to be dropped. */
  private final List<Member> abandoned = new ArrayList<>(0);

  /** By index: the members whose ports the edits have named. */
  private final Map<Integer, Member> named = new LinkedHashMap<>(4);

  StructureEdits(DefinedInstance instance) {
    this.instance = instance;
    this.type = instance.layout.type;
    if (instance.structure == null) {
      instance.structure = new InstanceStructure(instance.layout);
    }
    structure = instance.structure;
    plans = structure.plansFor(instance.plan.order);
  }

  public @Nullable Member find(String name) {
    Creation creation = created.get(name);
    Member member = creation != null ? creation.member : structure.byName.get(name);
    return member == null || deleted.contains(member) ? null : member;
  }

  public List<Member> members() {
    List<Member> all = new ArrayList<>(structure.byName.values());
    all.removeIf(member -> member.mode != ModeModel.NONE || deleted.contains(member));
    created.values().forEach(creation -> all.add(creation.member));
    return all;
  }

  public Member create(String name, ClassModel childType, Object[] arguments) {
    if (find(name) != null) {
      throw type.error("it has a child " + name + " already");
    }
    Member member =
        structure.reserve(name, instance.run.program.layouts().of(childType, arguments));
    created.put(name, new Creation(member, arguments));
    return member;
  }

  public void delete(List<Member> members) {
    for (Member member : members) {
      checkAlive(member);
      if (created.remove(member.name) != null) {
        abandoned.add(member);
        continue;
      }
      deleted.add(member);
      for (ReactionPlan plan : plans) {
        for (Vertex port : plan.children[member.index].ports) {
          addIfWired(port);
          for (int i = 0; i < port.feedCount; i++) {
            addIfWired(port.feeds[i]);
          }
        }
      }
    }
  }

  private void addIfWired(Vertex vertex) {
    if (vertex.wire != null) {
      disconnected.add(vertex.wire);
    }
  }

  private void checkAlive(Member member) {
    if (find(member.name) != member) {
      throw type.error("the child " + member.name + " is deleted, or is another instance's");
    }
  }

  /** The endpoints of a port's channels. It throws if a child that they belong to is deleted. */
  private long[] endpointsOf(PortReference port, @Nullable Member holder) {
    if (holder != null) {
      checkAlive(holder);
      named.put(holder.index, holder);
    }
    long[] endpoints = instance.layout.endpointsOf(port, holder);
    for (int i = 0; port.childId() != 0 && i < endpoints.length; i++) {
      Member member = instance.layout.members.get(Wire.memberOf(endpoints[i]));
      checkAlive(member);
      named.put(member.index, member);
    }
    return endpoints;
  }

  /**
   * Adds a connection between two ports. {@code from} and {@code to} are the children that have
   * them, if a mutation created those or looked them up.
   */
  public void connect(ConnectionModel connection, @Nullable Member from, @Nullable Member to) {
    for (Wire wire :
        new ConnectionWiring(type, connection)
            .wires(port -> endpointsOf(port, from), port -> endpointsOf(port, to))) {
      Wire other = connected.put(wire.to, wire);
      if (other != null && isStanding(other)) {
        throw type.error(
            connection.to().get(0) + " has two writers: one mutation connects it twice");
      }
    }
  }

  private boolean isStanding(Wire wire) {
    return isStanding(wire.from) && isStanding(wire.to);
  }

  private boolean isStanding(long endpoint) {
    Member member = named.get(Wire.memberOf(endpoint));
    return member == null || find(member.name) == member;
  }

  public void disconnect(PortReference to, @Nullable Member holder) {
    for (long endpoint : endpointsOf(to, holder)) {
      connected.remove(endpoint);
      Member member = named.get(Wire.memberOf(endpoint));
      if (member == null || structure.has(member)) {
        for (ReactionPlan plan : plans) {
          addIfWired(plan.at(endpoint));
        }
      }
    }
  }

  /** Applies all the edits and returns null, or applies none and returns the reason. */
  @Nullable String apply() {
    if (!deleted.isEmpty() || !abandoned.isEmpty()) {
      connected.values().removeIf(wire -> !isStanding(wire));
      abandoned.forEach(structure::remove);
    }
    if (created.size() + deleted.size() + connected.size() + disconnected.size() == 0) {
      return null;
    }
    StructureKey key = keyAfterEdits();
    // A structure that has shared plans has been checked before.
    ReactionPlan[] shared = key == null ? null : instance.layout.sharedPlans(key);
    if (shared == null) {
      String objection = editOwnPlans();
      if (objection != null) {
        created.values().forEach(creation -> structure.remove(creation.member));
        return objection;
      }
      shared = key == null ? null : instance.layout.share(key);
    }
    if (shared != null) {
      instance.replan(structure.share(shared));
    }
    instance.run.recordMutation(instance, instance.run.recordLimit == 0 ? List.of() : toEdits());
    commit();
    return null;
  }

  private @Nullable StructureKey keyAfterEdits() {
    StructureKey key = structure.key(instance.plan.order);
    if (key != null) {
      for (Member member : deleted) {
        if (member.declaration == null) {
          key.members.set(member.index, null);
        }
      }
      for (Creation creation : created.values()) {
        key.members.set(creation.member.index, creation.member);
      }
      key.wires.removeAll(disconnected);
      key.wires.addAll(connected.values());
    }
    return key;
  }

  /** Edits the plans of all modes and returns null, or edits none and returns the reason. */
  private @Nullable String editOwnPlans() {
    ReactionPlan[] own = structure.plansToEdit(instance.plan.order);
    if (own != plans) {
      instance.replan(own);
    }
    List<PlanEdit> attempts = new ArrayList<>(own.length);
    for (ReactionPlan plan : own) {
      PlanEdit attempt = attempt(plan);
      attempts.add(attempt);
      if (attempt.objection() != null) {
        attempts.forEach(PlanEdit::undo);
        return attempt.objection();
      }
    }
    for (PlanEdit attempt : attempts) {
      attempt.commit();
      for (Member member : deleted) {
        if (member.declaration == null) {
          attempt.removeChild(member);
        }
      }
    }
    instance.replan(own);
    return null;
  }

  private PlanEdit attempt(ReactionPlan plan) {
    PlanEdit attempt = new PlanEdit(plan);
    for (Wire wire : disconnected) {
      if (wire.mode == ModeModel.NONE || wire.mode == plan.mode) {
        attempt.disconnect(wire);
      }
    }
    for (Creation creation : created.values()) {
      attempt.addChild(creation.member);
    }
    for (Wire wire : connected.values()) {
      if (attempt.objection() == null) {
        attempt.connect(wire);
      }
    }
    return attempt;
  }

  private void commit() {
    structure.hasChanged = true;
    structure.isMutated = true;
    for (Wire wire : disconnected) {
      structure.wires.remove(wire);
      instance.events.dropEventsOf(wire);
    }
    for (Wire wire : connected.values()) {
      structure.wires.add(wire);
    }
    for (Member member : deleted) {
      instance.removeChild(member);
      structure.remove(member);
    }
    for (Creation creation : created.values()) {
      structure.add(creation.member);
      Instance child = instance.addChild(creation.member, creation.arguments);
      TagStart.signal(instance, child, instance.signals & SignalBits.SHUTDOWN);
    }
  }

  private List<StructureEdit> toEdits() {
    IntFunction<@Nullable Member> members =
        index -> named.getOrDefault(index, structure.members.get(index));
    List<StructureEdit> edits = new ArrayList<>();
    for (Wire wire : disconnected) {
      edits.add(WireEdits.of(StructureEdit.Kind.DISCONNECT, wire, instance, members));
    }
    for (Member member : deleted) {
      edits.add(new StructureEdit(StructureEdit.Kind.DELETE, member.name, "", ""));
    }
    for (Creation creation : created.values()) {
      Member member = creation.member;
      edits.add(
          new StructureEdit(StructureEdit.Kind.CREATE, member.name, member.layout.type.name, ""));
    }
    edits.addAll(WireEdits.connecting(connected.values(), instance, members));
    return edits;
  }
}
