package dev.thunkgraph.graph.core;

import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Rewrite;
import dev.thunkgraph.graph.asking.QuestionIndex;
import dev.thunkgraph.graph.basis.Basis;
import dev.thunkgraph.graph.nodes.Alias;
import dev.thunkgraph.graph.nodes.GraphNode;
import dev.thunkgraph.graph.nodes.TailCalls;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Value;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Decides under which keys a result is stored. Every call is. The key of a thunk as it was built is
 * a shortcut past all that is beneath it, and is stored only where it saves enough: at a root, an
 * expansion, a race or a label, just above slow or large results, and wherever there are 64 paths
 * down to the next shortcuts. So an unchanged subgraph of any size costs a bounded number of
 * look-ups.
 */
final class Shortcuts {
  private static final int ENOUGH_WORK = 64;
  private static final long SLOW_NANOS = 100_000;
  private static final int LARGE_BYTES = 256;

  /** One pause of the JVM can make any task slow, so that counts for only so many levels. */
  private static final byte COSTLY_LEVELS = 4;

  private Shortcuts() {}

  static void onArgument(GraphNode node, GraphNode argument) {
    node.operatorFilter |= argument.operatorFilter;
    node.work = (byte) Math.min(ENOUGH_WORK, node.work + argument.work);
    node.costlyLevels = (byte) Math.max(node.costlyLevels, argument.costlyLevels - 1);
  }

  static void onRan(GraphNode node, long nanos) {
    if (nanos > SLOW_NANOS) {
      node.costlyLevels = COSTLY_LEVELS;
    }
  }

  /** Only costly work is in a shared cache. */
  static void onFetched(GraphNode node) {
    node.costlyLevels = COSTLY_LEVELS;
  }

  /**
   * Gives out the keys of a node that is about to be done.
   *
   * @param recalled where the value has just come from, if from a look-up
   */
  static void memoize(GraphNode node, Value value, Rewrite.@Nullable Source recalled, Rewriter to) {
    if (value.size() > LARGE_BYTES || !value.refs().isEmpty()) {
      node.costlyLevels = COSTLY_LEVELS;
    }
    Application<?> thunk = node.thunk;
    Basis basis = node.basis();
    if (thunk == null || !basis.isStorable()) {
      return;
    }
    Object key = node.key;
    if (recalled != Rewrite.Source.CALL && key != null && QuestionIndex.questionOf(key) == null) {
      emit(node, thunk.operator(), key, true, value, to);
    }
    boolean hasShortcut = recalled == Rewrite.Source.SHORTCUT;
    if (!hasShortcut && mayHaveShortcut(thunk) && isWorthIt(node, thunk) && isOwn(node)) {
      emit(node, thunk.operator(), thunk, false, value, to);
      hasShortcut = true;
    }
    if (node.extras != null) {
      memoizeAliases(node, value, recalled, to);
    }
    node.work = (byte) (hasShortcut ? 1 : node.work + 1);
  }

  private static void memoizeAliases(
      GraphNode node, Value value, Rewrite.@Nullable Source recalled, Rewriter to) {
    TailCalls calls = node.tailCalls();
    List<Alias> aliases = node.aliases();
    for (int i = 0; i < aliases.size(); i++) {
      Alias alias = aliases.get(i);
      boolean isCurrent = calls == null || i >= calls.aliasesKept;
      if (!isCurrent
          || recalled != (alias.isCall ? Rewrite.Source.CALL : Rewrite.Source.SHORTCUT)) {
        emit(node, alias.operator, Objects.requireNonNull(alias.key), alias.isCall, value, to);
      }
    }
    if (calls != null && calls.first != null && mayHaveShortcut(calls.first) && isOwn(node)) {
      emit(node, calls.first.operator(), calls.first, false, value, to);
    }
  }

  /** The key of a race, or of a thunk that is not settled, is among the aliases. */
  private static boolean mayHaveShortcut(Application<?> thunk) {
    return !thunk.isCall() && !thunk.isRace() && thunk.isSettled();
  }

  private static boolean isWorthIt(GraphNode node, Application<?> thunk) {
    return node.work >= ENOUGH_WORK
        || node.costlyLevels > 0
        || node.is(GraphNode.ROOT)
        || node.tailCalls() != null
        || thunk.label().isPresent()
        || thunk.operator().kind() != Operator.Kind.FUNCTION;
  }

  /** A node that took over a call does not know what the arguments of its thunk rested on. */
  private static boolean isOwn(GraphNode node) {
    return !node.is(GraphNode.CALL_ONLY);
  }

  private static void emit(
      GraphNode node, Operator operator, Object key, boolean isCall, Value value, Rewriter to) {
    Basis basis = node.basis();
    boolean isFunction = operator.kind() == Operator.Kind.FUNCTION;
    if (isCall && !basis.isNone() && (isFunction || operator.definition.isPinned)) {
      // A pinned operator vouches for the code beneath it, but not for how a race there ended.
      basis = basis.withoutCode(!isFunction);
    }
    to.emit(
        key instanceof Hash digest
            ? new Rewrite.Memoized(node.id(), operator, null, digest, value, basis)
            : new Rewrite.Memoized(node.id(), operator, (Application<?>) key, null, value, basis));
  }
}
