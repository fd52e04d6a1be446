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

/**
 * The current children, wires and plans of one instance that has run a mutation. Until then, an
 * instance takes all three from its {@link ClassLayout}.
 */
public final class InstanceStructure {
  private final ClassLayout layout;

  /**
   * By index. A declared member stays in this list when it is deleted, since reactions may name it.
   */
  public final List<@Nullable Member> members;

  /** The members that are not deleted, oldest first. */
  public final Map<String, Member> byName = new LinkedHashMap<>(2);

  public final Set<Wire> wires;

  /** Whether a mutation has changed it since the last checkpoint. */
  public boolean hasChanged;

  /** Whether any mutation has ever changed it. */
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

  /**
   * Its plans, one for each mode. Mutations edit them in place; they are rebuilt when the port
   * order changes.
   */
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

  /** The key under which it can share plans, or null if it has plans of its own or is too large. */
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

  /** Plans that no other instance shares, which are built if need be. */
  public ReactionPlan[] plansToEdit(PortOrder order) {
    if (!ownsPlans || plans == null || !ClassLayout.isSameOrder(order, plans[0].order)) {
      plans = ReactionPlan.ofEachMode(layout, members, wires, order);
      ownsPlans = true;
    }
    return plans;
  }

  /** Whether no output depends on more than its class's interface says. It throws for a cycle. */
  public boolean keepsToInterface() {
    for (ReactionPlan plan : ReactionPlan.ofEachMode(layout, members, wires, layout.allAtOnce)) {
      for (int output = 0; output < layout.dependencies.length; output++) {
        if (ChannelSets.firstOutside(
                plan.slots[layout.inputs + output].inputs, layout.dependencies[output])
            >= 0) {
          return false;
        }
      }
    }
    return true;
  }

  /** A new member with an unused index. The caller must then {@link #add} or {@link #remove} it. */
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
