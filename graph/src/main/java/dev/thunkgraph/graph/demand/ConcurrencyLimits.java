package dev.thunkgraph.graph.demand;

import dev.thunkgraph.graph.Task;
import dev.thunkgraph.graph.nodes.NodeTask;
import dev.thunkgraph.graph.tasks.RunnableTask;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;

/**
 * Holds back the tasks of operators that have as many calls under way as their {@code concurrency}
 * allows. A task counts from when it becomes ready until it ends or waits for answers.
 */
final class ConcurrencyLimits {
  private static final class Calls {
    final ArrayDeque<RunnableTask> waiting = new ArrayDeque<>();
    int underWay;
  }

  private final Map<String, Calls> byOperator = new HashMap<>();

  /** The limit on a task, or 0 if it has none. */
  static int limitOf(NodeTask task) {
    int limit = task.operator().settings().concurrency();
    return limit != 0 && task.kind() == Task.Kind.RUN ? limit : 0;
  }

  /** Whether a task with a limit may be ready now. If not, a later {@link #release} gives it. */
  boolean admit(RunnableTask task) {
    Calls calls = byOperator.computeIfAbsent(task.operator().name(), name -> new Calls());
    boolean isAdmitted = calls.waiting.isEmpty() && calls.underWay < limitOf(task);
    if (isAdmitted) {
      calls.underWay++;
    } else {
      calls.waiting.add(task);
    }
    return isAdmitted;
  }

  /** An admitted task no longer counts. Gives those that take its place to {@code admitted}. */
  void release(NodeTask task, Consumer<RunnableTask> admitted) {
    String name = task.operator().name();
    Calls calls = Objects.requireNonNull(byOperator.get(name));
    calls.underWay--;
    for (RunnableTask next = calls.waiting.peek(); next != null; next = calls.waiting.peek()) {
      if (next.status == NodeTask.Status.THROTTLED) {
        if (calls.underWay >= limitOf(next)) {
          return;
        }
        calls.underWay++;
        admitted.accept(next);
      }
      calls.waiting.remove();
    }
    if (calls.underWay == 0) {
      byOperator.remove(name);
    }
  }
}
