package dev.thunkgraph.graph.history.view;

import dev.thunkgraph.graph.history.index.IntTable;
import dev.thunkgraph.graph.history.index.RunGraph;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Decides which nodes of a folded graph share a group: those of one operator. Where operators need
 * each other, as commands need a group of other commands, that would draw a cycle which the run did
 * not have. So those operators are split into stages, and an edge between two groups always leads
 * to an earlier stage. A deep mutual recursion has too many stages, and keeps its cycle.
 */
final class Folding {
  private static final int MOST_STAGES = 12;

  /** In the place of an operator, for glue over several of one stage. */
  private static final int MIXED = -1;

  private final RunGraph graph;
  private final Set<String> split;
  private final int[] stages;

  /**
   * Finds the stages.
   *
   * @param cyclic the operators on the cycles of the graph as it is folded by operator
   * @param alone a node that is a group by itself, or 0
   */
  Folding(RunGraph graph, BitSet shown, Set<String> cyclic, int alone) {
    this.graph = graph;
    this.stages = stagesOf(graph, shown, alone);
    this.split = new HashSet<>(cyclic);
    if (shown.stream()
        .anyMatch(node -> stages[node] > MOST_STAGES && cyclic.contains(graph.operator(node)))) {
      split.clear();
    }
  }

  boolean splitsAny() {
    return !split.isEmpty();
  }

  Object groupOf(int node) {
    String operator = graph.operator(node);
    return List.of(operator, split.contains(operator) ? stages[node] : 0);
  }

  /** For each node, how often the operator changes on the way down from it, at most. */
  private static int[] stagesOf(RunGraph graph, BitSet shown, int alone) {
    int[] stages = new int[graph.size() + 1];
    int[] operators = new int[graph.size() + 1];
    Map<String, Integer> numbers = new HashMap<>();
    BitSet entered = new BitSet();
    IntTable stack = new IntTable(2);
    for (int top = 1; top <= graph.size(); top = entered.nextClearBit(top)) {
      entered.set(top);
      stack.set(0, 0, top);
      stack.set(0, 1, 0);
      for (int depth = 0; depth >= 0; ) {
        int node = stack.get(depth, 0);
        int next = stack.get(depth, 1);
        if (next < graph.needCount(node)) {
          stack.set(depth, 1, next + 1);
          int need = graph.need(node, next);
          if (!entered.get(need)) {
            entered.set(need);
            stack.set(++depth, 0, need);
            stack.set(depth, 1, 0);
          }
          continue;
        }
        depth--;
        takeLatestStage(graph, node, stages, operators);
        if (shown.get(node)) {
          int own =
              numbers.computeIfAbsent(
                  node == alone ? "" : graph.operator(node), first -> numbers.size() + 1);
          stages[node] += operators[node] == own ? 0 : 1;
          operators[node] = own;
        }
      }
    }
    return stages;
  }

  private static void takeLatestStage(RunGraph graph, int node, int[] stages, int[] operators) {
    for (int i = 0; i < graph.needCount(node); i++) {
      int need = graph.need(node, i);
      if (stages[need] > stages[node]) {
        stages[node] = stages[need];
        operators[node] = operators[need];
      } else if (stages[need] == stages[node] && operators[need] != operators[node]) {
        operators[node] = MIXED;
      }
    }
  }
}
