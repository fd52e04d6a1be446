package dev.thunkgraph.graph.core;

import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.ComputationState;
import dev.thunkgraph.graph.Constant;
import dev.thunkgraph.graph.CycleException;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Rewrite;
import dev.thunkgraph.graph.Task;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.graph.asking.AskingTask;
import dev.thunkgraph.graph.asking.Question;
import dev.thunkgraph.graph.asking.QuestionIndex;
import dev.thunkgraph.graph.asking.QuestionKeyTask;
import dev.thunkgraph.graph.basis.BasisCheck;
import dev.thunkgraph.graph.demand.Agenda;
import dev.thunkgraph.graph.demand.CycleSearch;
import dev.thunkgraph.graph.demand.Demand;
import dev.thunkgraph.graph.demand.Roots;
import dev.thunkgraph.graph.keys.KeyHasher;
import dev.thunkgraph.graph.memo.CandidateResults;
import dev.thunkgraph.graph.memo.Memo;
import dev.thunkgraph.graph.memo.SharedResults;
import dev.thunkgraph.graph.nodes.ArmState;
import dev.thunkgraph.graph.nodes.Edge;
import dev.thunkgraph.graph.nodes.Generations;
import dev.thunkgraph.graph.nodes.GraphNode;
import dev.thunkgraph.graph.nodes.LazyHashes;
import dev.thunkgraph.graph.nodes.NodeFailure;
import dev.thunkgraph.graph.nodes.NodeTask;
import dev.thunkgraph.graph.nodes.TailCalls;
import dev.thunkgraph.graph.tasks.AsyncTask;
import dev.thunkgraph.graph.tasks.DigestTask;
import dev.thunkgraph.graph.tasks.LookupTask;
import dev.thunkgraph.graph.tasks.OperatorTask;
import dev.thunkgraph.graph.tasks.RunnableTask;
import dev.thunkgraph.graph.tasks.StateCheck;
import dev.thunkgraph.graph.tasks.TaskEnvironment;
import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Value;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Takes a computation from a thunk to a task that can run. Each step changes one node and queues
 * what follows from it; {@link #settle} then empties the queues, so that nothing recurses.
 *
 * <pre>
 * become -> open -> [look up the shortcut] -> demand the arguments
 *        -> resolve -> [work out the key] -> converge -> [look up the call] -> run
 * </pre>
 *
 * Each step in brackets is a task, and is left out where it can find nothing. {@link TaskResults}
 * and {@link Outcomes} take over when a task has ended.
 */
public final class Reducer {
  public final Agenda agenda = new Agenda();
  public final Roots roots = new Roots();
  public final Demand demand = new Demand();
  public final StateCheck state = new StateCheck();
  public final HeldResults held = new HeldResults();
  final QuestionIndex questions = new QuestionIndex();
  final Digest digest;
  final ReductionPolicy policy;
  final Memo memo;
  final @Nullable SharedResults shared;
  final BasisCheck check;
  final CandidateResults candidates;
  public final LazyHashes hashes;
  public final Rewriter rewriter;
  final Convergence convergence;
  public final Generations generations;
  public final Retention retention;
  public final Outcomes outcomes;
  public final Forgetting forgetting;

  final CycleBreaker cycles = new CycleBreaker(this);
  public final QuestionReducer asking = new QuestionReducer(this);
  private final TaskResults results = new TaskResults(this);
  final TaskEnvironment environment;
  private final KeyHasher keys;
  private long lastNumber;
  private int lateChanges;

  public Reducer(
      Digest digest,
      ReductionPolicy policy,
      Memo memo,
      LongSupplier clock,
      @Nullable Consumer<Rewrite> rewrites) {
    this.digest = digest;
    this.policy = policy;
    this.memo = memo;
    shared = memo.shared();
    check = new BasisCheck(clock);
    candidates = new CandidateResults(memo);
    keys = new KeyHasher(digest);
    hashes = new LazyHashes(keys);
    rewriter = new Rewriter(hashes, rewrites);
    convergence = new Convergence(keys, questions);
    generations = new Generations(convergence.thunks);
    retention = new Retention(convergence, memo);
    environment = new TaskEnvironment(digest, memo, check, candidates, state, generations);
    outcomes = new Outcomes(this);
    forgetting = new Forgetting(this);
  }

  // What the owner asks for.

  public GraphNode addRoot(Thunk<?> given, @Nullable GraphNode rewound) {
    Thunk<?> thunk = Constant.keepingClasses(given);
    keys.ensure(thunk);
    if (lateChanges != state.lateChanges()) {
      lateChanges = state.lateChanges();
      retention.evictAll();
    }
    convergence.thunks.setBusy(true);
    questions.onRootAdded();
    long number = rewound != null ? rewound.number() : newNumber();
    GraphNode root = newNode(number, generations.ofNewRoot());
    if (rewound != null) {
      root.takeOver(rewound);
    }
    roots.add(root, lastNumber);
    become(root, thunk);
    settle();
    rewriter.emit(new Rewrite.Submitted(root.id(), rewriter.isConsumed() ? System.nanoTime() : 0));
    return root;
  }

  public void releaseRoot(GraphNode id) {
    GraphNode unfinished = roots.remove(id);
    GraphNode root = unfinished != null ? unfinished : id.current();
    root.set(GraphNode.ROOT, false);
    if (unfinished != null) {
      demand.lower(root);
      settle();
    } else if (root.is(GraphNode.EVICTED)) {
      retention.discard(root);
    }
  }

  public boolean open() {
    boolean didOpen = openNext();
    settle();
    return didOpen;
  }

  public void start(RunnableTask task) {
    task.status = NodeTask.Status.RUNNING;
    Duration lifetime =
        !task.resumes() && task.runsUsersCode() ? StateCheck.lifetimeOf(task) : null;
    if (lifetime != null) {
      generations.observe(task.node);
      task.restOn(check.basisFor(lifetime));
    }
    if (task.kind() == Task.Kind.RUN) {
      task.node.state = ComputationState.RUNNING;
      if (!task.resumes() && !task.hasWaitedForClaim()) {
        rewriter.apply(new Rewrite.Started(task.node.id(), task.thunk()));
      }
    }
  }

  public void putBack(RunnableTask task) {
    task.status = NodeTask.Status.READY;
    outcomes.onStopped(task.node);
    task.node.state = task.kind() == Task.Kind.RUN ? ComputationState.READY : task.node.state;
    settle();
  }

  public void reduce(RunnableTask task, Thunk<?> result) {
    keys.ensure(result);
    end(task);
    results.deliver(task, result);
    settle();
  }

  public void fail(RunnableTask task, Throwable thrown, boolean catchable) {
    end(task);
    outcomes.dropArguments(task.node);
    outcomes.fail(task.node, results.failureOf(task, thrown, catchable));
    settle();
  }

  public void retry(RunnableTask task) {
    end(task);
    agenda.offer(
        task.nextTry(), task.kind() == Task.Kind.RUN ? ComputationState.READY : task.node.state);
    settle();
  }

  private void end(RunnableTask task) {
    agenda.end(task);
    outcomes.onStopped(task.node);
  }

  public void openArm(GraphNode node, Application<?> race, int arm) {
    ArmState arms = node.arms();
    if (arms != null && node.thunk == race && !arms.isDecided && arms.deferred.get(arm)) {
      demandArm(node, arms, arm);
      settle();
    }
  }

  public boolean breakCycles() {
    boolean changed = cycles.breakCycles();
    settle();
    return changed;
  }

  public long newNumber() {
    return ++lastNumber;
  }

  /**
   * Whether the program has changed state that is in some key, or forgotten a result, while a root
   * was under way. The node's keys may then be of one state, and its value of another.
   */
  boolean mayBeOfOtherState(GraphNode node) {
    return (node.is(GraphNode.UNSETTLED) && roots.hasIdentityChanged())
        || forgetting.distrusts(node);
  }

  /**
   * Whether an argument or question is demanded only when those before it are open, which keeps the
   * graph small. Once results are being evicted that no memo serves, all are demanded together, so
   * that an edge keeps each. Shared work would otherwise be repeated for every path to it.
   */
  boolean demandsOneAtATime() {
    return !retention.hasEvicted() || memo.servesResults();
  }

  public boolean hasCompetition() {
    return outcomes.races > 0 || roots.size() > 1;
  }

  void settle() {
    outcomes.settle();
  }

  // Adding thunks.

  private GraphNode newNode(long number, Generations.Generation generation) {
    demand.onAdded();
    return new GraphNode(number, generation);
  }

  GraphNode newArgument(GraphNode dependant) {
    GraphNode node = newNode(newNumber(), dependant.generation);
    node.set(GraphNode.IN_RACE, dependant.is(GraphNode.IN_RACE) || dependant.thunk().isRace());
    return node;
  }

  /** The computation goes on as {@code next}, which may be its value. */
  void become(GraphNode from, Thunk<?> next) {
    if (!(next instanceof Application<?> thunk)) {
      outcomes.finish(from, ((Constant<?>) next).value(), null);
      return;
    }
    GraphNode node = from;
    if (node.thunk != null) {
      held.release(node);
      convergence.retireThunk(node);
      agenda.onRewired();
      demand.onRewired();
      node = splitFromConditions(node);
    }
    rewriter.apply(node, new Rewrite.Became(node.id(), thunk));
    Object key = convergence.keyOf(thunk);
    GraphNode known = key != null ? convergence.find(key) : convergence.thunks.get(thunk);
    if (known != null && Generations.mayShare(known, node)) {
      node.extras().isLinkedByThunk = true;
      link(node, known, key);
    } else {
      register(node, thunk, key, known);
      agenda.pushGathered();
    }
  }

  /** The computation of a thunk that {@code dependant} needs: one that exists, or a new one. */
  GraphNode obtain(Application<?> thunk, GraphNode dependant) {
    GraphNode own = convergence.thunks.get(thunk);
    if (own != null && thunk.isSettled() && Generations.mayShare(own, dependant)) {
      // Meeting one object again is sharing, and no convergence.
      return share(own, dependant, thunk.operator(), thunk.labelOrNull(), false);
    }
    Object key = convergence.keyOf(thunk);
    GraphNode known = key != null ? convergence.find(key) : own;
    if (known != null && Generations.mayShare(known, dependant)) {
      convergence.thunks.put(thunk, known);
      return share(known, dependant, thunk.operator(), thunk.labelOrNull(), known != own);
    }
    GraphNode node = newArgument(dependant);
    rewriter.apply(node, new Rewrite.Became(node, thunk));
    register(node, thunk, key, known);
    return node;
  }

  /** {@code known} is what an earlier generation had for the thunk. */
  private void register(
      GraphNode node, Application<?> thunk, @Nullable Object key, @Nullable GraphNode known) {
    convergence.thunks.put(thunk, node);
    boolean isCall = thunk.isCall() && thunk.operator().kind() != Operator.Kind.ASKING;
    if (known != null && !thunk.isCall()) {
      node.extras().earlier = resultOf(known);
    }
    if (key != null && !thunk.isCall()) {
      if (known != null) {
        convergence.displace(key);
      }
      convergence.claim(node, key, thunk, false);
      node.set(GraphNode.WINNER, node.is(GraphNode.WINNER) || thunk.isRace());
    } else if (key != null && isCall && known == null) {
      convergence.claim(node, key);
    }
    agenda.gather(node);
  }

  /** The result of an earlier generation, if a check could show that it still holds. */
  private static Memo.@Nullable Entry resultOf(GraphNode known) {
    return known.value == null || !known.basis().isStorable()
        ? null
        : new Memo.Entry(
            new Constant<>(known.value), known.basis(), Memo.Entry.THIS_RUN, known.number());
  }

  GraphNode share(
      GraphNode known,
      GraphNode dependant,
      Operator operator,
      @Nullable String label,
      boolean hasConverged) {
    boolean isEarlier = known.value != null && roots.isEarlier(known.number());
    if (isEarlier || hasConverged) {
      rewriter.apply(new Rewrite.Converged(known.id(), operator, label, isEarlier));
    }
    known.set(GraphNode.USED, true);
    generations.onShared(dependant, known);
    demand.onShared(known);
    return known;
  }

  private void link(GraphNode node, GraphNode target, @Nullable Object key) {
    held.release(node);
    share(target, node, node.thunk().operator(), null, true);
    if (target.followLinks() == node) {
      CycleException cycle =
          CycleSearch.describeLoop(node, target, convergence.stepsSince(node, key));
      outcomes.fail(node, NodeFailure.ofCycle(node, cycle, node.basis().with(target.basis())));
      return;
    }
    Value earlier = roots.isEarlier(target.number()) ? target.value : null;
    rewriter.apply(node, new Rewrite.Linked(node.id(), node.thunk(), target.id(), earlier));
    node.extras().link = target;
    node.arguments = outcomes.attach(node, target, 0);
    demand.onRewired();
  }

  /**
   * The node to go on with under a new key. What that key stands for does not rest on the failures,
   * uncached runs or outside reads that have led to it. So if there are any, a new node takes over
   * the id, and this one stays behind as a link to it, with its old keys and its dependants.
   */
  private GraphNode splitFromConditions(GraphNode node) {
    Generations.unlimit(node);
    if (!node.basis().isConditional()) {
      return node;
    }
    GraphNode next = newNode(node.number(), node.generation);
    next.takeOver(node);
    next.thunk = node.thunk;
    next.state = node.state;
    next.operatorFilter = Forgetting.filterOf(node.thunk().operator());
    next.set(GraphNode.IN_RACE, node.is(GraphNode.IN_RACE));
    next.set(GraphNode.UNSETTLED, node.is(GraphNode.UNSETTLED));
    next.extras().steps = node.extras().steps + 1;
    next.extras().held = node.extras().held;
    node.extras().held = null;
    node.extras().isSuperseded = true;
    rewriter.apply(node, new Rewrite.Linked(node.id(), node.thunk(), node.id(), null));
    GraphNode link = TailCalls.isKept(node.extras().steps) ? node : foldIntoEarlierStep(node);
    link.arguments = outcomes.attach(link, next, 0);
    return next;
  }

  /**
   * Lets go of a step of a long loop, if only the step before waits for it. That one then rests on
   * all that both do. Returns whichever is left.
   */
  private GraphNode foldIntoEarlierStep(GraphNode node) {
    Edge edge = node.dependants;
    GraphNode earlier = edge == null || node.demand > 1 ? null : edge.dependant;
    if (earlier == null || !earlier.isSuperseded() || earlier.id() != node.id()) {
      return node;
    }
    earlier.restOn(node.basis());
    earlier.operatorFilter |= node.operatorFilter;
    earlier.set(
        GraphNode.UNSETTLED, earlier.is(GraphNode.UNSETTLED) || node.is(GraphNode.UNSETTLED));
    TailCalls calls = earlier.tailCalls();
    if (calls != null) {
      calls.isPinned |= node.thunk().operator().definition.isPinned;
      calls.isPinned |= node.tailCalls() != null && node.tailCalls().isPinned;
    }
    earlier.waiting--;
    node.dependants = null;
    demand.onFinished();
    retention.discard(node);
    return earlier;
  }

  // Opening.

  boolean openNext() {
    GraphNode node = agenda.pollUnopened(hasCompetition());
    if (node != null && node.state == ComputationState.UNOPENED) {
      open(node);
    } else if (node != null && node.is(GraphNode.PARTLY_OPEN)) {
      demandTheRest(node);
    }
    return node != null;
  }

  void open(GraphNode node) {
    Application<?> thunk = node.thunk();
    hashes.markStale(node);
    if (thunk.isCall()) {
      resolve(node, thunk);
    } else if (!lookUp(node, null, node.is(GraphNode.ROOT))) {
      demandArguments(node);
    }
  }

  /** Offers a look-up of the call, or else of the thunk as built, unless it would have to miss. */
  private boolean lookUp(GraphNode node, @Nullable Application<?> call, boolean isWorthAnyway) {
    Memo.Entry earlier = node.extras == null ? null : node.extras.earlier;
    boolean asksMemo =
        mayBeStored(node.thunk().operator(), isWorthAnyway)
            || (call != null && candidates.mayHaveTraces(call.operator()));
    boolean asksCache =
        shared != null && shared.mayAnswer(node.thunk(), call != null, node.is(GraphNode.ROOT));
    if (earlier == null && !asksMemo && !asksCache) {
      return false;
    }
    if (earlier != null) {
      node.extras().earlier = null;
    }
    agenda.offer(
        new LookupTask(environment, node, call, earlier, asksMemo, asksCache),
        ComputationState.LOOKING_UP);
    return true;
  }

  /**
   * Whether a look-up could hit. The graph's own results count only once it has evicted one or
   * dropped an expansion, since it has them all until then.
   */
  private boolean mayBeStored(Operator operator, boolean ownToo) {
    boolean hasLost =
        retention.hasEvicted()
            || (outcomes.hasDroppedExpansion && operator.kind() == Operator.Kind.EXPANDING);
    return !operator.isNeverStored() && memo.mayHave(operator, ownToo || hasLost);
  }

  void demandArguments(GraphNode node) {
    Application<?> thunk = node.thunk();
    hashes.markStale(node);
    node.state = ComputationState.WAITING;
    if (!thunk.isStrict()) {
      demandArms(node);
      return;
    }
    demandFrom(node, null, 0);
  }

  /**
   * A function's few arguments are demanded one at a time, each when all before it are open. By
   * then most have finished, and need no place in the queues. A list's are demanded together.
   */
  private void demandFrom(GraphNode node, @Nullable Edge before, int position) {
    Application<?> thunk = node.thunk();
    Edge last = before;
    for (int i = thunk.nextThunk(position); i >= 0; ) {
      GraphNode argument = obtain((Application<?>) thunk.at(i), node);
      if (argument.value != null && !argument.basis().hasCycle()) {
        rewriter.emit(new Rewrite.Needs(node.id(), i, argument.id()));
        outcomes.take(node, i, argument, argument.value);
      } else {
        last = need(node, last, argument, i);
      }
      i = thunk.nextThunk(i + 1);
      if (i >= 0
          && argument.state == ComputationState.UNOPENED
          && !thunk.isList()
          && demandsOneAtATime()) {
        node.set(GraphNode.PARTLY_OPEN, true);
        agenda.push(node);
        agenda.pushGathered();
        return;
      }
    }
    agenda.pushGathered();
    outcomes.resolveIfDue(node);
  }

  private void demandTheRest(GraphNode node) {
    if (node.task instanceof AskingTask asker) {
      asking.putTheRest(asker);
      return;
    }
    node.set(GraphNode.PARTLY_OPEN, false);
    hashes.markStale(node);
    Edge last = Objects.requireNonNull(node.arguments);
    while (last.nextArgument != null) {
      last = last.nextArgument;
    }
    demandFrom(node, last, last.position + 1);
  }

  private void demandArms(GraphNode node) {
    Application<?> thunk = node.thunk();
    ArmState arms = new ArmState(thunk);
    node.extras().arms = arms;
    outcomes.races += thunk.isRace() ? 1 : 0;
    Edge last = null;
    int count = thunk.operator().kind() == Operator.Kind.BRANCH ? 1 : thunk.arity();
    for (int i = 0; i < count; i++) {
      if (thunk.at(i) instanceof Value value) {
        GraphNode constant = newArgument(node);
        outcomes.finish(constant, value, null);
        last = need(node, last, constant, i);
      } else if (thunk.isRace() && policy.defers(node.id(), thunk, i)) {
        arms.deferred.set(i);
      } else {
        last = need(node, last, obtain((Application<?>) thunk.at(i), node), i);
      }
    }
    agenda.pushGathered();
    if (node.waiting == 0) {
      outcomes.decideIfDue(node, arms);
    }
  }

  void demandArm(GraphNode node, ArmState arms, int arm) {
    arms.deferred.clear(arm);
    Edge others = node.arguments;
    GraphNode argument = obtain((Application<?>) node.thunk().at(arm), node);
    Edge edge = need(node, null, argument, arm);
    edge.nextArgument = others;
    agenda.pushGathered();
  }

  Edge need(GraphNode node, @Nullable Edge last, GraphNode argument, int position) {
    rewriter.emit(new Rewrite.Needs(node.id(), position, argument.id()));
    Edge edge = outcomes.attach(node, argument, position);
    if (last == null) {
      node.arguments = edge;
    } else {
      last.nextArgument = edge;
    }
    return edge;
  }

  // Resolving.

  /** The last argument of a strict thunk has its value. */
  void resolve(GraphNode node) {
    Application<?> call = Objects.requireNonNull(node.filling);
    call.seal();
    rewriter.apply(node, new Rewrite.Resolved(node.id(), call));
    resolve(node, call);
  }

  void resolve(GraphNode node, Application<?> call) {
    if (node.key != null) {
      lookUpOrRun(node, call);
    } else if (Convergence.isOwnKey(call)) {
      converge(node, call, call, null);
    } else {
      boolean isAsking = call.operator().kind() == Operator.Kind.ASKING;
      agenda.offer(
          isAsking
              ? new QuestionKeyTask(environment, node, call, questions)
              : new DigestTask(environment, node, call),
          ComputationState.LOOKING_UP);
    }
  }

  /**
   * Links the node to whatever has the key of its call, or else claims that.
   *
   * @param digest the hash of an asking operator's call, if it is to be stored under that
   */
  void converge(GraphNode from, Application<?> call, Object key, @Nullable Hash digest) {
    Generations.unlimit(from);
    GraphNode known = convergence.find(key);
    if (known != null && Generations.mayShare(known, from)) {
      link(from, known, key);
      return;
    }
    if (known != null && mayYetHold(known)) {
      from.state = ComputationState.WAITING;
      from.extras().waitingCall = call;
      from.arguments = outcomes.attach(from, known, 0);
      return;
    }
    GraphNode node = splitFromConditions(from);
    node.set(GraphNode.CALL_ONLY, node != from || node.is(GraphNode.CALL_ONLY));
    if (known != null) {
      node.extras().earlier = resultOf(known);
      boolean isFunction = call.operator().kind() == Operator.Kind.FUNCTION;
      node.extras().displaced = isFunction && known.value != null ? known : null;
      convergence.displace(key);
    }
    convergence.claim(node, key);
    if (digest != null) {
      convergence.addAlias(node, digest, call, true);
    }
    lookUpOrRun(node, call);
  }

  /** Whether it is an earlier generation's run, whose result may pass a check once it has one. */
  private static boolean mayYetHold(GraphNode known) {
    NodeTask task = known.task;
    // After a look-up it may demand other work, which could demand the waiter and close a cycle.
    return task != null
        && !task.isSearch()
        && task.operator().kind() == Operator.Kind.FUNCTION
        && !task.operator().isNeverStored();
  }

  private void lookUpOrRun(GraphNode node, Application<?> call) {
    if (node.is(GraphNode.ASKED) || !lookUp(node, call, false)) {
      run(node, call);
    }
  }

  void run(GraphNode node, Application<?> call) {
    Question question = QuestionIndex.questionOf(node.key);
    RunnableTask task;
    if (question != null) {
      boolean mayHaveTraces = mayBeStored(call.operator(), false);
      task =
          new AskingTask(
              environment, node, call, question, questions.treeOf(node), mayHaveTraces, 0);
    } else if (call.operator().definition.isAsync) {
      task = new AsyncTask(environment, node, call, 0);
    } else {
      task = new OperatorTask(environment, node, call, 0);
    }
    agenda.offer(task, ComputationState.READY);
  }

  /**
   * A look-up or a trace has answered.
   *
   * @param isStored false if the result has yet to be stored under the key that it was found by
   */
  void recall(GraphNode node, Memo.Entry entry, Rewrite.Source source, boolean isStored) {
    boolean isOwn = entry.run() == Memo.Entry.THIS_RUN && !roots.isEarlier(entry.computation());
    rewriter.apply(
        new Rewrite.Recalled(
            node.id(),
            node.thunk(),
            entry.thunk(),
            entry.basis(),
            entry.run(),
            entry.computation(),
            source,
            isOwn));
    node.restOn(entry.basis());
    if (entry.thunk() instanceof Constant<?> constant) {
      Forgetting.onRecalled(node, source);
      outcomes.finish(node, constant.value(), isStored ? source : null);
    } else {
      become(node, entry.thunk());
    }
  }
}
