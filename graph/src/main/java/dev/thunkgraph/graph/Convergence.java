package dev.thunkgraph.graph;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Value;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** Knows which computation has each key, and for how long a finished one keeps its keys. */
final class Convergence {
  private static final int OVERSIZED = 1 << 18;

  private final Memo memo;
  private final RecentResults recent = new RecentResults(this);
  private final ArrayDeque<Node> failed = new ArrayDeque<>();
  private HashIndex index = new HashIndex();

  Convergence(Memo memo) {
    this.memo = memo;
  }

  /**
   * The slot of this key, if a root of {@code generation} may share its computation.
   *
   * @param hint where it may be; any number will do
   */
  int find(Hash key, int hint, int generation) {
    int slot = index.find(key, hint);
    if (slot == HashIndex.NONE || Generations.mayShare(at(slot), generation)) {
      return slot;
    }
    Node node = at(slot);
    index.remove(slot);
    // Its successor may settle a race another way, so nothing that is made from it may be stored.
    node.extras().tainted |= !node.state.isFinished();
    return HashIndex.NONE;
  }

  Node at(int slot) {
    return Objects.requireNonNull(index.node(slot));
  }

  /** A hint that {@link #find} will soon be asked for this key. */
  void expect(Hash key) {
    index.expect(key);
  }

  /** Gives the node a key that {@link #find} has just missed, and returns its slot. */
  int claim(Node node, Hash key, boolean isResolved) {
    int slot = index.add(key, node);
    if (isResolved) {
      node.resolvedSlot = slot;
    } else {
      node.submittedSlot = slot;
    }
    return slot;
  }

  /** Sets the current thunk's keys aside, ahead of a tail call. */
  void retireThunk(Node node) {
    Application<?> thunk = node.thunk();
    TailCalls calls = node.tailCalls();
    if (calls == null) {
      calls = node.extras().tailCalls = new TailCalls(thunk);
    }
    calls.vouched |= thunk.operator().definition.vouched;
    if (calls.keepsNext()) {
      keep(calls, node.submittedSlot, thunk, false);
      keep(calls, node.resolvedSlot, thunk, true);
    } else {
      release(node, node.submittedSlot);
      release(node, node.resolvedSlot);
    }
    node.submittedSlot = HashIndex.NONE;
    node.resolvedSlot = HashIndex.NONE;
  }

  private static void keep(TailCalls calls, int slot, Application<?> thunk, boolean isResolved) {
    if (slot != HashIndex.NONE) {
      calls.aliases.add(new TailCalls.Alias(slot, thunk.operator(), isResolved, thunk.name()));
    }
  }

  /** The names of the thunks that a node has kept keys of, from the one with {@code key} on. */
  List<String> stepsSince(Node node, Hash key) {
    List<String> names = new ArrayList<>();
    TailCalls calls = node.tailCalls();
    int from = index.find(key, HashIndex.NONE);
    boolean afterShortcut = false;
    for (TailCalls.Alias alias : calls == null ? List.<TailCalls.Alias>of() : calls.aliases) {
      boolean isSameStep = afterShortcut && alias.isResolved();
      if (names.isEmpty() ? alias.slot() == from : !isSameStep) {
        names.add(alias.name());
      }
      afterShortcut = !alias.isResolved();
    }
    return names;
  }

  /** Tells the memo the value under each key but the one in {@code recalledSlot}. */
  void remember(Node node, Value value, int recalledSlot) {
    if (!memo.keepsResults()) {
      return;
    }
    Memo.Recalled result =
        new Memo.Recalled(new Constant<>(value), node.unkeyedCode(), 0, node.number());
    if (node.thunk != null) {
      Operator operator = node.thunk.operator();
      if (node.resolvedSlot != recalledSlot) {
        remember(node, node.resolvedSlot, operator, true, result);
      }
      if (node.submittedSlot != recalledSlot) {
        remember(node, node.submittedSlot, operator, false, result);
      }
    }
    TailCalls calls = node.tailCalls();
    if (calls != null) {
      for (TailCalls.Alias alias : calls.aliases) {
        remember(node, alias.slot(), alias.operator(), alias.isResolved(), result);
      }
    }
  }

  private void remember(
      Node node, int slot, Operator operator, boolean isResolved, Memo.Recalled result) {
    if (!owns(node, slot)) {
      return;
    }
    boolean holdsAlways =
        isResolved && (operator.kind() == Operator.Kind.FUNCTION || operator.definition.vouched);
    memo.remember(
        operator,
        index.hash(slot),
        holdsAlways && !result.unkeyedCode().isEmpty()
            ? new Memo.Recalled(result.thunk(), raceOf(operator, result), 0, node.number())
            : result);
  }

  /** A pinned operator vouches for the code beneath it, but not for how a race there ended. */
  private static Set<Class<?>> raceOf(Operator operator, Memo.Recalled result) {
    return operator.kind() != Operator.Kind.FUNCTION && UnkeyedCode.hasRace(result.unkeyedCode())
        ? UnkeyedCode.RACE
        : Set.of();
  }

  /** Keeps the keys of a node that is done or has failed, for as long as they may be used. */
  void keepFinished(Node node) {
    if (node.failedIn() != 0) {
      failed.add(node);
    } else if (node.value != null && memo.wantsBack(node.value)) {
      release(node);
    } else if (memo.keepsResults()) {
      recent.add(node);
    }
  }

  /** Forgets the failures that no root of {@code generation} or later may see. */
  void forgetFailuresBefore(int generation) {
    while (!failed.isEmpty() && failed.peek().failedIn() < generation) {
      release(failed.remove());
    }
  }

  /** The memo has answered for a key that no computation had. */
  void onRecalled(Memo.Recalled recalled) {
    if (memo.isOwn(recalled)) {
      recent.onRecalled();
    }
  }

  /** Leaves all finished work to the memo. */
  void forgetRecent() {
    recent.forgetAll();
  }

  /** Gives back the memory of a large run, once nothing is unfinished. */
  void shrink() {
    recent.narrow();
    if (memo.keepsResults() && index.peakSize() > OVERSIZED) {
      forgetRecent();
      index = new HashIndex();
    }
  }

  /** Takes all keys from a node. */
  void release(Node node) {
    release(node, node.submittedSlot);
    release(node, node.resolvedSlot);
    node.submittedSlot = HashIndex.NONE;
    node.resolvedSlot = HashIndex.NONE;
    TailCalls calls = node.tailCalls();
    if (calls != null) {
      for (TailCalls.Alias alias : calls.aliases) {
        release(node, alias.slot());
      }
      node.extras().tailCalls = null;
    }
  }

  private void release(Node node, int slot) {
    if (owns(node, slot)) {
      index.remove(slot);
    }
  }

  /** A node loses a key when a root that may not share it asks for that key. */
  private boolean owns(Node node, int slot) {
    return slot != HashIndex.NONE && index.node(slot) == node;
  }
}
