package dev.thunkgraph.graph;

import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Value;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The way of a computation from a thunk to a task. Each step changes one node and queues what
 * follows from it; {@link #settle} then works the queues off, so that nothing recurses.
 *
 * <pre>
 * become -> open -> [look up the shortcut] -> demand the arguments
 *        -> resolve -> [work out the key] -> converge -> [look up the call] -> run
 * </pre>
 *
 * Each step in brackets is a task, and is left out where it can find nothing. {@link Outcomes} has
 * the way back.
 */
final class Reducer {
  final Agenda agenda = new Agenda();
  final Roots roots = new Roots();
  final Demand demand = new Demand();
  final StateCheck state = new StateCheck();
  final HeldResults held = new HeldResults();
  final QuestionIndex questions = new QuestionIndex();
  final Digest digest;
  final ExecutionGraph.Policy policy;
  final Memo memo;
  final BasisCheck check;
  final Candidates candidates;
  final LazyHashes hashes;
  final Rewriter rewriter;
  final Convergence convergence;
  final Generations generations;
  final Retention retention;
  final Outcomes outcomes;
  final Forgetting forgetting;

  private final KeyHasher keys;
  private long lastNumber;
  private int lateChanges;

  Reducer(
      Digest digest,
      ExecutionGraph.Policy policy,
      Memo memo,
      LongSupplier clock,
      @Nullable Consumer<Rewrite> rewrites) {
    this.digest = digest;
    this.policy = policy;
    this.memo = memo;
    check = new BasisCheck(clock);
    candidates = new Candidates(memo);
    keys = new KeyHasher(digest);
    hashes = new LazyHashes(keys);
    rewriter = new Rewriter(hashes, rewrites);
    convergence = new Convergence(keys, questions);
    generations = new Generations(convergence.thunks);
    retention = new Retention(convergence, memo.keepsResults());
    outcomes = new Outcomes(this);
    forgetting = new Forgetting(this);
  }

  // What the owner asks for.

  Node addRoot(Thunk<?> thunk, @Nullable Node rewound) {
    keys.ensure(thunk);
    if (lateChanges != state.lateChanges()) {
      lateChanges = state.lateChanges();
      retention.forgetAll();
    }
    convergence.thunks.setBusy(true);
    questions.onRootAdded();
    long number = rewound != null ? rewound.number() : newNumber();
    Node root = newNode(number, generations.ofNewRoot());
    if (rewound != null) {
      root.takeOver(rewound);
    }
    roots.add(root, lastNumber);
    become(root, thunk);
    settle();
    rewriter.emit(new Rewrite.Submitted(root.id(), rewriter.isConsumed() ? System.nanoTime() : 0));
    return root;
  }

  void releaseRoot(Node id) {
    Node unfinished = roots.remove(id);
    Node root = unfinished != null ? unfinished : id.current();
    root.set(Node.ROOT, false);
    if (unfinished != null) {
      demand.lower(root);
      settle();
    } else if (root.is(Node.FORGOTTEN)) {
      retention.discard(root);
    }
  }

  boolean open() {
    boolean didOpen = openNext();
    settle();
    return didOpen;
  }

  boolean start(Task task) {
    task.status = Task.Status.RUNNING;
    Duration lifetime =
        !task.resumes() && task.runsUsersCode() ? StateCheck.lifetimeOf(task) : null;
    if (lifetime != null) {
      generations.observe(task.node);
      task.restOn(check.basisFor(lifetime));
    }
    if (task.kind() == Task.Kind.RUN) {
      task.node.state = State.RUNNING;
      if (!task.resumes()) {
        rewriter.apply(new Rewrite.Started(task.node.id(), task.thunk()));
      }
    }
    return true;
  }

  boolean putBack(Task task) {
    task.status = Task.Status.READY;
    task.node.state = task.kind() == Task.Kind.RUN ? State.READY : task.node.state;
    settle();
    return true;
  }

  boolean reduce(Task task, Thunk<?> result) {
    keys.ensure(result);
    agenda.end(task);
    task.deliver(result);
    settle();
    return true;
  }

  boolean fail(Task task, Throwable thrown, boolean catchable) {
    agenda.end(task);
    outcomes.dropArguments(task.node);
    outcomes.fail(task.node, task.failure(thrown, catchable));
    settle();
    return true;
  }

  boolean retry(Task task) {
    agenda.end(task);
    agenda.offer(task.nextTry(), task.kind() == Task.Kind.RUN ? State.READY : task.node.state);
    settle();
    return true;
  }

  void openArm(Node node, Application<?> race, int arm) {
    Arms arms = node.arms();
    if (arms != null && node.thunk == race && !arms.isDecided && arms.deferred.get(arm)) {
      demandArm(node, arms, arm);
      settle();
    }
  }

  boolean untangle() {
    boolean changed = outcomes.untangle();
    settle();
    return changed;
  }

  long newNumber() {
    return ++lastNumber;
  }

  /**
   * Whether the program has changed state that is in some key, or forgotten a result, while a root
   * was under way. The node's keys may then be of one state, and its value of another.
   */
  boolean mayBeOfOtherState(Node node) {
    return (node.is(Node.UNSETTLED) && roots.hasIdentityChanged()) || forgetting.distrusts(node);
  }

  boolean hasRivals() {
    return outcomes.races > 0 || roots.size() > 1;
  }

  private void settle() {
    outcomes.settle();
  }

  // Taking on a thunk.

  private Node newNode(long number, Generations.Generation generation) {
    demand.onAdded();
    return new Node(number, generation);
  }

  private Node newArgument(Node dependant) {
    Node node = newNode(newNumber(), dependant.generation);
    node.set(Node.IN_RACE, dependant.is(Node.IN_RACE) || dependant.thunk().isRace());
    return node;
  }

  /** The computation goes on as {@code next}, which may be its value. */
  void become(Node from, Thunk<?> next) {
    if (!(next instanceof Application<?> thunk)) {
      outcomes.finish(from, ((Constant<?>) next).value(), null);
      return;
    }
    Node node = from;
    if (node.thunk != null) {
      held.release(node);
      convergence.retireThunk(node);
      agenda.onRewired();
      demand.onRewired();
      node = apartFromConditions(node);
    }
    rewriter.apply(node, new Rewrite.Became(node.id(), thunk));
    Node known = convergence.thunks.get(thunk);
    Object key = convergence.keyOf(thunk);
    known = key != null ? convergence.find(key) : known;
    if (known != null && Generations.mayShare(known, node)) {
      node.extras().isLinkedByThunk = true;
      link(node, known, key);
    } else {
      takeOn(node, thunk, key, known);
      agenda.pushGathered();
    }
  }

  /** The computation of a thunk that {@code dependant} needs: one that exists, or a new one. */
  private Node obtain(Application<?> thunk, Node dependant) {
    Node own = convergence.thunks.get(thunk);
    if (own != null && KeyHasher.isSettled(thunk) && Generations.mayShare(own, dependant)) {
      // Meeting one object again is sharing, and no convergence.
      return share(own, dependant, thunk.operator(), thunk.labelOrNull(), false);
    }
    Object key = convergence.keyOf(thunk);
    Node known = key != null ? convergence.find(key) : own;
    if (known != null && Generations.mayShare(known, dependant)) {
      convergence.thunks.put(thunk, known);
      return share(known, dependant, thunk.operator(), thunk.labelOrNull(), known != own);
    }
    Node node = newArgument(dependant);
    rewriter.apply(node, new Rewrite.Became(node, thunk));
    takeOn(node, thunk, key, known);
    return node;
  }

  /** {@code known} is what an earlier generation had for the thunk. */
  private void takeOn(Node node, Application<?> thunk, @Nullable Object key, @Nullable Node known) {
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
      node.set(Node.WINNER, node.is(Node.WINNER) || thunk.isRace());
    } else if (key != null && isCall && known == null) {
      convergence.claim(node, key);
    }
    agenda.gather(node);
  }

  /** The result of an earlier generation, if a check could show that it still holds. */
  private static Memo.@Nullable Entry resultOf(Node known) {
    return known.value == null || !known.basis().isStorable()
        ? null
        : new Memo.Entry(
            new Constant<>(known.value), known.basis(), Memo.Entry.THIS_RUN, known.number());
  }

  private Node share(
      Node known, Node dependant, Operator operator, @Nullable String label, boolean hasConverged) {
    boolean isEarlier = known.value != null && roots.isEarlier(known.number());
    if (isEarlier || hasConverged) {
      rewriter.apply(new Rewrite.Converged(known.id(), operator, label, isEarlier));
    }
    known.set(Node.USED, true);
    generations.onShared(dependant, known);
    demand.onShared(known);
    return known;
  }

  private void link(Node node, Node target, @Nullable Object key) {
    held.release(node);
    share(target, node, node.thunk().operator(), null, true);
    if (target.followLinks() == node) {
      CycleException cycle = Rings.describeLoop(node, target, convergence.stepsSince(node, key));
      outcomes.fail(node, Failure.ofCycle(node, cycle, node.basis().with(target.basis())));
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
  private Node apartFromConditions(Node node) {
    Generations.lift(node);
    if (!node.basis().isConditional()) {
      return node;
    }
    Node next = newNode(node.number(), node.generation);
    next.takeOver(node);
    next.thunk = node.thunk;
    next.state = node.state;
    next.beneath = Forgetting.filterOf(node.thunk().operator());
    next.set(Node.IN_RACE, node.is(Node.IN_RACE));
    next.set(Node.UNSETTLED, node.is(Node.UNSETTLED));
    next.extras().steps = node.extras().steps + 1;
    next.extras().held = node.extras().held;
    node.extras().held = null;
    node.extras().isSuperseded = true;
    rewriter.apply(node, new Rewrite.Linked(node.id(), node.thunk(), node.id(), null));
    Node link = TailCalls.isKept(node.extras().steps) ? node : foldIntoEarlierStep(node);
    link.arguments = outcomes.attach(link, next, 0);
    return next;
  }

  /**
   * Lets go of a step of a long loop, if only the step before waits for it. That one then rests on
   * all that both do. Returns whichever is left.
   */
  private Node foldIntoEarlierStep(Node node) {
    Edge edge = node.dependants;
    Node earlier = edge == null || node.demand > 1 ? null : edge.dependant;
    if (earlier == null || !earlier.isSuperseded() || earlier.id() != node.id()) {
      return node;
    }
    earlier.restOn(node.basis());
    earlier.beneath |= node.beneath;
    earlier.set(Node.UNSETTLED, earlier.is(Node.UNSETTLED) || node.is(Node.UNSETTLED));
    TailCalls calls = earlier.tailCalls();
    if (calls != null) {
      calls.vouched |= node.thunk().operator().definition.vouched;
      calls.vouched |= node.tailCalls() != null && node.tailCalls().vouched;
    }
    earlier.waiting--;
    node.dependants = null;
    demand.onFinished();
    retention.discard(node);
    return earlier;
  }

  // Opening.

  boolean openNext() {
    Node node = agenda.pollUnopened(hasRivals());
    if (node != null && node.state == State.UNOPENED) {
      open(node);
    } else if (node != null && node.is(Node.PARTLY_OPEN)) {
      demandTheRest(node);
    }
    return node != null;
  }

  private void open(Node node) {
    Application<?> thunk = node.thunk();
    hashes.markStale(node);
    if (thunk.isCall()) {
      resolve(node, thunk);
    } else if (!lookUp(node, null, node.is(Node.ROOT))) {
      demandArguments(node);
    }
  }

  /** Offers a look-up of the call, or else of the thunk as built, unless it would have to miss. */
  private boolean lookUp(Node node, @Nullable Application<?> call, boolean isWorthAnyway) {
    Memo.Entry earlier = node.extras == null ? null : node.extras.earlier;
    boolean asksMemo =
        mayBeStored(node.thunk().operator(), isWorthAnyway)
            || (call != null && candidates.mayHaveTraces(call.operator()));
    if (earlier == null && !asksMemo) {
      return false;
    }
    if (earlier != null) {
      node.extras().earlier = null;
    }
    agenda.offer(new Lookup(this, node, call, earlier, asksMemo), State.LOOKING_UP);
    return true;
  }

  /** The graph has each of its own results until it forgets one, or drops an expansion. */
  private boolean mayBeStored(Operator operator, boolean ownToo) {
    boolean hasLost =
        retention.hasForgotten()
            || (outcomes.hasDroppedExpansion && operator.kind() == Operator.Kind.EXPANDING);
    return !operator.isNeverStored() && memo.mayHave(operator, ownToo || hasLost);
  }

  void demandArguments(Node node) {
    Application<?> thunk = node.thunk();
    hashes.markStale(node);
    node.state = State.WAITING;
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
  private void demandFrom(Node node, @Nullable Edge before, int position) {
    Application<?> thunk = node.thunk();
    Edge last = before;
    for (int i = thunk.nextThunk(position); i >= 0; ) {
      Node argument = obtain((Application<?>) thunk.at(i), node);
      if (argument.value != null && !argument.basis().hasCycle()) {
        rewriter.emit(new Rewrite.Needs(node.id(), i, argument.id()));
        outcomes.take(node, i, argument, argument.value);
      } else {
        last = need(node, last, argument, i);
      }
      i = thunk.nextThunk(i + 1);
      if (i >= 0 && argument.state == State.UNOPENED && !thunk.isList()) {
        node.set(Node.PARTLY_OPEN, true);
        agenda.push(node);
        agenda.pushGathered();
        return;
      }
    }
    agenda.pushGathered();
    outcomes.resolveIfDue(node);
  }

  private void demandTheRest(Node node) {
    if (node.task instanceof AskingTask asker) {
      putTheRest(asker);
      return;
    }
    node.set(Node.PARTLY_OPEN, false);
    hashes.markStale(node);
    Edge last = Objects.requireNonNull(node.arguments);
    while (last.nextArgument != null) {
      last = last.nextArgument;
    }
    demandFrom(node, last, last.position + 1);
  }

  private void demandArms(Node node) {
    Application<?> thunk = node.thunk();
    Arms arms = new Arms(thunk);
    node.extras().arms = arms;
    outcomes.races += thunk.isRace() ? 1 : 0;
    Edge last = null;
    int count = thunk.operator().kind() == Operator.Kind.BRANCH ? 1 : thunk.arity();
    for (int i = 0; i < count; i++) {
      if (thunk.at(i) instanceof Value value) {
        Node constant = newArgument(node);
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

  void demandArm(Node node, Arms arms, int arm) {
    arms.deferred.clear(arm);
    Edge others = node.arguments;
    Node argument = obtain((Application<?>) node.thunk().at(arm), node);
    Edge edge = need(node, null, argument, arm);
    edge.nextArgument = others;
    agenda.pushGathered();
  }

  private Edge need(Node node, @Nullable Edge last, Node argument, int position) {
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
  void resolve(Node node) {
    Application<?> call = Objects.requireNonNull(node.filling);
    call.seal();
    rewriter.apply(node, new Rewrite.Resolved(node.id(), call));
    resolve(node, call);
  }

  void resolve(Node node, Application<?> call) {
    if (node.key != null) {
      lookUpOrRun(node, call);
    } else if (Convergence.isOwnKey(call)) {
      converge(node, call, call, null);
    } else {
      agenda.offer(new Keying(this, node, call), State.LOOKING_UP);
    }
  }

  /**
   * Links the node to whatever has the key of its call, or else claims that.
   *
   * @param asking how an asking operator's call was keyed
   */
  void converge(Node from, Application<?> call, Object key, @Nullable Keying asking) {
    Generations.lift(from);
    Node known = convergence.find(key);
    if (known != null && Generations.mayShare(known, from)) {
      link(from, known, key);
      return;
    }
    if (known != null && mayYetHold(known)) {
      from.state = State.WAITING;
      from.extras().waitingCall = call;
      from.arguments = outcomes.attach(from, known, 0);
      return;
    }
    Node node = apartFromConditions(from);
    node.set(Node.CALL_ONLY, node != from || node.is(Node.CALL_ONLY));
    if (known != null) {
      node.extras().earlier = resultOf(known);
      boolean isFunction = call.operator().kind() == Operator.Kind.FUNCTION;
      node.extras().displaced = isFunction && known.value != null ? known : null;
      convergence.displace(key);
    }
    convergence.claim(node, key);
    if (asking != null && asking.digest != null) {
      convergence.addAlias(node, asking.digest, call, true);
    }
    lookUpOrRun(node, call);
  }

  /** Whether it is an earlier generation's run, whose result may pass a check once it has one. */
  private static boolean mayYetHold(Node known) {
    Task task = known.task;
    // After a search it may go on to need other work, and that may need the one who waits for it.
    return task != null
        && !task.isSearch()
        && task.operator().kind() == Operator.Kind.FUNCTION
        && !task.operator().isNeverStored();
  }

  private void lookUpOrRun(Node node, Application<?> call) {
    if (Asking.isQuestion(call.operator()) || !lookUp(node, call, false)) {
      run(node, call);
    }
  }

  void run(Node node, Application<?> call) {
    Question question = QuestionIndex.questionOf(node.key);
    agenda.offer(
        question == null
            ? new Task(this, node, call, 0)
            : new AskingTask(this, node, call, question, mayBeStored(call.operator(), false), 0),
        State.READY);
  }

  /** A look-up or a trace has answered. */
  void recall(Node node, Memo.Entry entry, Rewrite.Source source) {
    boolean isOwn = entry.run() == Memo.Entry.THIS_RUN && !roots.isEarlier(entry.computation());
    rewriter.apply(new Rewrite.Recalled(node.id(), node.thunk(), entry, source, isOwn));
    node.restOn(entry.basis());
    if (entry.thunk() instanceof Constant<?> constant) {
      Forgetting.onRecalled(node, source);
      outcomes.finish(node, constant.value(), source);
    } else {
      become(node, entry.thunk());
    }
  }

  // Asking.

  boolean ask(AskingTask task) {
    Node node = task.node;
    Questions batch = task.pending();
    if (node.key instanceof Question) {
      // The history has an edge for each question, and so needs all to be put.
      rewriter.countCached(batch.takeUnchanged(!memo.keepsResults(), node));
    } else {
      batch.takeNone();
    }
    putQuestions(task);
    if (node.waiting > 0) {
      agenda.suspend(task);
      agenda.onRewired();
      settle();
    }
    return true;
  }

  /**
   * As with a function's arguments, each is put only when all before it are open. Once results are
   * being lost for want of room, all are put together, so that an edge keeps each answer.
   */
  private void putQuestions(AskingTask task) {
    Node node = task.node;
    Questions batch = task.pending();
    boolean losesResults = !memo.keepsResults() && retention.hasForgotten();
    node.set(Node.PARTLY_OPEN, false);
    while (task.questionsPut < batch.size() && !node.is(Node.PARTLY_OPEN)) {
      int i = task.questionsPut++;
      if (batch.isAnswered(i)) {
        continue;
      }
      Node asked =
          batch.operator == null
              ? obtain(batch.thunk(i), node)
              : obtainQuestion(task, batch.operator, i);
      // What was made from a cycle comes along an edge, which is cut if the asker is a member too.
      if (asked.value != null && !asked.basis().hasCycle()) {
        rewriter.emit(new Rewrite.Needs(node.id(), task.firstPosition + i, asked.id()));
        batch.answer(i, asked, node);
        continue;
      }
      task.lastEdge = need(node, task.lastEdge, asked, task.firstPosition + i);
      task.unvisited = task.unvisited != null ? task.unvisited : task.lastEdge;
      demand.onRewired();
      if (asked.state == State.UNOPENED && task.questionsPut < batch.size() && !losesResults) {
        node.set(Node.PARTLY_OPEN, true);
        agenda.push(node);
      }
    }
    agenda.pushGathered();
  }

  private void putTheRest(AskingTask task) {
    putQuestions(task);
    outcomes.resumeIfAnswered(task);
  }

  private Node obtainQuestion(AskingTask task, Asking<?, ?> operator, int i) {
    Node asker = task.node;
    Object key = questions.ask(asker, task.pendingIdentity(), task.pendingKey(i), task.tree);
    Node known = convergence.find(key);
    if (known != null && Generations.mayShare(known, asker)) {
      return share(known, asker, operator, null, true);
    }
    Node node = newArgument(asker);
    rewriter.apply(
        node, new Rewrite.Became(node, operator.question(task.tree, task.pending().key(i))));
    if (known != null) {
      convergence.displace(key);
    }
    convergence.claim(node, key);
    agenda.gather(node);
    return node;
  }

  @Nullable Task nextQuestionTask(AskingTask asker) {
    while (asker.status == Task.Status.WAITING
        && (asker.unvisited != null || asker.node.is(Node.PARTLY_OPEN))) {
      if (agenda.isTurnOfOldest(hasRivals())) {
        return null;
      }
      Edge edge = asker.unvisited;
      if (edge == null) {
        agenda.passOver(asker.node);
        putTheRest(asker);
        settle();
        continue;
      }
      asker.unvisited = edge.nextArgument;
      Node question = edge.isDemanded() ? edge.argument() : null;
      if (question != null && question.state == State.UNOPENED) {
        agenda.passOver(question);
        open(question);
        settle();
      }
      if (question != null && question.task != null && question.task.status == Task.Status.READY) {
        return question.task;
      }
    }
    return null;
  }
}
