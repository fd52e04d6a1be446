package dev.thunkgraph.graph.demand;

import dev.thunkgraph.graph.Task;
import dev.thunkgraph.graph.nodes.NodeTask;
import dev.thunkgraph.graph.tasks.RunnableTask;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Holds back the tasks of operators that have as many calls under way as their {@code concurrency}
 * allows. A task counts from when it becomes ready until it ends or waits for answers.
 */
final class ConcurrencyLimits {
  private static final class Calls {
    final Set<RunnableTask> admitted = new LinkedHashSet<>();
    final Set<RunnableTask> throttled = new LinkedHashSet<>();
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
    boolean isAdmitted = calls.throttled.isEmpty() && calls.admitted.size() < limitOf(task);
    (isAdmitted ? calls.admitted : calls.throttled).add(task);
    return isAdmitted;
  }

  /** Removes an admitted or throttled task, and gives out the tasks that this admits. */
  void release(RunnableTask task, Consumer<RunnableTask> onAdmitted) {
    String name = task.operator().name();
    Calls calls = Objects.requireNonNull(byOperator.get(name));
    (task.status == NodeTask.Status.THROTTLED ? calls.throttled : calls.admitted).remove(task);
    for (Iterator<RunnableTask> throttled = calls.throttled.iterator(); throttled.hasNext(); ) {
      RunnableTask next = throttled.next();
      if (calls.admitted.size() >= limitOf(next)) {
        return;
      }
      throttled.remove();
      calls.admitted.add(next);
      onAdmitted.accept(next);
    }
    if (calls.admitted.isEmpty()) {
      byOperator.remove(name);
    }
  }

  /** The tasks that a throttled task of this operator is waiting for. */
  Collection<RunnableTask> admittedOf(String operator) {
    return Objects.requireNonNull(byOperator.get(operator)).admitted;
  }
}
