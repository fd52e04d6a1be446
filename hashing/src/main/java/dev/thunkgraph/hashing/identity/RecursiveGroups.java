package dev.thunkgraph.hashing.identity;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.bytecode.HashBuilder;
import dev.thunkgraph.hashing.bytecode.WeakIdentityMap;
import dev.thunkgraph.hashing.state.Callee;
import dev.thunkgraph.hashing.state.Code;
import dev.thunkgraph.hashing.state.StateWatch;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Joins the identity of a function with those of the functions that it refers to. Mutually
 * recursive functions form a strongly connected component, which is found by Tarjan's algorithm and
 * hashed as one.
 */
final class RecursiveGroups {
  private static final WeakIdentityMap<WatchedFingerprint> KNOWN = new WeakIdentityMap<>();

  private static final class Member {
    final @Nullable Code code;
    final Identity identity;
    final int index;
    final Hash own;
    int lowest;
    int nextCallee;
    Hash colour;

    Member(@Nullable Code code, Identity identity, int index) {
      this.code = code;
      this.identity = identity;
      this.index = index;
      this.lowest = index;
      this.own = identity.finish();
      this.colour = own;
    }
  }

  private final Map<Callee, Member> open = new HashMap<>();
  private final Map<Callee, WatchedFingerprint> done = new HashMap<>();
  private final Deque<Member> path = new ArrayDeque<>();
  private final Deque<Member> ungrouped = new ArrayDeque<>();
  private int count;

  private RecursiveGroups() {}

  static WatchedFingerprint of(Code code) {
    WatchedFingerprint known = KNOWN.get(code.sharedByVariants());
    return known != null ? known : complete(code, Identity.of(code));
  }

  static WatchedFingerprint complete(@Nullable Code code, Identity identity) {
    return identity.callees().isEmpty()
        ? new WatchedFingerprint(identity.finish(), identity, identity.isSettled(), List.of())
        : new RecursiveGroups().search(code, identity);
  }

  private WatchedFingerprint search(@Nullable Code code, Identity identity) {
    enter(code, identity);
    while (true) {
      Member node = path.element();
      if (node.nextCallee < node.identity.callees().size()) {
        visit(node, node.identity.callees().get(node.nextCallee++));
        continue;
      }
      path.pop();
      if (node.lowest < node.index) {
        path.element().lowest = Math.min(path.element().lowest, node.lowest);
      } else {
        WatchedFingerprint fingerprint = close(node);
        if (path.isEmpty()) {
          return fingerprint;
        }
      }
    }
  }

  private void enter(@Nullable Code code, Identity identity) {
    Member node = new Member(code, identity, count++);
    if (code != null) {
      open.put(new Callee(code), node);
    }
    path.push(node);
    ungrouped.push(node);
  }

  private void visit(Member caller, Callee callee) {
    Member node = open.get(callee);
    if (node != null) {
      caller.lowest = Math.min(caller.lowest, node.index);
    } else if (!done.containsKey(callee)) {
      WatchedFingerprint known = KNOWN.get(callee.code.sharedByVariants());
      if (known != null) {
        done.put(callee, known);
      } else {
        enter(callee.code, Identity.of(callee.code));
      }
    }
  }

  /** Finishes the group that {@code first} entered, and gives the fingerprint of that member. */
  private WatchedFingerprint close(Member first) {
    List<Member> group = new ArrayList<>();
    while (!ungrouped.isEmpty() && ungrouped.element().index >= first.index) {
      group.add(ungrouped.pop());
    }
    Hash whole = refine(group);
    boolean settled = true;
    Set<StateWatch> watches = new LinkedHashSet<>();
    for (Member member : group) {
      settled &= member.identity.isSettled();
      if (!member.identity.found.watch.isEmpty()) {
        watches.add(member.identity.found.watch);
      }
      for (Callee callee : member.identity.callees()) {
        WatchedFingerprint outside = done.get(callee);
        settled &= outside == null || outside.isSettled();
        if (outside != null) {
          outside.addWatchesTo(watches);
        }
        // Naming the member whose own code changed says more than naming them all.
        member.identity.parts.add(
            "operator " + callee.code.name(),
            outside == null ? Objects.requireNonNull(open.get(callee)).own : outside.hash());
      }
      if (group.size() > 1) {
        member.identity.parts.add("recursive group", whole);
      }
    }
    WatchedFingerprint fingerprint = null;
    List<StateWatch> shared = List.copyOf(watches);
    for (Member member : group) {
      Hash hash =
          member.identity.callees().isEmpty()
              ? member.own
              : new HashBuilder().add(whole).add(member.colour).finish();
      fingerprint = new WatchedFingerprint(hash, member.identity, settled, shared);
      if (member.code != null) {
        open.remove(new Callee(member.code));
        done.put(new Callee(member.code), fingerprint);
        if (member.index > 0) {
          member.code.onIdentified(fingerprint);
        }
        // A function that no other refers to is often made for one call.
        if (settled && (member.index > 0 || group.size() > 1)) {
          KNOWN.put(member.code.sharedByVariants(), fingerprint);
        }
      }
    }
    return Objects.requireNonNull(fingerprint);
  }

  /**
   * Colour refinement: hashes each member with the hashes of its callees until that tells no more
   * members apart, which takes one round if their names differ. The set of hashes then describes
   * the whole group, wherever it was entered.
   */
  private Hash refine(List<Member> group) {
    SortedSet<Hash> colours = new TreeSet<>();
    for (Member member : group) {
      colours.add(member.colour);
    }
    int before;
    do {
      before = colours.size();
      List<Hash> next = new ArrayList<>();
      for (Member member : group) {
        HashBuilder sum = new HashBuilder().add(member.colour);
        for (Callee callee : member.identity.callees()) {
          WatchedFingerprint outside = done.get(callee);
          sum.add(
              outside != null ? outside.hash() : Objects.requireNonNull(open.get(callee)).colour);
        }
        next.add(sum.finish());
      }
      for (int i = 0; i < group.size(); i++) {
        group.get(i).colour = next.get(i);
      }
      colours = new TreeSet<>(next);
    } while (colours.size() > before);
    HashBuilder whole = new HashBuilder();
    for (Hash colour : colours) {
      whole.add(colour);
    }
    return whole.finish();
  }
}
