package dev.thunkgraph.properties;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableSet;
import com.google.common.graph.SuccessorsFunction;
import com.google.common.graph.Traverser;
import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.ComputationId;
import dev.thunkgraph.graph.ExecutionGraph;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Rewrite;
import dev.thunkgraph.graph.Task;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.graph.core.ReductionPolicy;
import dev.thunkgraph.graph.core.RetentionLimits;
import dev.thunkgraph.graph.memo.Memo;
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
import org.jspecify.annotations.Nullable;

/** Drives graphs through one history by hand, with invariants watching. */
final class Replay {
  /** Far more than any generated program needs. */
  private static final int MOST_TASKS = 5_000;

  /** What goes on beside the work that is left after the last step, and for how long. */
  private static final List<History.Action> DISTURBANCES =
      List.of(
          History.Action.RUN,
          History.Action.OPEN_ARM,
          History.Action.FORGET,
          History.Action.DELIVER_LATE);

  private static final int UNSETTLED_TURNS = 100;

  /** {@code addedAt} is a time of the replay, and {@code moment} one of the world. */
  record Root(ComputationId id, int definition, Thunk<?> thunk, int addedAt, int moment) {}

  record Arm(ComputationId id, Application<?> race, int position) {}

  /** What a task gave or threw. */
  private record Ending(@Nullable Thunk<?> result, @Nullable Exception thrown) {}

  /** A task has failed. {@code isMishap} if its operator would not have thrown. */
  record Thrown(Call call, Throwable cause, boolean isMishap, int time) {}

  final History history;
  final World world = World.create();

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

  /** Those of the tasks. */
  long digestsElsewhere;

  /** How often a graph has been told to forget finished work. */
  int losses;

  /** The moment of the world at which each task ran. */
  final Map<Task, Integer> ranAt = new HashMap<>();

  /** The arms that the policy has deferred, and no step has opened. */
  final List<Arm> deferred = new ArrayList<>();

  private final Map<Task, Ending> endings = new HashMap<>();

  private final List<Invariant> invariants;
  private final Map<List<?>, Model> models = new HashMap<>();
  private int time;

  private Replay(History history, List<Invariant> invariants) {
    this.history = history;
    this.invariants = invariants;
    this.workload = new Workload(history.program(), world);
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
    Random random = new Random(history.seed());
    replay.drain(random);
    if (history.program().looks()) {
      // A root that has finished meets its own results, in a world that may have moved on.
      replay.take(
          random.nextBoolean() ? History.Action.CHANGE : History.Action.TICK, random.nextInt(60));
      replay.take(random.nextBoolean() ? History.Action.REOPEN : History.Action.SAVE, 0);
      replay.add(0);
      replay.drain(random);
    }
    replay.tell(invariant -> invariant.atEnd(replay));
    replay.close();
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

  Model model(Root root) {
    return model(mishapsSince(root.addedAt()), root.moment());
  }

  /** The model for any root so far. */
  Model model() {
    return model(mishapsSince(0), 0);
  }

  /** The model for a root that is added at this moment of the world. */
  Model model(Set<Call> mishaps, int moment) {
    World.Sights sights = world.sightsSince(moment);
    return models.computeIfAbsent(
        history.program().looks() ? List.of(mishaps, sights) : List.of(mishaps),
        absent -> new Model(workload, mishaps, Map.of(), sights));
  }

  /** Whether the current graph may have seen a failure. A cycle that is caught fails nothing. */
  boolean mayHaveFailed() {
    if (trace.failures > 0) {
      return true;
    }
    Model model = model();
    trace.thunks.forEach(borne -> model.outcomes(borne.thunk()));
    return model.hasMetCycle();
  }

  /** Whether it is done, and the graph has been within its rights to drop its value. */
  boolean hasLetGoOfValue(ComputationId id) {
    return graph.value(id).isEmpty()
        && trace.valueOf(id).filter(value -> value.size() >= 1 << 10).isPresent()
        && (losses > 0 || mayHaveFailed());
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
      case RUN -> choose(running, pick, this::run);
      case FINISH -> choose(running, pick, this::finish);
      case WORK -> IntStream.rangeClosed(0, pick % 3).forEach(i -> work(pick / 3));
      case FAIL ->
          choose(runningOperators(), pick, task -> fail(task, new IOException("mishap"), true));
      case RETRY ->
          choose(runningOperators(), pick, task -> deliver(task, () -> graph.retry(task)));
      case RELEASE -> choose(roots, pick, this::release);
      case DELIVER_LATE ->
          choose(
              pick % 2 == 0 || interrupted.isEmpty() ? over : interrupted,
              pick / 2,
              task -> deliverLate(task, pick));
      case ASK_HASH ->
          choose(
              pick % 2 == 0 ? roots.stream().map(Root::id).toList() : List.copyOf(trace.ids),
              pick / 2,
              id -> tell(invariant -> invariant.onAsk(this, id)));
      case UNTANGLE -> change(graph::breakCycles);
      case OPEN_ARM -> choose(deferred, pick, this::openArm);
      case CHANGE -> world.change(pick);
      case TICK -> world.tick(pick);
      case SAVE -> save();
      case FORGET -> forget(pick);
      case REWIND -> choose(history.hasMemo() ? finished : List.of(), pick, this::rewind);
      case REOPEN -> reopen(pick);
    }
  }

  private void drain(Random random) {
    for (int i = 0; i < MOST_TASKS; i++) {
      take(History.Action.ASK_HASH, random.nextInt(60));
      if (i < UNSETTLED_TURNS && random.nextInt(4) == 0) {
        take(DISTURBANCES.get(random.nextInt(DISTURBANCES.size())), random.nextInt(60));
      }
      if (random.nextBoolean()) {
        openAll();
        choose(ready, random.nextInt(60), this::start);
      } else if (!running.isEmpty()) {
        choose(running, random.nextInt(60), this::finish);
      } else if (!next() && running.isEmpty() && !graph.hasUnopened()) {
        return;
      }
    }
    throw new AssertionError("the graph never runs out of work");
  }

  private void add(int pick) {
    int definition = history.program().root(pick);
    Thunk<?> thunk = built.thunk(definition);
    tell(invariant -> invariant.beforeAdd(this));
    change(() -> roots.add(new Root(graph.add(thunk), definition, thunk, time, world.now())));
  }

  private void release(Root root) {
    roots.remove(root);
    change(() -> graph.release(root.id()));
  }

  private void rewind(Root root) {
    tell(invariant -> invariant.beforeRewind(this, root.id()));
    memo.save();
    losses++;
    trace.onRewound(root.id());
    finished.remove(root);
    roots.add(new Root(root.id(), root.definition(), root.thunk(), time, world.now()));
    change(() -> graph.rewind(root.id(), root.thunk()));
  }

  private void openArm(Arm arm) {
    deferred.remove(arm);
    change(() -> graph.openArm(arm.id(), arm.race(), arm.position()));
  }

  private void save() {
    Runnable onSaved = graph.whenSaved();
    memo.save();
    change(onSaved);
  }

  private void forget(int pick) {
    if (history.habits().forgets()) {
      if (!history.habits().savesLate()) {
        save();
      }
      losses++;
      change(pick % 4 == 0 ? graph::evictFinished : graph::trim);
    }
  }

  private List<Task> runningOperators() {
    return running.stream().filter(task -> task.kind() == Task.Kind.RUN).toList();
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
    long digests = CountedDigests.soFar();
    Optional<Task> task = graph.next();
    digestsElsewhere += CountedDigests.soFar() - digests;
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

  private Ending run(Task task) {
    if (!endings.containsKey(task)) {
      ranAt.put(task, world.now());
      long digests = CountedDigests.soFar();
      try {
        endings.put(task, new Ending(task.run(), null));
      } catch (ArithmeticException byZero) {
        endings.put(task, new Ending(null, byZero));
      } catch (Exception e) {
        throw new AssertionError(task + " has thrown", e);
      }
      digestsElsewhere += CountedDigests.soFar() - digests;
      tell(invariant -> invariant.onRun(this, task));
    }
    return endings.get(task);
  }

  private void finish(Task task) {
    Ending ending = run(task);
    Thunk<?> result = ending.result();
    if (result == null) {
      fail(task, new ArithmeticException(String.valueOf(ending.thrown())), false);
      return;
    }
    tell(invariant -> invariant.beforeDelivery(this, task));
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
        switch (pick % 7) {
          case 0 -> () -> graph.reduce(task, Thunk.value(-1));
          case 1 -> () -> graph.reduce(task, built.thunk(history.program().root(pick)));
          case 2 -> () -> graph.fail(task, new IOException("late"));
          case 3 -> () -> graph.retry(task);
          case 4, 5 -> ownOutcome(task);
          default -> () -> graph.start(task);
        };
    tell(invariant -> invariant.onLate(this, task, delivery));
    change(() -> {});
  }

  /** A task that was cancelled before it ran runs now, as on a thread that has yet to hear. */
  private BooleanSupplier ownOutcome(Task task) {
    Ending ending = interrupted.contains(task) ? run(task) : endings.get(task);
    return ending == null || ending.result() == null
        ? () -> graph.fail(task, new IOException("late"))
        : () -> graph.reduce(task, ending.result());
  }

  private void close() {
    memo.save();
    tell(invariant -> invariant.beforeClose(this));
  }

  private void reopen(int pick) {
    if (!history.hasMemo()) {
      return;
    }
    close();
    if (pick % 3 == 1) {
      memo.crash(time - pick);
    } else if (pick % 3 == 2) {
      memo.collect(new Random(pick));
    }
    Stream.of(roots, finished, ready, running, interrupted, over, deferred).forEach(List::clear);
    openGraph();
    add(pick % 2);
  }

  private void openGraph() {
    built = new Workload(history.program(), world);
    built.prepare();
    memo.onNewGraph();
    trace = new Trace();
    graph =
        new ExecutionGraph(
            Digest.SHA256,
            new Policy(),
            history.hasMemo() ? memo : Memo.NONE,
            world::clock,
            rewrite -> CountedDigests.apart(() -> onRewrite(rewrite)));
    graph.setRetention(new RetentionLimits(history.habits().room(), false, false));
  }

  private void onRewrite(Rewrite rewrite) {
    trace.accept(rewrite);
    if (rewrite instanceof Rewrite.Memoized fact) {
      memo.remember(fact);
      if (!history.habits().savesLate()) {
        memo.save();
      }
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
      // With no memo, the winners of races go now, and all else with them, if they fill the room.
      losses += history.habits().forgets() && !history.hasMemo() ? 1 : 0;
    }
    tell(invariant -> invariant.afterChange(this));
    time++;
    ready.stream().filter(task -> task.kind() != Task.Kind.RUN).findFirst().ifPresent(this::answer);
  }

  /** Takes a look-up, key or decision to its end, or else some of the way. */
  private void answer(Task task) {
    int stages = history.habits().answersLate() ? time % 3 : 3;
    if (stages > 0) {
      assertThat(graph.start(task)).as("%s starts", task).isTrue();
      onStarted(task);
    }
    if (stages > 1) {
      run(task);
    }
    if (stages > 2) {
      finish(task);
    }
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

  private final class Policy implements ReductionPolicy {
    @Override
    public boolean endsEarly(Operator operator, boolean failed) {
      return history.endsEarly(operator);
    }

    @Override
    public boolean defers(ComputationId id, Application<?> race, int arm) {
      return history.defers(arm) && deferred.add(new Arm(id, race, arm));
    }
  }

  private static <T> void choose(List<T> candidates, int pick, Consumer<T> action) {
    if (!candidates.isEmpty()) {
      action.accept(candidates.get(pick % candidates.size()));
    }
  }
}
