package dev.thunkgraph.graph;

import dev.thunkgraph.hashing.Value;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Passes each value or failure along the edges that wait for it, and picks the rewrite that it
 * calls for in the dependant.
 */
final class Outcomes {
  private final Rewriter rewriter;
  private final Agenda agenda;
  private final Generations generations;
  private final ExecutionGraph.Policy policy;

  /** Lists of edges whose argument has finished. */
  private final ArrayDeque<Edge> queue = new ArrayDeque<>();

  Outcomes(
      Rewriter rewriter, Agenda agenda, Generations generations, ExecutionGraph.Policy policy) {
    this.rewriter = rewriter;
    this.agenda = agenda;
    this.generations = generations;
    this.policy = policy;
  }

  /** Queues an edge, with those that follow it among its argument's dependants. */
  void add(Edge first) {
    queue.add(first);
  }

  void deliverAll() {
    for (Edge first = queue.poll(); first != null; first = queue.poll()) {
      for (Edge edge = first; edge != null; edge = edge.nextDependant) {
        Node node = edge.dependant;
        if (node != null) {
          edge.dependant = null;
          node.waiting--;
          deliver(node, edge.position, edge.argument);
        }
      }
    }
  }

  private void deliver(Node node, int position, Node argument) {
    Value value = argument.value;
    if (value == null) {
      Failure failure = Objects.requireNonNull(argument.extras().failure);
      deliverFailure(node, position, failure, argument.failedIn());
      return;
    }
    Verdict verdict = node.verdict();
    if (argument.extras != null && (verdict == null || !verdict.isSettled())) {
      node.restOn(argument.unkeyedCode());
      if (argument.isTainted()) {
        node.extras().tainted = true;
        generations.expose(node, argument.failedIn());
      }
    }
    Inquiry inquiry = node.inquiry();
    if (node.state == State.LINKED) {
      node.setFootprint(argument.footprint());
      rewriter.finish(node, value, HashIndex.NONE);
    } else if (inquiry != null) {
      Inquiry.Question question = inquiry.pendingAt(position);
      question.value = value;
      question.footprint = argument.footprint();
      question.tainted = argument.isTainted();
      question.unkeyedCode = argument.unkeyedCode();
      resumeIfAnswered(node, inquiry);
    } else if (verdict != null) {
      if (!verdict.isSettled()) {
        verdict.onValue(position, value);
      }
      concludeIfDue(node);
    } else if (node.waiting == 0) {
      rewriter.resolveSoon(node);
    }
  }

  private void deliverFailure(Node node, int position, Failure failure, int generation) {
    generations.expose(node, generation);
    if (node.state == State.LINKED) {
      rewriter.fail(node, Failure.inherited(node, List.of(failure)));
      return;
    }
    Inquiry inquiry = node.inquiry();
    if (inquiry != null) {
      inquiry.pendingAt(position).failure = failure;
      node.extras().tainted = true;
      if (failure.isCatchable()) {
        resumeIfAnswered(node, inquiry);
      } else {
        rewriter.dropArguments(node);
        rewriter.fail(node, Failure.inherited(node, List.of(failure)));
      }
      return;
    }
    Verdict verdict = node.verdict();
    if (verdict == null) {
      verdict = node.extras().verdict = new Verdict(node.thunk());
    }
    verdict.onFailure(position, failure);
    concludeIfDue(node);
  }

  private void resumeIfAnswered(Node node, Inquiry inquiry) {
    if (node.waiting == 0) {
      node.arguments = null;
      inquiry.unvisited = null;
      agenda.offer(Objects.requireNonNull(inquiry.asker).next(false));
    }
  }

  void concludeIfDue(Node node) {
    Verdict verdict = Objects.requireNonNull(node.verdict());
    if (node.waiting == 0 && !verdict.isSettled()) {
      verdict.onEnd();
    }
    if (verdict.isSettled()
        && (node.waiting == 0
            || policy.endsEarly(node.thunk().operator(), verdict.answer() == null))) {
      rewriter.conclude(node, verdict);
    }
  }

  /** Ends the waiting of computations that wait only for each other. */
  void cut(List<Node> knot) {
    // A member that is only waiting out its other arguments can still finish, so it is no cycle.
    for (Node member : knot) {
      Verdict verdict = member.verdict();
      if (verdict != null && verdict.isSettled()) {
        rewriter.conclude(member, verdict);
        return;
      }
    }
    // Every edge in it fails at once, so that the outcome does not depend on where it was entered.
    CycleException cycle = Rings.describe(knot);
    int generation = generations.ofNewFailure();
    Map<Edge, Failure> failures = new LinkedHashMap<>();
    for (Node member : knot) {
      for (Edge edge = member.arguments; edge != null; edge = edge.nextArgument) {
        // A link ends as its target does, which may yet catch the cycle.
        if (edge.isDemanded() && member.state != State.LINKED) {
          failures.put(edge, Failure.ofKnot(edge.argument, cycle));
        }
      }
    }
    failures.forEach(
        (edge, failure) -> {
          Node member = edge.dependant;
          if (member != null) {
            rewriter.drop(edge);
            deliverFailure(member, edge.position, failure, generation);
          }
        });
  }
}
