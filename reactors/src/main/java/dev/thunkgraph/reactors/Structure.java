package dev.thunkgraph.reactors;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The children, wires and plans of an instance that has run a mutation. */
final class Structure {
  private final Layout layout;

  /**
   * By index. A declared member keeps its place when it is deleted, since reactions may name it.
   */
  final List<@Nullable Member> members;

  /** Those that are not deleted, oldest first. */
  final Map<String, Member> byName = new LinkedHashMap<>(2);

  final Set<Wire> wires;

  /** Whether a mutation has changed it since the last checkpoint. */
  boolean hasChanged;

  /** Whether any mutation has. */
  boolean isMutated;

  private final ArrayDeque<Integer> freeIndices = new ArrayDeque<>(0);
  private Plan @Nullable [] plans;
  private boolean ownsPlans;

  Structure(Layout layout) {
    this.layout = layout;
    members = new ArrayList<>(layout.members);
    wires = new LinkedHashSet<>(2);
    wires.addAll(layout.wires);
    layout.members.forEach(member -> byName.put(member.name, member));
  }

  boolean has(Member member) {
    return byName.get(member.name) == member;
  }

  /** Its plans, one for each mode. Mutations keep them current until the order changes. */
  Plan[] lower(PortOrder order) {
    if (plans != null && order.isSameAs(plans[0].order)) {
      return plans;
    }
    if (!isMutated) {
      return share(layout.lower(order));
    }
    Shape shape = shape(order);
    Plan[] shared = shape == null ? null : layout.share(shape);
    return shared != null ? share(shared) : plansToEdit(order);
  }

  /** A copy of its shape, or null if it has given up sharing or is too large for that. */
  @Nullable Shape shape(PortOrder order) {
    return ownsPlans || members.size() + wires.size() > Shape.LARGEST
        ? null
        : new Shape(new ArrayList<>(members), new ArrayList<>(wires), order);
  }

  Plan[] share(Plan[] shared) {
    ownsPlans = false;
    plans = shared;
    return shared;
  }

  /** Makes its plans its own. */
  Plan[] plansToEdit(PortOrder order) {
    if (!ownsPlans || plans == null || !order.isSameAs(plans[0].order)) {
      plans = Plan.ofEachMode(layout, members, wires, order);
      ownsPlans = true;
    }
    return plans;
  }

  /** A member with an index of its own, to {@link #add} or {@link #remove}. */
  Member reserve(String name, Layout inner) {
    if (freeIndices.isEmpty()) {
      freeIndices.push(members.size());
      members.add(null);
    }
    return new Member(freeIndices.pop(), name, inner, null, 0);
  }

  void add(Member member) {
    members.set(member.index, member);
    byName.put(member.name, member);
  }

  void remove(Member member) {
    byName.remove(member.name, member);
    if (member.declaration == null) {
      members.set(member.index, null);
      freeIndices.push(member.index);
    }
  }
}
