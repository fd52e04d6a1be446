package dev.thunkgraph.graph;

import dev.thunkgraph.hashing.Value;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The way back from a task: it ends computations, passes each value or failure along the edges that
 * wait for it, and cancels what no root needs.
 */
final class Outcomes {
  private final Reducer reducer;

  /** Lists of edges whose argument has finished. */
  private final ArrayDeque<Edge> queue = new ArrayDeque<>();

  /** Running work that nothing demands, though a thunk that is not open yet may turn out to. */
  private final List<Node> orphans = new ArrayList<>();

  private final CutEdges cuts = new CutEdges();

  /** How many races are unfinished. */
  int races;

  boolean hasDroppedExpansion;

  Outcomes(Reducer reducer) {
    this.reducer = reducer;
  }

  List<Node> orphans() {
    return orphans;
  }

  /** Works off all that follows from the latest change. */
  void settle() {
    Demand demand = reducer.demand;
    while (true) {
      deliverAll();
      Node undemanded = demand.pollUndemanded();
      if (undemanded != null) {
        cancelIfUndemanded(undemanded);
      } else if (demand.isSearchDue()) {
        untangle();
      } else if (!(reducer.roots.hasLost() && leaveRoots()) && (orphans.isEmpty() || !adopt())) {
        return;
      }
    }
  }

  /** Returns whether there is more to settle. */
  private boolean leaveRoots() {
    Roots roots = reducer.roots;
    boolean isIdle = roots.size() == 0;
    List<Node> members = isIdle ? roots.takeMembers() : List.of();
    members.forEach(reducer.demand::lower);
    if (members.isEmpty()) {
      roots.forgetLoss();
      if (isIdle) {
        cuts.clear();
      }
      reducer.retention.onRootsEnded(roots.oldestGeneration(), isIdle);
      reducer.convergence.thunks.setBusy(!isIdle);
    }
    return !members.isEmpty();
  }

  // Delivering.

  Edge attach(Node node, Node argument, int position) {
    Edge edge = new Edge(node, argument, position);
    node.waiting++;
    if (argument.state.isFinished()) {
      queue.add(edge);
    } else {
      argument.demand++;
      edge.nextDependant = argument.dependants;
      argument.dependants = edge;
    }
    return edge;
  }

  private void deliverAll() {
    while (!queue.isEmpty()) {
      for (Edge edge = queue.remove(), next; edge != null; edge = next) {
        next = edge.nextDependant;
        edge.nextDependant = null;
        Node node = edge.dependant;
        if (node != null) {
          edge.dependant = null;
          node.waiting--;
          deliver(node, edge, edge.argument());
        }
      }
    }
  }

  private void deliver(Node node, Edge edge, Node argument) {
    Value value = argument.value;
    Application<?> waitingCall = node.extras == null ? null : node.extras.waitingCall;
    CutEdges.Cut copied = argument.basis().hasCycle() ? cuts.find(node, edge) : null;
    if (waitingCall != null) {
      node.extras().waitingCall = null;
      node.arguments = null;
      reducer.resolve(node, waitingCall);
    } else if (copied != null) {
      cutAsCopy(node, edge.position, copied);
    } else if (value == null) {
      deliverFailure(node, edge.position, Objects.requireNonNull(argument.failure()));
    } else if (node.task instanceof AskingTask asker) {
      asker.pending().answer(edge.position - asker.firstPosition, argument, node);
      resumeIfAnswered(asker);
    } else {
      deliverValue(node, edge, argument, value);
    }
  }

  private void deliverValue(Node node, Edge edge, Node argument, Value value) {
    Arms arms = node.arms();
    if (arms != null) {
      Shortcuts.onArgument(node, argument);
      arms.arrived.add(new Verdict.Arrival(edge.position, value, null, argument.basis()));
      decideIfDue(node, arms);
      return;
    }
    if (node.state == State.LINKED) {
      node.restOn(argument.basis());
      Shortcuts.onArgument(node, argument);
      node.setFootprint(argument.footprint());
      finish(node, value, node.extras().isLinkedByThunk ? Rewrite.Source.SHORTCUT : null);
      return;
    }
    take(node, edge.position, argument, value);
    resolveIfDue(node);
  }

  /** Gives a strict thunk the value of one of its arguments. */
  void take(Node node, int position, Node argument, Value value) {
    if (node.filling == null) {
      node.filling = node.thunk().toFill();
    }
    node.filling.fill(position, value);
    node.restOn(argument.basis());
    Shortcuts.onArgument(node, argument);
    reducer.held.hold(node, value);
  }

  /** Takes the next step of a strict thunk, if its arguments have shown enough for that. */
  void resolveIfDue(Node node) {
    boolean hasAll = node.waiting == 0 && !node.is(Node.PARTLY_OPEN);
    List<Failure> failures = node.extras == null ? null : node.extras.failures;
    if (failures == null) {
      if (hasAll) {
        reducer.resolve(node);
      }
    } else if (hasAll || reducer.policy.endsEarly(node.thunk().operator(), true)) {
      dropArguments(node);
      fail(node, Failure.inherited(node, failures));
    }
  }

  private void deliverFailure(Node node, int position, Failure failure) {
    Arms arms = node.arms();
    if (node.task instanceof AskingTask asker && failure.isCatchable()) {
      asker.pending().fail(position - asker.firstPosition, failure);
      resumeIfAnswered(asker);
    } else if (node.task instanceof AskingTask asker) {
      reducer.agenda.end(asker);
      dropArguments(node);
      fail(node, Failure.inherited(node, List.of(failure)));
    } else if (node.state == State.LINKED) {
      fail(node, Failure.inherited(node, List.of(failure)));
    } else if (arms != null) {
      arms.arrived.add(new Verdict.Arrival(position, null, failure, failure.basis));
      decideIfDue(node, arms);
    } else {
      Node.Extras extras = node.extras();
      extras.failures = extras.failures != null ? extras.failures : new ArrayList<>(1);
      extras.failures.add(failure);
      resolveIfDue(node);
    }
  }

  void resumeIfAnswered(AskingTask asker) {
    if (asker.node.waiting == 0 && !asker.node.is(Node.PARTLY_OPEN)) {
      asker.node.arguments = null;
      asker.resume();
      reducer.agenda.offer(asker, State.READY);
    }
  }

  /** Takes the next step of a race, a branch or an attempt. */
  void decideIfDue(Node node, Arms arms) {
    if (node.task != null) {
      return;
    }
    boolean isLast = node.waiting == 0 && arms.deferred.isEmpty();
    if (arms.isDecided) {
      arms.takeArrived().forEach(arms.verdict::onLate);
      boolean failed = arms.verdict.answer() == null;
      if (node.waiting == 0 || reducer.policy.endsEarly(node.thunk().operator(), failed)) {
        conclude(node, arms.verdict);
      }
    } else if (isLast || !arms.arrived.isEmpty()) {
      reducer.agenda.offer(new Decision(reducer, node, arms, isLast), State.WAITING);
    } else if (node.waiting == 0) {
      reducer.demandArm(node, arms, arms.deferred.nextSetBit(0));
    }
  }

  private void conclude(Node node, Verdict verdict) {
    dropArguments(node);
    node.restOn(verdict.basis());
    Thunk<?> answer = verdict.answer();
    if (answer == null) {
      fail(node, verdict.failure(node));
      return;
    }
    if (reducer.memo.keepsResults() && node.thunk().isRace()) {
      node.restOn(Basis.RACE);
    }
    reducer.become(node, answer);
  }

  // Ending.

  /** {@code recalled} says under which key a look-up has just found the value, if one has. */
  void finish(Node node, Value value, Rewrite.@Nullable Source recalled) {
    TailCalls calls = node.tailCalls();
    if ((node.thunk != null && node.thunk.operator().definition.vouched)
        || (calls != null && calls.vouched)) {
      // No key above holds the code of the records that a pinned operator makes.
      node.restOn(Basis.of(value.classes(), Basis.NEVER, null));
    }
    if (reducer.mayBeOfOtherState(node)) {
      reducer.generations.observe(node);
      node.restOn(Basis.UNCACHED);
    }
    Generations.lift(node);
    if (reducer.memo.keepsResults()) {
      Shortcuts.memoize(node, value, recalled, reducer.rewriter);
    }
    if (calls != null) {
      calls.first = null;
    }
    reducer.rewriter.apply(node, new Rewrite.Done(node.id(), value));
    end(node);
  }

  void fail(Node node, Failure failure) {
    if (failure.thrown().isPresent() && !failure.basis.hasCycle()) {
      reducer.generations.observe(node);
    }
    node.restOn(failure.basis);
    reducer.rewriter.apply(node, new Rewrite.Failed(node.id(), node.ownThunk(), failure));
    end(node);
  }

  private void end(Node node) {
    node.arguments = null;
    reducer.demand.onFinished();
    if (node.dependants != null) {
      queue.add(node.dependants);
      node.dependants = null;
    }
    boolean ranUncached = false;
    Node displaced = node.extras == null ? null : node.extras.displaced;
    if (node.extras != null) {
      Node.Extras extras = node.extras;
      reducer.held.release(node);
      ranUncached = extras.ranUncached;
      hasDroppedExpansion |= extras.tailCalls != null && node.value == null;
      if (extras.isSuperseded && node.state != State.CANCELLED) {
        node.id().extras().current = node;
      }
      node.dropUnusedExtras();
    }
    reducer.roots.onFinished(node);
    Trace trace = node.key == null ? null : reducer.questions.onFinished(node);
    if (node.state == State.CANCELLED) {
      reducer.retention.discard(node);
      if (displaced != null) {
        reducer.convergence.reinstate(displaced);
      }
    } else {
      reducer.retention.add(node, trace, ranUncached);
    }
  }

  // Cancelling.

  void dropArguments(Node node) {
    for (Edge edge = node.arguments; edge != null; edge = edge.nextArgument) {
      drop(edge);
    }
    node.arguments = null;
    node.filling = null;
    node.set(Node.PARTLY_OPEN, false);
    if (node.arms() != null) {
      node.extras().arms = null;
      races -= node.thunk().isRace() ? 1 : 0;
    }
  }

  private void drop(Edge edge) {
    if (edge.dependant != null) {
      edge.dependant.waiting--;
      edge.dependant = null;
      reducer.demand.lower(edge.argument());
    }
  }

  private void cancelIfUndemanded(Node node) {
    if (node.demand > 0 || node.state.isFinished()) {
      // What demands it again may be something that only it demands.
      reducer.demand.suspect(node);
    } else if (node.state == State.RUNNING && reducer.roots.size() > 0) {
      orphans.add(node);
    } else {
      cancel(node);
    }
  }

  /**
   * Opens the graph, in case that needs an orphan, and then cancels those that it does not.
   *
   * @return whether there is more to settle
   */
  private boolean adopt() {
    orphans.removeIf(node -> node.demand > 0 || node.state.isFinished());
    boolean hasRoots = reducer.roots.size() > 0;
    int count = orphans.size();
    orphans.removeIf(node -> node.state != State.RUNNING && cancel(node));
    if (orphans.isEmpty() || orphans.size() < count) {
      return count > 0;
    }
    if (hasRoots && reducer.agenda.hasUnopened()) {
      while (reducer.openNext()) {
        deliverAll();
      }
      return true;
    }
    if (hasRoots && reducer.agenda.hasSearches()) {
      return false;
    }
    orphans.removeIf(node -> node.state.isFinished() || cancel(node));
    return true;
  }

  private boolean cancel(Node node) {
    if (node.task != null) {
      reducer.agenda.cancel(node.task);
    }
    dropArguments(node);
    node.dependants = null;
    boolean wasRunning = node.state == State.RUNNING;
    reducer.rewriter.apply(node, new Rewrite.Cancelled(node.id(), node.ownThunk(), wasRunning));
    end(node);
    return true;
  }

  // Rings.

  /** Returns whether anything changed. */
  boolean untangle() {
    Rings rings = reducer.demand.search(reducer.roots.all());
    for (Node node : rings.unreached) {
      // Running work has no edges, and so loses its demand with those that lead to it.
      if (!node.state.isFinished() && node.state != State.RUNNING) {
        cancel(node);
      }
    }
    rings.knots.forEach(this::cut);
    return !rings.unreached.isEmpty() || !rings.knots.isEmpty();
  }

  /** Fails an edge of a node whose thunk is equal to that of a cycle's member. */
  private void cutAsCopy(Node node, int position, CutEdges.Cut cut) {
    reducer.roots.holdMember(node);
    reducer.generations.onShared(node, cut.member());
    reducer.rewriter.emit(new Rewrite.Cut(node.id(), position, cut.cycle()));
    deliverFailure(node, position, cut.failure());
  }

  /** Ends the waiting of computations that wait only for each other. */
  private void cut(List<Node> knot) {
    Basis members = Basis.NONE;
    for (Node member : knot) {
      // A member that is waiting out its losers, or has an arm in reserve, can still finish.
      Arms arms = member.arms();
      if (arms != null && arms.isDecided) {
        conclude(member, arms.verdict);
        return;
      }
      // So can one that has failed, and is only waiting to report the failures of the others.
      List<Failure> failed = member.extras == null ? null : member.extras.failures;
      if (failed != null) {
        dropArguments(member);
        fail(member, Failure.inherited(member, failed));
        return;
      }
      if (arms != null && !arms.deferred.isEmpty()) {
        reducer.demandArm(member, arms, arms.deferred.nextSetBit(0));
        return;
      }
      members = members.with(member.basisSoFar());
    }
    // Every edge in it fails at once, so that the outcome does not depend on where it was entered.
    CycleException cycle = Rings.describe(knot);
    Map<Edge, Failure> failures = new LinkedHashMap<>();
    for (Node member : knot) {
      reducer.roots.holdMember(member);
      for (Edge edge = member.arguments; edge != null; edge = edge.nextArgument) {
        // A link ends as its target does, which may yet catch the cycle.
        if (edge.isDemanded() && member.state != State.LINKED) {
          Failure failure = Failure.ofKnot(edge.argument(), cycle, members);
          failures.put(edge, failure);
          cuts.add(member, edge, cycle, failure);
          reducer.rewriter.emit(new Rewrite.Cut(member.id(), edge.position, cycle));
        }
      }
    }
    failures.forEach(
        (edge, failure) -> {
          Node member = edge.dependant;
          if (member != null) {
            drop(edge);
            deliverFailure(member, edge.position, failure);
          }
        });
  }
}
