package dev.thunkgraph.properties;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableSet;
import com.google.common.graph.SuccessorsFunction;
import com.google.common.graph.Traverser;
import dev.thunkgraph.graph.ComputationId;
import dev.thunkgraph.graph.ExecutionGraph;
import dev.thunkgraph.graph.KeyHasher;
import dev.thunkgraph.graph.Memo;
import dev.thunkgraph.graph.Rewrite;
import dev.thunkgraph.graph.Task;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.hashing.Digest;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Drives graphs through one history by hand, with invariants watching. */
final class Replay {
  /** Far more than any generated program needs. */
  private static final int MOST_TASKS = 5_000;

  record Root(ComputationId id, int definition, Thunk<?> thunk, int addedAt) {}

  /** A task has failed. {@code isMishap} if its operator would not have thrown. */
  record Thrown(Call call, Throwable cause, boolean isMishap, int time) {}

  final History history;

  /** For the model. Each graph has thunks of its own, as each process would. */
  final Workload workload;

  final LosingMemo memo = new LosingMemo(this::time);
  final List<Thrown> thrown = new ArrayList<>();

  // These belong to the current graph.
  ExecutionGraph graph;
  Trace trace;
  private Workload built;
  final List<Root> roots = new ArrayList<>();
  final List<Root> finished = new ArrayList<>();
  final List<Task> ready = new ArrayList<>();
  final List<Task> running = new ArrayList<>();
  final List<Task> interrupted = new ArrayList<>();
  private final List<Task> over = new ArrayList<>();

  /** The digests that the graph's own methods have worked out, other than when it was asked. */
  long digestsInGraph;

  private final List<Invariant> invariants;
  private final Map<Set<Call>, Model> models = new HashMap<>();
  private int time;

  private Replay(History history, List<Invariant> invariants) {
    this.history = history;
    this.invariants = invariants;
    this.workload = new Workload(history.program());
    openGraph();
  }

  static void check(History history, Invariant... invariants) {
    Replay replay = new Replay(history, List.of(invariants));
    replay.add(0);
    for (History.Step step : history.steps()) {
      replay.take(step.action(), step.pick());
      if (replay.roots.isEmpty()) {
        replay.add(step.pick());
      }
    }
    replay.add(0);
    replay.drain(new Random(history.seed()));
    replay.tell(invariant -> invariant.atEnd(replay));
    replay.tell(invariant -> invariant.beforeClose(replay));
  }

  /** Counts the changes so far. */
  int time() {
    return time;
  }

  Set<Call> mishapsSince(int since) {
    return thrown.stream()
        .filter(failure -> failure.isMishap() && failure.time() >= since)
        .map(failure -> failure.call().withoutCauses())
        .collect(Collectors.toSet());
  }

  /** The model for a root that was added at {@code since}. */
  Model model(int since) {
    return models.computeIfAbsent(
        mishapsSince(since), mishaps -> new Model(workload, mishaps, Map.of()));
  }

  /** Whether the current graph may have seen a failure. A cycle that is caught fails nothing. */
  boolean mayHaveFailed() {
    if (trace.failures > 0) {
      return true;
    }
    Model model = model(0);
    trace.thunks.forEach(borne -> model.outcomes(borne.thunk()));
    return model.hasMetCycle();
  }

  /** The tasks that are ready or running. */
  Stream<Task> tasks() {
    return Stream.concat(ready.stream(), running.stream());
  }

  /** These computations, and all that their edges lead to. */
  Set<ComputationId> reachableFrom(List<ComputationId> ids) {
    SuccessorsFunction<ComputationId> edges = graph::arguments;
    return ImmutableSet.copyOf(Traverser.forGraph(edges).breadthFirst(ids));
  }

  private void take(History.Action action, int pick) {
    switch (action) {
      case ADD -> add(pick % 6);
      case OPEN -> change(graph::open);
      case OPEN_ALL -> openAll();
      case START -> choose(ready, pick, this::start);
      case NEXT -> next();
      case FINISH -> choose(running, pick, this::finish);
      case WORK -> IntStream.rangeClosed(0, pick % 3).forEach(i -> work(pick / 3));
      case FAIL -> choose(running, pick, task -> fail(task, new IOException("mishap"), true));
      case RETRY -> choose(running, pick, task -> deliver(task, () -> graph.retry(task)));
      case RELEASE -> choose(roots, pick, this::release);
      case DELIVER_LATE -> choose(over, pick, task -> deliverLate(task, pick));
      case ASK_HASH ->
          choose(
              pick % 2 == 0 ? roots.stream().map(Root::id).toList() : List.copyOf(trace.ids),
              pick / 2,
              id -> tell(invariant -> invariant.onAsk(this, id)));
      case UNTANGLE -> change(graph::untangle);
      case REWIND -> choose(history.hasMemo() ? finished : List.of(), pick, this::rewind);
      case REOPEN -> reopen(pick);
    }
  }

  private void drain(Random random) {
    for (int i = 0; i < MOST_TASKS; i++) {
      take(History.Action.ASK_HASH, random.nextInt(60));
      if (random.nextBoolean()) {
        openAll();
        choose(ready, random.nextInt(60), this::start);
      } else if (!running.isEmpty()) {
        choose(running, random.nextInt(60), this::finish);
      } else if (!next()) {
        return;
      }
    }
    throw new AssertionError("the graph never runs out of work");
  }

  private void add(int pick) {
    int definition = history.program().root(pick);
    Thunk<?> thunk = built.thunk(definition);
    new KeyHasher(Digest.SHA256).prepare(thunk);
    tell(invariant -> invariant.beforeAdd(this));
    change(() -> roots.add(new Root(graph.add(thunk), definition, thunk, time)));
  }

  private void release(Root root) {
    roots.remove(root);
    change(() -> graph.release(root.id()));
  }

  private void rewind(Root root) {
    tell(invariant -> invariant.beforeRewind(this, root.id()));
    trace.onRewound(root.id());
    finished.remove(root);
    roots.add(new Root(root.id(), root.definition(), root.thunk(), time));
    change(() -> graph.rewind(root.id(), root.thunk()));
  }

  private void openAll() {
    while (graph.hasUnopened()) {
      change(graph::open);
    }
  }

  private void work(int pick) {
    if (ready.isEmpty()) {
      next();
    } else {
      choose(ready, pick, this::start);
    }
    choose(running, pick, this::finish);
  }

  private boolean next() {
    Optional<Task> task = graph.next();
    task.ifPresent(this::onStarted);
    change(() -> {});
    // The graph offers a task once, so it knows nothing of those that have been polled.
    if (task.isEmpty() && !ready.isEmpty()) {
      start(ready.get(0));
      return true;
    }
    return task.isPresent();
  }

  private void start(Task task) {
    assertThat(graph.start(task)).as("%s starts", task).isTrue();
    onStarted(task);
    change(() -> {});
  }

  private void onStarted(Task task) {
    if (task.kind() == Task.Kind.RUN) {
      tell(invariant -> invariant.onStart(this, task));
    }
    ready.remove(task);
    running.add(task);
  }

  private void finish(Task task) {
    Thunk<?> result;
    try {
      result = task.run();
    } catch (Exception e) {
      fail(task, new ArithmeticException(e.toString()), false);
      return;
    }
    if (task.kind() == Task.Kind.RUN) {
      tell(invariant -> invariant.beforeReduce(this, task, result));
    }
    deliver(task, () -> graph.reduce(task, result));
  }

  private void fail(Task task, Throwable cause, boolean isMishap) {
    thrown.add(new Thrown(Call.of(task), cause, isMishap, time));
    deliver(task, () -> graph.fail(task, cause));
  }

  private void deliver(Task task, BooleanSupplier delivery) {
    running.remove(task);
    over.add(task);
    change(() -> assertThat(delivery.getAsBoolean()).as("%s is taken", task).isTrue());
  }

  private void deliverLate(Task task, int pick) {
    BooleanSupplier delivery =
        switch (pick % 5) {
          case 0 -> () -> graph.reduce(task, Thunk.value(-1));
          case 1 -> () -> graph.reduce(task, built.thunk(history.program().root(pick)));
          case 2 -> () -> graph.fail(task, new IOException("late"));
          case 3 -> () -> graph.retry(task);
          default -> () -> graph.start(task);
        };
    tell(invariant -> invariant.onLate(this, delivery));
    change(() -> {});
  }

  private void reopen(int pick) {
    if (!history.hasMemo()) {
      return;
    }
    tell(invariant -> invariant.beforeClose(this));
    if (pick % 3 == 1) {
      memo.crash(time - pick);
    } else if (pick % 3 == 2) {
      memo.collect(new Random(pick));
    }
    Stream.of(roots, finished, ready, running, interrupted, over).forEach(List::clear);
    openGraph();
    add(pick % 2);
  }

  private void openGraph() {
    built = new Workload(history.program());
    memo.onNewGraph();
    trace = new Trace();
    graph =
        new ExecutionGraph(
            Digest.SHA256,
            (operator, failed) -> history.endsEarly(operator),
            history.hasMemo() ? memo : Memo.NONE,
            () -> 0,
            rewrite -> CountedDigests.apart(() -> onRewrite(rewrite)));
  }

  private void onRewrite(Rewrite rewrite) {
    trace.accept(rewrite);
    if (rewrite instanceof Rewrite.Memoized fact) {
      memo.remember(fact);
    }
  }

  private void change(Runnable change) {
    digestsInGraph += CountedDigests.during(change);
    for (Task task = graph.pollReady(); task != null; task = graph.pollReady()) {
      ready.add(task);
    }
    ready.stream().filter(task -> !graph.isReady(task)).forEach(over::add);
    ready.removeIf(task -> !graph.isReady(task));
    for (Task task = graph.pollCancelled(); task != null; task = graph.pollCancelled()) {
      assertThat(running.remove(task)).as("%s was running as it was cancelled", task).isTrue();
      interrupted.add(task);
      over.add(task);
    }
    for (ComputationId id = graph.pollFinished(); id != null; id = graph.pollFinished()) {
      onFinished(id);
    }
    if (roots.isEmpty()) {
      trace.cut.clear();
    }
    tell(invariant -> invariant.afterChange(this));
    time++;
    ready.stream().filter(task -> task.kind() != Task.Kind.RUN).findFirst().ifPresent(this::answer);
  }

  private void answer(Task task) {
    assertThat(graph.start(task)).as("%s starts", task).isTrue();
    onStarted(task);
    finish(task);
  }

  private void onFinished(ComputationId id) {
    Root root =
        roots.stream()
            .filter(held -> held.id().equals(id))
            .findAny()
            .orElseThrow(() -> new AssertionError(id + " has finished twice, or is no root"));
    roots.remove(root);
    finished.add(root);
    tell(invariant -> invariant.onFinished(this, root));
  }

  private void tell(Consumer<Invariant> event) {
    invariants.forEach(event);
  }

  private static <T> void choose(List<T> candidates, int pick, Consumer<T> action) {
    if (!candidates.isEmpty()) {
      action.accept(candidates.get(pick % candidates.size()));
    }
  }
}
