package dev.thunkgraph.graph;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Value;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The rewrites of an {@link ExecutionGraph}. A rewrite changes one node and queues what follows
 * from it; {@link #settle} then works the queues off, so that nothing recurses.
 */
final class Rewriter {
  /** Up to so many computations, all that a look-up reads is in the processor's cache. */
  private static final int SMALL_GRAPH = 1 << 14;

  final LazyHashes hashes;
  final Agenda agenda = new Agenda();
  final RootSet roots = new RootSet();
  final Descents descents = new Descents(this::openOutOfTurn);

  private final KeyHasher keys;
  private final Memo memo;
  private final Observer observer;
  private final Convergence convergence;
  private final Generations generations = new Generations();
  private final Demand demand = new Demand();
  private final Resolvable resolvable = new Resolvable(demand);

  private final Outcomes outcomes;

  private long lastNumber;
  private int races;
  private boolean isDriven;

  Rewriter(KeyHasher keys, ExecutionGraph.Policy policy, Memo memo, Observer observer) {
    this.keys = keys;
    this.memo = memo;
    this.observer = observer;
    this.hashes = new LazyHashes(keys);
    this.convergence = new Convergence(memo);
    this.outcomes = new Outcomes(this, agenda, generations, policy);
  }

  // What the owner asks for.

  Node addRoot(Thunk<?> thunk) {
    keys.ensure(thunk);
    Node root = newNode(generations.ofNewRoot());
    roots.hold(root, lastNumber);
    become(root, thunk);
    settle();
    return root;
  }

  void releaseRoot(Node root) {
    if (roots.drop(root)) {
      demand.lower(root);
      settle();
    }
  }

  void rewind(Node root, Thunk<?> thunk) {
    if (!root.state.isFinished()) {
      throw new IllegalStateException("only a finished computation can be rewound");
    }
    convergence.forgetRecent();
    convergence.release(root);
    if (root.demand > 1) {
      leaveOutcomeBehind(root);
    }
    root.state = State.UNOPENED;
    root.value = null;
    root.extras = null;
    root.demand = 0;
    root.generation = generations.ofNewRoot();
    demand.onAdded();
    roots.hold(root, lastNumber);
    // The id goes on as a link, since it may still be in a queue that will take its keys.
    become(root, thunk, false);
    settle();
  }

  /** Gives those that have taken the root's outcome a finished copy to go on reading it from. */
  private void leaveOutcomeBehind(Node root) {
    Node copy = new Node(newNumber(), root.generation);
    copy.state = root.state;
    copy.thunk = root.thunk;
    copy.value = root.value;
    copy.extras = root.extras;
    if (demand.hasSuspects()) {
      untangle();
    }
    roots.redirect(root, copy);
  }

  boolean open() {
    boolean didOpen = openNext();
    settle();
    return didOpen;
  }

  void setDriven(boolean driven) {
    isDriven = driven;
    if (!driven && !resolvable.isEmpty()) {
      resolveAll();
      settle();
    }
  }

  void reduce(Task task, Thunk<?> result) {
    keys.ensure(result);
    agenda.endTask(task.node);
    if (task.inquiry != null) {
      task.node.restOn(task.inquiry.unkeyedCode);
      task.node.setFootprint(task.inquiry.footprint);
    }
    tailCall(task.node, result);
    settle();
  }

  void fail(Task task, Throwable thrown, boolean catchable) {
    agenda.endTask(task.node);
    Failure inherited =
        task.inquiry != null && task.inherits(thrown) ? task.inquiry.thrownFailure : null;
    fail(
        task.node,
        inherited != null
            ? Failure.inherited(task.node, List.of(inherited))
            : Failure.thrown(task.node, thrown, catchable));
    settle();
  }

  void retry(Task task) {
    agenda.endTask(task.node);
    agenda.offer(task.next(true));
  }

  void ask(Task task) {
    Node node = task.node;
    Inquiry inquiry = Objects.requireNonNull(task.inquiry, "the task has asked nothing");
    agenda.endTask(node);
    node.extras().inquiry = inquiry;
    inquiry.asker = task;
    Edge last = null;
    int position = inquiry.firstPosition;
    for (int i = 0; i < inquiry.pending.length; i++) {
      Lookahead.announce(inquiry.pending, i, keys, convergence);
      last = need(node, last, obtain(inquiry.pending[i].thunk, node), position++);
    }
    inquiry.unvisited = node.arguments;
    descents.onAsked(inquiry.pending.length);
    agenda.pushGathered(false);
    demand.onRewired();
    if (resolvable.isDue()) {
      resolveAll();
    }
    settle();
  }

  @Nullable Task nextQuestionTask(Node node) {
    Inquiry inquiry = node.inquiry();
    while (inquiry != null && inquiry.unvisited != null && node.state == State.WAITING) {
      Edge edge = inquiry.unvisited;
      inquiry.unvisited = edge.nextArgument;
      Node question = edge.argument;
      if (question.state == State.UNOPENED) {
        openOutOfTurn(question);
      }
      if (question.state == State.READY) {
        return question.task;
      }
    }
    return null;
  }

  private void openOutOfTurn(Node node) {
    if (node.isResolvable()) {
      resolveAll();
    } else {
      agenda.passOver(node);
      open(node);
    }
    settle();
  }

  boolean untangle() {
    boolean changed = untangleOnce();
    settle();
    return changed;
  }

  void forgetFinished() {
    convergence.forgetRecent();
  }

  long newNumber() {
    return ++lastNumber;
  }

  boolean hasRace() {
    return races > 0;
  }

  boolean mayHaveRing() {
    return demand.mayHaveRing();
  }

  private void settle() {
    while (true) {
      outcomes.deliverAll();
      if (demand.hasUndemanded()) {
        // What is still unopened may need the very work that is about to be cancelled.
        if (!openNext()) {
          cancelIfUndemanded(demand.pollUndemanded());
        }
      } else if (demand.isSearchDue()) {
        untangleOnce();
      } else {
        break;
      }
    }
    if (roots.takeLoss()) {
      convergence.forgetFailuresBefore(roots.oldestGeneration());
      if (demand.unfinished() == 0) {
        convergence.shrink();
      }
    }
  }

  // Taking on a thunk.

  private Node newNode(int generation) {
    demand.onAdded();
    return new Node(++lastNumber, generation);
  }

  private void tailCall(Node node, Thunk<?> thunk) {
    Generations.clear(node);
    if (thunk instanceof Application) {
      convergence.retireThunk(node);
      demand.onRewired();
    }
    become(node, thunk);
  }

  private void become(Node node, Thunk<?> thunk) {
    // A value made from a failure must not stand under a key that others could rightly share.
    become(node, thunk, !node.isTainted());
  }

  private void become(Node node, Thunk<?> next, boolean mayClaimKey) {
    if (!(next instanceof Application<?> thunk)) {
      finish(node, ((Constant<?>) next).value(), HashIndex.NONE);
      return;
    }
    Hash key = keys.submitted(thunk);
    hashes.markStale(node);
    node.thunk = thunk;
    observer.became(node, thunk, key);
    Node other = mayClaimKey ? findSubmitted(thunk, key, node) : obtain(thunk, node);
    if (other == null) {
      claim(node, thunk, key);
    } else {
      link(node, other, key);
    }
    agenda.pushGathered(false);
  }

  /** The computation of a thunk that {@code dependant} needs: one that exists, or a new one. */
  private Node obtain(Application<?> thunk, Node dependant) {
    Hash key = keys.submitted(thunk);
    Node node = findSubmitted(thunk, key, dependant);
    if (node == null) {
      node = newNode(dependant.generation);
      node.thunk = thunk;
      observer.became(node, thunk, key);
      claim(node, thunk, key);
    }
    return node;
  }

  private @Nullable Node findSubmitted(Application<?> thunk, Hash key, Node dependant) {
    int hint = thunk.lastSlot;
    int slot = convergence.find(key, hint, dependant.generation);
    if (slot == HashIndex.NONE) {
      return null;
    }
    thunk.lastSlot = slot;
    // Meeting one object again is sharing, and no convergence.
    return share(thunk, slot, dependant, slot != hint || dependant.thunk == thunk);
  }

  private Node share(Application<?> thunk, int slot, Node dependant, boolean hasConverged) {
    Node other = convergence.at(slot);
    Value earlier = roots.earlierValue(other);
    if (earlier != null || hasConverged) {
      observer.converged(thunk, other, earlier);
    }
    generations.onShared(dependant, other);
    demand.onShared(other);
    return other;
  }

  private void claim(Node node, Application<?> thunk, Hash key) {
    thunk.lastSlot = convergence.claim(node, key, thunk.isResolved());
    node.state = State.UNOPENED;
    agenda.gather(node);
  }

  private void link(Node node, Node target, Hash key) {
    if (target.followLinks() == node) {
      CycleException cycle = Rings.describeLoop(node, target, convergence.stepsSince(node, key));
      fail(node, Failure.thrown(node, cycle, true));
      return;
    }
    node.state = State.LINKED;
    node.extras().link = target;
    node.arguments = attach(node, target, 0);
    demand.onRewired();
    observer.linked(node, node.thunk(), target, roots.earlierValue(target));
  }

  private Edge attach(Node node, Node argument, int position) {
    Edge edge = new Edge(node, argument, position);
    node.waiting++;
    argument.demand++;
    if (argument.state.isFinished()) {
      outcomes.add(edge);
    } else {
      edge.nextDependant = argument.dependants;
      argument.dependants = edge;
    }
    return edge;
  }

  // Opening and resolving.

  boolean hasUnopened() {
    return agenda.hasUnopened() || !resolvable.isEmpty();
  }

  private boolean openNext() {
    if (agenda.hasUnopened() ? resolvable.isDue() : !resolvable.isEmpty()) {
      resolveAll();
      return true;
    }
    Node node = agenda.pollUnopened(races > 0 || roots.hasSeveral());
    if (node == null) {
      return false;
    }
    if (node.state == State.UNOPENED) {
      open(node);
    }
    return true;
  }

  private void open(Node node) {
    Application<?> thunk = node.thunk();
    Hash key = keys.submitted(thunk);
    boolean isResolved = node.resolvedSlot != HashIndex.NONE;
    hashes.markStale(node);
    if (recall(node, key, isResolved)) {
      return;
    }
    if (isResolved && thunk.isStrict()) {
      agenda.offer(new Task(node, thunk, node.argumentValues(), key));
      return;
    }
    node.state = State.WAITING;
    int demanded = thunk.operator().kind() == Operator.Kind.BRANCH ? 1 : thunk.arity();
    Edge last = null;
    for (int i = 0; i < demanded; i++) {
      Object argument = thunk.at(i);
      if (argument instanceof Application<?> inner) {
        if (inner.lastSlot == HashIndex.NONE && lastNumber > SMALL_GRAPH) {
          Lookahead.announce(thunk, i, keys, convergence, memo);
        }
        last = need(node, last, obtain(inner, node), i);
      } else if (!thunk.isStrict()) {
        Node constant = newNode(node.generation);
        finish(constant, (Value) argument, HashIndex.NONE);
        last = need(node, last, constant, i);
      }
    }
    agenda.pushGathered(thunk.isStrict() && thunk.isLastArgumentOldest());
    if (!thunk.isStrict()) {
      node.extras().verdict = new Verdict(thunk);
      races += thunk.operator().kind() == Operator.Kind.SHORT_CIRCUITING ? 1 : 0;
      outcomes.concludeIfDue(node);
    }
  }

  private Edge need(Node node, @Nullable Edge last, Node argument, int position) {
    Edge edge = attach(node, argument, position);
    if (last == null) {
      node.arguments = edge;
    } else {
      last.nextArgument = edge;
    }
    observer.needs(node, position, argument);
    return edge;
  }

  private boolean recall(Node node, Hash key, boolean isResolved) {
    Memo.Recalled recalled = memo.recall(node.thunk(), key);
    if (recalled == null) {
      return false;
    }
    observer.recalled(node, node.thunk(), recalled, !isResolved);
    convergence.onRecalled(recalled);
    node.restOn(recalled.unkeyedCode());
    if (node.thunk().operator().kind() == Operator.Kind.ASKING) {
      node.setFootprint("");
    }
    if (recalled.thunk() instanceof Constant<?> constant) {
      finish(node, constant.value(), isResolved ? node.resolvedSlot : node.submittedSlot);
    } else {
      tailCall(node, recalled.thunk());
    }
    return true;
  }

  /** The last argument of a strict thunk has its value. */
  void resolveSoon(Node node) {
    resolvable.add(node);
    // In a race, the arm that goes first must not wait while others start.
    if (!isDriven || races > 0) {
      resolveAll();
    }
  }

  private void resolveAll() {
    for (Resolvable.Resolved each : resolvable.takeAll(keys, convergence, memo)) {
      if (each != null) {
        resolve(each.node(), each.values(), each.key());
      }
    }
  }

  private void resolve(Node node, Value[] values, Hash key) {
    Application<?> thunk = node.thunk();
    node.arguments = null;
    Generations.clear(node);
    if (node.isTainted()) {
      Application<?> resolved = thunk.withArguments(values);
      link(node, obtain(resolved, node), keys.submitted(resolved));
      agenda.pushGathered(false);
      return;
    }
    observer.resolved(node, key);
    int slot = convergence.find(key, HashIndex.NONE, node.generation);
    if (slot != HashIndex.NONE) {
      link(node, share(thunk, slot, node, true), key);
      return;
    }
    convergence.claim(node, key, true);
    if (!recall(node, key, true)) {
      agenda.offer(new Task(node, thunk, values, key));
    }
  }

  /** Ends a race, a branch or an attempt, or a computation with a failed argument. */
  void conclude(Node node, Verdict verdict) {
    dropArguments(node);
    Thunk<?> answer = verdict.answer();
    if (answer == null) {
      fail(node, verdict.failure(node));
      return;
    }
    try {
      keys.prepare(answer);
    } catch (RuntimeException noIdentity) {
      fail(node, Failure.thrown(node, noIdentity, true));
      return;
    }
    node.extras().tainted |= verdict.isMadeFromFailure();
    if (memo.keepsResults() && node.thunk().operator().kind() == Operator.Kind.SHORT_CIRCUITING) {
      node.restOn(UnkeyedCode.RACE);
    }
    tailCall(node, answer);
  }

  // Ending.

  void finish(Node node, Value value, int recalledSlot) {
    TailCalls calls = node.tailCalls();
    if ((node.thunk != null && node.thunk.operator().definition.vouched)
        || (calls != null && calls.vouched)) {
      // No key above holds the code of the records that a pinned operator makes.
      node.restOn(value.classes());
    }
    Generations.clear(node);
    if (!node.isTainted()) {
      convergence.remember(node, value, recalledSlot);
    }
    if (calls != null) {
      calls.first = null;
    }
    node.value = value;
    node.thunk = null;
    observer.done(node, value);
    end(node, State.DONE);
  }

  void fail(Node node, Failure failure) {
    if (failure.thrown().isPresent()) {
      generations.expose(node, generations.ofNewFailure());
    }
    node.extras().failure = failure;
    observer.failed(node, node.ownThunk(), failure);
    end(node, State.FAILED);
  }

  private void end(Node node, State state) {
    hashes.markStale(node);
    node.state = state;
    node.arguments = null;
    demand.onFinished();
    if (node.dependants != null) {
      outcomes.add(node.dependants);
      node.dependants = null;
    }
    if (node.extras != null) {
      node.extras.link = null;
      node.extras.inquiry = null;
      roots.onFinished(node);
    }
    node.dropUnusedExtras();
    if (state == State.CANCELLED) {
      convergence.release(node);
    } else {
      convergence.keepFinished(node);
    }
  }

  void dropArguments(Node node) {
    for (Edge edge = node.arguments; edge != null; edge = edge.nextArgument) {
      drop(edge);
    }
    node.arguments = null;
    if (node.verdict() != null) {
      node.extras().verdict = null;
      races -= node.thunk().operator().kind() == Operator.Kind.SHORT_CIRCUITING ? 1 : 0;
    }
  }

  void drop(Edge edge) {
    if (edge.dependant != null) {
      edge.dependant.waiting--;
      edge.dependant = null;
      Node argument = edge.argument;
      if (argument.demand == 1 && argument.state == State.UNOPENED && argument.extras == null) {
        // It has done nothing that anyone could miss.
        cancel(argument);
      } else {
        demand.lower(argument);
      }
    }
  }

  private void cancelIfUndemanded(Node node) {
    if (node.demand == 0 && !node.state.isFinished()) {
      cancel(node);
    } else {
      // What demands it again may be something that only it demands.
      demand.suspect(node);
    }
  }

  private void cancel(Node node) {
    Task running = node.state == State.RUNNING ? node.task : null;
    if (node.task != null) {
      agenda.endTask(node);
    }
    dropArguments(node);
    hashes.markStale(node);
    node.dependants = null;
    observer.cancelled(node, node.ownThunk(), running);
    end(node, State.CANCELLED);
  }

  // Rings.

  private boolean untangleOnce() {
    boolean changed = false;
    // Opening cannot free a knot, but may find that a suspect is needed.
    boolean opensAll = !isDriven || demand.hasSuspects() || demand.hasUndemanded();
    for (outcomes.deliverAll(); opensAll && openNext(); outcomes.deliverAll()) {
      changed = true;
    }
    Rings rings = demand.search(roots.unfinished(), !hasUnopened());
    for (Node node : rings.unreached) {
      if (!node.state.isFinished()) {
        cancel(node);
      }
    }
    for (List<Node> knot : rings.knots) {
      outcomes.cut(knot);
    }
    return changed || !rings.unreached.isEmpty() || !rings.knots.isEmpty();
  }
}
