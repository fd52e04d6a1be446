package dev.thunkgraph.reactors.plan;

import dev.thunkgraph.reactors.PortOrder;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The children, wires and plans of an instance that has run a mutation. */
public final class InstanceStructure {
  private final ClassLayout layout;

  /**
   * By index. A declared member keeps its place when it is deleted, since reactions may name it.
   */
  public final List<@Nullable Member> members;

  /** Those that are not deleted, oldest first. */
  public final Map<String, Member> byName = new LinkedHashMap<>(2);

  public final Set<Wire> wires;

  /** Whether a mutation has changed it since the last checkpoint. */
  public boolean hasChanged;

  /** Whether any mutation has. */
  public boolean isMutated;

  private final ArrayDeque<Integer> freeIndices = new ArrayDeque<>(0);
  private ReactionPlan @Nullable [] plans;
  private boolean ownsPlans;

  public InstanceStructure(ClassLayout layout) {
    this.layout = layout;
    members = new ArrayList<>(layout.members);
    wires = new LinkedHashSet<>(2);
    wires.addAll(layout.wires);
    layout.members.forEach(member -> byName.put(member.name, member));
  }

  public boolean has(Member member) {
    return byName.get(member.name) == member;
  }

  /** Its plans, one for each mode. Mutations keep them current until the order changes. */
  public ReactionPlan[] plansFor(PortOrder order) {
    if (plans != null && ClassLayout.isSameOrder(order, plans[0].order)) {
      return plans;
    }
    if (!isMutated) {
      return share(layout.plansFor(order));
    }
    StructureKey key = key(order);
    ReactionPlan[] shared = key == null ? null : layout.share(key);
    return shared != null ? share(shared) : plansToEdit(order);
  }

  /** A copy of its shape, or null if it has given up sharing or is too large for that. */
  public @Nullable StructureKey key(PortOrder order) {
    return ownsPlans || members.size() + wires.size() > StructureKey.LARGEST
        ? null
        : new StructureKey(new ArrayList<>(members), new ArrayList<>(wires), order);
  }

  public ReactionPlan[] share(ReactionPlan[] shared) {
    ownsPlans = false;
    plans = shared;
    return shared;
  }

  /** Makes its plans its own. */
  public ReactionPlan[] plansToEdit(PortOrder order) {
    if (!ownsPlans || plans == null || !ClassLayout.isSameOrder(order, plans[0].order)) {
      plans = ReactionPlan.ofEachMode(layout, members, wires, order);
      ownsPlans = true;
    }
    return plans;
  }

  /** A member with an index of its own, to {@link #add} or {@link #remove}. */
  public Member reserve(String name, ClassLayout inner) {
    if (freeIndices.isEmpty()) {
      freeIndices.push(members.size());
      members.add(null);
    }
    return new Member(freeIndices.pop(), name, inner, null, 0);
  }

  public void add(Member member) {
    members.set(member.index, member);
    byName.put(member.name, member);
  }

  public void remove(Member member) {
    byName.remove(member.name, member);
    if (member.declaration == null) {
      members.set(member.index, null);
      freeIndices.push(member.index);
    }
  }
}
