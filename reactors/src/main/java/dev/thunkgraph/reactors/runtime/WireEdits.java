package dev.thunkgraph.reactors.runtime;

import static java.util.Objects.requireNonNull;

import dev.thunkgraph.graph.steps.StructureEdit;
import dev.thunkgraph.reactors.model.ModeModel;
import dev.thunkgraph.reactors.plan.Member;
import dev.thunkgraph.reactors.plan.Wire;
import dev.thunkgraph.reactors.time.Ticks;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Describes the wires of an instance for the record. */
final class WireEdits {
  private WireEdits() {}

  /** {@code members} gives a child by its index. */
  static StructureEdit of(
      StructureEdit.Kind kind, Wire wire, Instance owner, IntFunction<@Nullable Member> members) {
    String detail =
        wire.delay == null ? "" : "after " + Ticks.format(wire.delay.ticks(owner.parameters));
    if (wire.mode != ModeModel.NONE) {
      detail = (detail + " in " + owner.layout.type.modes.get(wire.mode).name()).strip();
    }
    return new StructureEdit(
        kind, nameOf(wire.from, owner, members), nameOf(wire.to, owner, members), detail);
  }

  static List<StructureEdit> connecting(
      Collection<Wire> wires, Instance owner, IntFunction<@Nullable Member> members) {
    List<StructureEdit> edits = new ArrayList<>(wires.size());
    for (Wire wire : wires) {
      edits.add(of(StructureEdit.Kind.CONNECT, wire, owner, members));
    }
    return edits;
  }

  private static String nameOf(
      long endpoint, Instance owner, IntFunction<@Nullable Member> members) {
    int index = Wire.memberOf(endpoint);
    return index == Member.SELF
        ? owner.layout.nameOf(Wire.slotOf(endpoint))
        : requireNonNull(members.apply(index)).nameOf(Wire.slotOf(endpoint));
  }
}
