package dev.thunkgraph.ir.hash;

import dev.thunkgraph.hashing.Hash;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Hashes each function of a call graph together with all that it calls. Mutually recursive
 * functions form a strongly connected component, which Tarjan's algorithm finds, and are hashed as
 * a group.
 */
public final class CallGraphHasher {
  /** A ring of equal functions would otherwise take as many rounds as it has members. */
  private static final int MAX_ROUNDS = 16;

  private static final int CLOSED = Integer.MAX_VALUE;

  private final Hash[] hashes;
  private final int[][] callees;
  private final int[] order;
  private final int[] lowest;
  private final int[] nextCallee;
  private final IntStack path = new IntStack();
  private final IntStack ungrouped = new IntStack();
  private final CanonicalHasher hasher = new CanonicalHasher();
  private int entered;

  private CallGraphHasher(Hash[] own, int[][] callees) {
    this.hashes = own.clone();
    this.callees = callees;
    order = new int[own.length];
    lowest = new int[own.length];
    nextCallee = new int[own.length];
  }

  /** From each function's own hash, and its callees in the order of the calls. */
  public static Hash[] hash(Hash[] own, int[][] callees) {
    CallGraphHasher groups = new CallGraphHasher(own, callees);
    for (int root = 0; root < own.length; root++) {
      if (groups.order[root] == 0) {
        groups.search(root);
      }
    }
    return groups.hashes;
  }

  private void search(int root) {
    enter(root);
    while (path.size() > 0) {
      int node = path.last();
      if (nextCallee[node] < callees[node].length) {
        int callee = callees[node][nextCallee[node]++];
        if (order[callee] == 0) {
          enter(callee);
        } else {
          lowest[node] = Math.min(lowest[node], order[callee]);
        }
        continue;
      }
      path.removeLast();
      if (lowest[node] == order[node]) {
        close(node);
      } else {
        lowest[path.last()] = Math.min(lowest[path.last()], lowest[node]);
      }
    }
  }

  private void enter(int node) {
    order[node] = ++entered;
    lowest[node] = entered;
    path.add(node);
    ungrouped.add(node);
  }

  private void close(int first) {
    if (ungrouped.last() == first && !callsItself(first)) {
      order[ungrouped.removeLast()] = CLOSED;
      hashes[first] = callees[first].length == 0 ? hashes[first] : withCallees(first);
      return;
    }
    IntStack members = new IntStack();
    do {
      members.add(ungrouped.removeLast());
    } while (members.last() != first);
    int[] group = members.drain();
    Arrays.sort(group);
    hashAsOne(group);
    for (int member : group) {
      order[member] = CLOSED;
    }
  }

  private boolean callsItself(int node) {
    for (int callee : callees[node]) {
      if (callee == node) {
        return true;
      }
    }
    return false;
  }

  private Hash withCallees(int node) {
    hasher.add(hashes[node]);
    for (int callee : callees[node]) {
      hasher.add(hashes[callee]);
    }
    return hasher.finish();
  }

  /**
   * Hashes a recursive group by colour refinement: each member is rehashed with its callees' hashes
   * until that separates no more members. The result does not depend on where the group was
   * entered.
   */
  private void hashAsOne(int[] group) {
    SortedMap<Hash, List<Integer>> colours = colours(group);
    for (int round = 0; round < MAX_ROUNDS; round++) {
      Hash[] next = Arrays.stream(group).mapToObj(this::withCallees).toArray(Hash[]::new);
      for (int i = 0; i < group.length; i++) {
        hashes[group[i]] = next[i];
      }
      int before = colours.size();
      colours = colours(group);
      if (colours.size() == before) {
        colours.keySet().forEach(hasher::add);
        Hash whole = hasher.add("group").finish();
        for (int member : group) {
          hashes[member] = hasher.add("member").add(whole).add(hashes[member]).finish();
        }
        return;
      }
    }
    List<Integer> rarest = List.of();
    for (List<Integer> alike : colours.values()) {
      rarest = rarest.isEmpty() || alike.size() < rarest.size() ? alike : rarest;
    }
    hashByTraversal(rarest.get(0));
  }

  private SortedMap<Hash, List<Integer>> colours(int[] group) {
    SortedMap<Hash, List<Integer>> colours = new TreeMap<>();
    for (int member : group) {
      colours.computeIfAbsent(hashes[member], colour -> new ArrayList<>()).add(member);
    }
    return colours;
  }

  /**
   * The fallback when refinement takes too long: hashes every call of a group, in breadth-first
   * order from one member.
   */
  private void hashByTraversal(int start) {
    List<Integer> members = new ArrayList<>(List.of(start));
    Map<Integer, Integer> places = new HashMap<>(Map.of(start, 0));
    for (int i = 0; i < members.size(); i++) {
      hasher.add(hashes[members.get(i)]);
      for (int callee : callees[members.get(i)]) {
        if (order[callee] != CLOSED) {
          if (places.putIfAbsent(callee, members.size()) == null) {
            members.add(callee);
          }
          hasher.add(Objects.requireNonNull(places.get(callee)));
        }
      }
    }
    Hash whole = hasher.add("ring").finish();
    for (int i = 0; i < members.size(); i++) {
      hashes[members.get(i)] = hasher.add("member").add(whole).add(i).finish();
    }
  }
}
