package dev.thunkgraph.reactors.plan;

import dev.thunkgraph.reactors.PortOrder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The cache key for the plans of a mutated instance: its children, its wires and its port order.
 * Instances of one layout with equal keys share their plans, whichever mutations brought them
 * there.
 */
public final class StructureKey {
  /**
   * Each mutation copies and hashes the whole key, so a structure with more parts and channels than
   * this is not shared.
   */
  public static final int LARGEST = 48;

  /** By index, with nulls in the gaps. */
  public final List<@Nullable Member> members;

  public final List<Wire> wires;
  final PortOrder order;

  StructureKey(List<@Nullable Member> members, List<Wire> wires, PortOrder order) {
    this.members = members;
    this.wires = wires;
    this.order = order;
  }

  boolean isSmall() {
    long size = wires.size();
    for (Member member : members) {
      size += member == null ? 1 : 1 + member.layout.channels;
    }
    return size <= LARGEST;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    if (!(other instanceof StructureKey key) || members.size() != key.members.size()) {
      return false;
    }
    for (int i = 0; i < members.size(); i++) {
      if (!areAlike(members.get(i), key.members.get(i))) {
        return false;
      }
    }
    return ClassLayout.isSameOrder(order, key.order) && wires.equals(key.wires);
  }

  private static boolean areAlike(@Nullable Member one, @Nullable Member other) {
    if (one == null || other == null) {
      return one == other;
    }
    return one.layout == other.layout && one.name.equals(other.name);
  }

  @Override
  public int hashCode() {
    int hash = wires.hashCode();
    for (Member member : members) {
      hash = 31 * hash + (member == null ? 0 : member.name.hashCode());
    }
    return hash;
  }
}
