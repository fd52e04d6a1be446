package dev.thunkgraph.reactors.plan;

import com.google.common.primitives.Ints;
import dev.thunkgraph.reactors.PortOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/**
 * The vertices that stand for one child in its parent's {@link ReactionPlan}: its start and its
 * ports. The edges among them are the child's causality interface; the plan knows nothing else of
 * it.
 */
public final class ChildVertices {
  final Member member;

  /** A copy of the member's index. */
  final int index;

  public final int mode;

  public final Vertex start;

  /** One vertex for each channel, by the child's slot. */
  public final Vertex[] ports;

  final List<Vertex> junctions = new ArrayList<>(0);

  /** The order in which the child's inputs become known, which follows from the parent's plan. */
  public PortOrder order;

  /** For each level of that order, the key of the step that advances the child to it. */
  public long[] steps = {};

  /** Whether the order of an input has changed since {@link #project} last ran. */
  boolean hasMoved;

  ChildVertices(Member member, ReactionPlan plan) {
    ClassLayout layout = member.layout;
    this.member = member;
    this.index = member.index;
    this.mode = member.mode;
    this.order = layout.allAtOnce;
    this.ports = new Vertex[layout.channels];
    this.start = plan.add(Vertex.CHILD_START, 0, this);
    for (int slot = 0; slot < ports.length; slot++) {
      int kind = slot < layout.inputs ? Vertex.CHILD_INPUT : Vertex.CHILD_OUTPUT;
      ports[slot] = plan.add(kind, slot, this);
    }

    int[] joined = ChannelSets.NONE;
    for (int output = 0; output < layout.dependencies.length; output++) {
      int[] inputs = layout.dependencies[output];
      Vertex port = ports[layout.inputs + output];
      if (inputs.length <= 1) {
        (inputs.length == 0 ? start : ports[inputs[0]]).precede(port);
        continue;
      }
      if (!Arrays.equals(inputs, joined)) {
        joined = inputs;
        Vertex junction = plan.add(Vertex.JUNCTION, 0, this);
        junctions.add(junction);
        for (int input : inputs) {
          ports[input].precede(junction);
        }
      }
      junctions.get(junctions.size() - 1).precede(port);
    }
  }

  /** All its vertices, each after those that it depends on. */
  void forEachVertex(Consumer<Vertex> action) {
    action.accept(start);
    for (int slot = 0; slot < ports.length; slot++) {
      if (slot == member.layout.inputs) {
        junctions.forEach(action);
      }
      action.accept(ports[slot]);
    }
  }

  /**
   * Computes the child's port order, with one level for each distinct order among its start and its
   * inputs.
   */
  void project() {
    ClassLayout layout = member.layout;
    long[] keys = new long[layout.inputs + 1];
    for (int input = 0; input < layout.inputs; input++) {
      keys[input + 1] = ports[input].key;
    }
    keys[0] = start.key;
    Arrays.sort(keys, 1, keys.length);
    int count = 1;
    for (long key : keys) {
      if (Vertex.orderOf(key) != Vertex.orderOf(keys[count - 1])) {
        keys[count++] = key;
      }
    }
    if (count > PortOrder.MAX_LEVEL) {
      throw layout.type.error("its inputs arrive in more than " + PortOrder.MAX_LEVEL + " rounds");
    }
    steps = Arrays.copyOf(keys, count);
    int[] levels = new int[layout.inputs];
    boolean differs = false;
    for (int input = 0; input < levels.length; input++) {
      Vertex port = ports[input];
      int found = port.order() == start.order() ? 0 : Arrays.binarySearch(steps, port.key);
      port.level = found >= 0 ? found : -found - 2;

      levels[input] = port.level;
      differs |= port.level != order.levelOf(input);
    }
    if (differs) {
      order = layout.intern(PortOrder.of(Ints.asList(levels)));
    }
    junctions.forEach(ChildVertices::inheritLevel);
    for (int slot = layout.inputs; slot < ports.length; slot++) {
      inheritLevel(ports[slot]);
    }
    hasMoved = false;
  }

  private static void inheritLevel(Vertex vertex) {
    vertex.level = 0;
    for (Vertex earlier : vertex.before) {
      vertex.level = Math.max(vertex.level, earlier.level);
    }
  }
}
