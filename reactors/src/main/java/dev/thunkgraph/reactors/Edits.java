package dev.thunkgraph.reactors;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The net effect of one mutation on its reactor's structure, held back until it is judged. */
final class Edits {
  private static final int DESCRIPTION_LIMIT = 400;

  @SuppressWarnings("ArrayRecordComponent")
  private record Creation(Member member, Object[] arguments) {}

  private final PlannedInstance instance;
  private final ReactorClass type;
  private final Structure structure;

  /** Those from before the edits. */
  private final Plan[] plans;

  private final Map<String, Creation> created = new LinkedHashMap<>(4);
  private final Set<Member> deleted = new LinkedHashSet<>(4);

  /** By the endpoint that they lead to. */
  private final Map<Long, Wire> connected = new LinkedHashMap<>(4);

  private final Set<Wire> disconnected = new LinkedHashSet<>(4);

  /** Members that were created and deleted again, whose wires are yet to be dropped. */
  private final List<Member> abandoned = new ArrayList<>(0);

  /** By index: the members whose ports the edits have named. */
  private final Map<Integer, Member> named = new LinkedHashMap<>(4);

  Edits(PlannedInstance instance) {
    this.instance = instance;
    this.type = instance.layout.type;
    if (instance.structure == null) {
      instance.structure = new Structure(instance.layout);
    }
    structure = instance.structure;
    plans = structure.lower(instance.plan.order);
  }

  @Nullable Member find(String name) {
    Creation creation = created.get(name);
    Member member = creation != null ? creation.member : structure.byName.get(name);
    return member == null || deleted.contains(member) ? null : member;
  }

  List<Member> members() {
    List<Member> all = new ArrayList<>(structure.byName.values());
    all.removeIf(member -> member.mode != Mode.NONE || deleted.contains(member));
    created.values().forEach(creation -> all.add(creation.member));
    return all;
  }

  Member create(String name, ReactorClass childType, Object[] arguments) {
    if (find(name) != null) {
      throw type.error("it has a child " + name + " already");
    }
    Member member = structure.reserve(name, instance.run.program.layouts.of(childType, arguments));
    created.put(name, new Creation(member, arguments));
    return member;
  }

  void delete(Child child) {
    type.checkVisible(child, Mode.NONE, "a mutation");
    for (Member member :
        child.member != null
            ? List.of(child.member)
            : requireNonNull(instance.layout.banks.get(child))) {
      checkAlive(member);
      if (created.remove(member.name) != null) {
        abandoned.add(member);
        continue;
      }
      deleted.add(member);
      for (Plan plan : plans) {
        for (Vertex port : plan.seats[member.index].ports) {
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

  /** The channels of a port, whose children must be there. */
  private long[] endpointsOf(Port<?> port) {
    Child child = port.child;
    if (child != null && child.member != null) {
      checkAlive(child.member);
      named.put(child.member.index, child.member);
    }
    long[] endpoints = instance.layout.endpointsOf(port);
    for (int i = 0; child != null && child.member == null && i < endpoints.length; i++) {
      Member member = instance.layout.members.get(Wire.memberOf(endpoints[i]));
      checkAlive(member);
      named.put(member.index, member);
    }
    return endpoints;
  }

  void connect(Port<?> from, Port<?> to, @Nullable Span delay) {
    Connection connection = new Connection(type, Mode.NONE, List.of(from), List.of(to));
    connection.delay = delay;
    for (Wire wire : connection.wires(this::endpointsOf)) {
      Wire other = connected.put(wire.to, wire);
      if (other != null && isStanding(other)) {
        throw type.error(to + " has two writers: one mutation connects it twice");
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

  void disconnect(Port<?> to) {
    type.checkVisible(to, Mode.NONE, "a mutation");
    if (to.isSource()) {
      throw type.error("no connection ends at " + to + ": disconnect an output or a child's input");
    }
    for (long endpoint : endpointsOf(to)) {
      connected.remove(endpoint);
      Member member = named.get(Wire.memberOf(endpoint));
      if (member == null || structure.has(member)) {
        for (Plan plan : plans) {
          addIfWired(plan.at(endpoint));
        }
      }
    }
  }

  /** Makes all the edits, or none and returns why. */
  @Nullable String apply() {
    if (!deleted.isEmpty() || !abandoned.isEmpty()) {
      connected.values().removeIf(wire -> !isStanding(wire));
      abandoned.forEach(structure::remove);
    }
    if (created.size() + deleted.size() + connected.size() + disconnected.size() == 0) {
      return null;
    }
    Shape shape = shapeAfter();
    // A shape that is shared has been judged before.
    Plan[] shared = shape == null ? null : instance.layout.sharedPlans(shape);
    if (shared == null) {
      String objection = editOwnPlans();
      if (objection != null) {
        created.values().forEach(creation -> structure.remove(creation.member));
        return objection;
      }
      shared = shape == null ? null : instance.layout.share(shape);
    }
    if (shared != null) {
      instance.replan(structure.share(shared));
    }
    instance.run.recordMutation(instance, describe());
    commit();
    return null;
  }

  private @Nullable Shape shapeAfter() {
    Shape shape = structure.shape(instance.plan.order);
    if (shape != null) {
      for (Member member : deleted) {
        if (member.declaration == null) {
          shape.members.set(member.index, null);
        }
      }
      for (Creation creation : created.values()) {
        shape.members.set(creation.member.index, creation.member);
      }
      shape.wires.removeAll(disconnected);
      shape.wires.addAll(connected.values());
    }
    return shape;
  }

  /** Edits those of every mode, or none and returns why. */
  private @Nullable String editOwnPlans() {
    Plan[] own = structure.plansToEdit(instance.plan.order);
    if (own != plans) {
      instance.replan(own);
    }
    List<Replanning> attempts = new ArrayList<>(own.length);
    for (Plan plan : own) {
      Replanning attempt = attempt(plan);
      attempts.add(attempt);
      if (attempt.objection() != null) {
        attempts.forEach(Replanning::undo);
        return attempt.objection();
      }
    }
    for (Replanning attempt : attempts) {
      attempt.commit();
      for (Member member : deleted) {
        if (member.declaration == null) {
          attempt.unseat(member);
        }
      }
    }
    instance.replan(own);
    return null;
  }

  private Replanning attempt(Plan plan) {
    Replanning attempt = new Replanning(plan);
    for (Wire wire : disconnected) {
      if (wire.mode == Mode.NONE || wire.mode == plan.mode) {
        attempt.disconnect(wire);
      }
    }
    for (Creation creation : created.values()) {
      attempt.seat(creation.member);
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
      instance.timetable.forget(wire);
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
      Transitions.signal(instance, child, instance.signals & Signals.SHUTDOWN);
    }
  }

  private String describe() {
    StringBuilder text = new StringBuilder(128).append("mutation at ").append(instance.run.tag());
    int start = text.length();
    for (Wire wire : disconnected) {
      if (text.length() < DESCRIPTION_LIMIT) {
        describe(wire, text.append(", disconnect "));
      }
    }
    for (Member member : deleted) {
      if (text.length() < DESCRIPTION_LIMIT) {
        text.append(", delete ").append(member.name);
      }
    }
    for (Creation creation : created.values()) {
      if (text.length() < DESCRIPTION_LIMIT) {
        Member member = creation.member;
        text.append(", create ").append(member.layout.type.name).append(' ').append(member.name);
      }
    }
    for (Wire wire : connected.values()) {
      if (text.length() < DESCRIPTION_LIMIT) {
        describe(wire, text.append(", connect "));
      }
    }
    text.setCharAt(start, ':');
    if (text.length() >= DESCRIPTION_LIMIT) {
      int count = created.size() + deleted.size() + connected.size() + disconnected.size();
      text.append("; ").append(count).append(" edits in all");
    }
    return text.toString();
  }

  private void describe(Wire wire, StringBuilder text) {
    text.append(nameOf(wire.from)).append(" -> ").append(nameOf(wire.to));
  }

  private String nameOf(long endpoint) {
    int index = Wire.memberOf(endpoint);
    return index == Member.SELF
        ? instance.layout.nameOf(Wire.slotOf(endpoint))
        : requireNonNull(named.getOrDefault(index, structure.members.get(index)))
            .nameOf(Wire.slotOf(endpoint));
  }
}
