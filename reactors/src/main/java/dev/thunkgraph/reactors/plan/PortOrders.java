package dev.thunkgraph.reactors.plan;

import dev.thunkgraph.reactors.PortOrder;
import dev.thunkgraph.reactors.ReactorClass;
import dev.thunkgraph.reactors.model.PortModel;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Lists the port orders with which the classes of a program are planned, by the names of ports. */
public final class PortOrders {
  private record Use(ClassLayout layout, PortOrder order) {}

  private PortOrders() {}

  /** For each class, its orders. Each of those has a list of ports for each level. */
  public static Map<ReactorClass, Set<List<List<String>>>> beneath(ClassLayout root) {
    Map<ReactorClass, Set<List<List<String>>>> orders = new LinkedHashMap<>();
    Set<Use> seen = new HashSet<>();
    ArrayDeque<Use> pending = new ArrayDeque<>(List.of(new Use(root, root.allAtOnce)));
    for (Use use; (use = pending.poll()) != null; ) {
      orders
          .computeIfAbsent(use.layout.type.declaration, unused -> new LinkedHashSet<>())
          .add(describe(use.layout, use.order));
      for (ReactionPlan plan : use.layout.plansFor(use.order)) {
        for (ChildVertices child : plan.children) {
          Use inner = child == null ? null : new Use(child.member.layout, child.order);
          if (inner != null && seen.add(inner)) {
            pending.add(inner);
          }
        }
      }
    }
    return orders;
  }

  /** A port is named once if all its channels have one level. A level with no port is left out. */
  private static List<List<String>> describe(ClassLayout layout, PortOrder order) {
    Map<Integer, List<String>> levels = new TreeMap<>();
    for (int slot = 0; slot < layout.channels; ) {
      PortModel port = layout.portAt(slot);
      int[] ofChannels =
          IntStream.range(slot, slot + layout.widths[port.id()])
              .map(channel -> levelOf(channel, layout, order))
              .toArray();
      boolean isWhole = Arrays.stream(ofChannels).allMatch(level -> level == ofChannels[0]);
      for (int i = 0; i < (isWhole ? 1 : ofChannels.length); i++) {
        levels
            .computeIfAbsent(ofChannels[i], unused -> new ArrayList<>())
            .add(isWhole ? port.name() : layout.nameOf(slot + i));
      }
      slot += ofChannels.length;
    }
    return List.copyOf(levels.values());
  }

  private static int levelOf(int slot, ClassLayout layout, PortOrder order) {
    return slot < layout.inputs
        ? order.levelOf(slot)
        : Arrays.stream(layout.dependencies[slot - layout.inputs])
            .map(order::levelOf)
            .max()
            .orElse(0);
  }
}
