package dev.thunkgraph.graph.core;

import dev.thunkgraph.graph.Constant;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Rewrite;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.graph.asking.AskingRun;
import dev.thunkgraph.graph.asking.AskingTask;
import dev.thunkgraph.graph.asking.KeptTrace;
import dev.thunkgraph.graph.asking.Question;
import dev.thunkgraph.graph.asking.QuestionKeyTask;
import dev.thunkgraph.graph.basis.Basis;
import dev.thunkgraph.graph.basis.OutsideReads;
import dev.thunkgraph.graph.memo.Observed;
import dev.thunkgraph.graph.nodes.ArmState;
import dev.thunkgraph.graph.nodes.GraphNode;
import dev.thunkgraph.graph.nodes.NodeFailure;
import dev.thunkgraph.graph.sources.SourceRead;
import dev.thunkgraph.graph.tasks.AsyncTask;
import dev.thunkgraph.graph.tasks.DecisionTask;
import dev.thunkgraph.graph.tasks.DigestTask;
import dev.thunkgraph.graph.tasks.LookupTask;
import dev.thunkgraph.graph.tasks.OperatorTask;
import dev.thunkgraph.graph.tasks.RunnableTask;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Value;
import java.util.List;
import java.util.Objects;

/** Changes the graph by what a task has given or thrown, for each kind of task. */
final class TaskResults {
  private final Reducer reducer;

  TaskResults(Reducer reducer) {
    this.reducer = reducer;
  }

  void deliver(RunnableTask task, Thunk<?> result) {
    LookupTask second = task.answeredBy();
    if (second != null) {
      reducer.outcomes.dropArguments(task.node);
      deliverLookup(second);
    } else if (task instanceof OperatorTask || task instanceof AsyncTask) {
      deliverRun(task, result);
    } else if (task instanceof AskingTask asker) {
      deliverAnswer(asker, result);
    } else if (task instanceof LookupTask lookup) {
      deliverLookup(lookup);
    } else if (task instanceof DigestTask hashed) {
      reducer.converge(task.node, task.call(), hashed.digest(), null);
    } else if (task instanceof QuestionKeyTask keyed) {
      reducer.converge(task.node, task.call(), keyed.keyIn(reducer.questions), keyed.digest);
    } else {
      ArmState arms = ((DecisionTask) task).arms;
      task.passOnBasis();
      arms.isDecided = arms.decision.isSettled();
      reducer.outcomes.decideIfDue(task.node, arms);
    }
  }

  private void deliverRun(RunnableTask task, Thunk<?> result) {
    if (task.operator().body() instanceof Observed) {
      deliverReads(task, ((Constant<?>) result).value());
    }
    GraphNode node = task.node;
    task.passOnBasis();
    Shortcuts.onRan(node, task.nanos());
    if (reducer.shared != null) {
      long earlier = task instanceof AskingTask asker ? asker.earlierNanos : 0;
      reducer.shared.onRan(task.operator(), earlier + task.nanos());
    }
    reducer.rewriter.apply(
        new Rewrite.Reduced(node.id(), task.thunk(), result, task.nanos(), task.isShared()));
    reducer.become(node, result);
  }

  private void deliverReads(RunnableTask task, Value result) {
    if (!task.hasObserved()) {
      // It ran on another machine.
      reducer.generations.observe(task.node);
    }
    List<OutsideReads.Read> ofArguments = task.readsOfArguments();
    if (ofArguments == null) {
      task.restOn(Basis.UNCACHED);
    } else if (task.basis().isStorable()) {
      for (Hash key : task.candidateKeys()) {
        reducer.candidates.add(
            task, task.basis(), key, result, ofArguments, reducer.rewriter::emit);
      }
    }
  }

  private void deliverLookup(LookupTask lookup) {
    GraphNode node = lookup.node;
    if (lookup.found != null) {
      Question.setFootprint(node, lookup.operator().kind() == Operator.Kind.ASKING ? "" : null);
      if (lookup.isFromCache() && !reducer.mayBeOfOtherState(node)) {
        Shortcuts.onFetched(node);
        lookup.asCandidates().forEach(reducer.rewriter::emit);
      }
      reducer.recall(node, lookup.found, lookup.source(), !lookup.isFromCache());
    } else if (lookup.call == null) {
      reducer.demandArguments(node);
    } else {
      reducer.run(node, lookup.call);
    }
  }

  private void deliverAnswer(AskingTask task, Thunk<?> result) {
    AskingRun run = Objects.requireNonNull(task.run, "the task has not run");
    GraphNode node = task.node;
    emitReadings(node, run);
    node.restOn(run.answersBasis);
    Question.setFootprint(node, run.footprint);
    KeptTrace trace = run.trace;
    if (trace != null
        && trace.result.equals(((Constant<?>) result).value())
        && (task.basis().isStorable() || !trace.basis.isStorable())
        && !reducer.mayBeOfOtherState(node)) {
      reducer.questions.record(node, trace, run.replaced, run.hasAsked);
      if (run.hasAsked && reducer.memo.keepsResults()) {
        reducer.rewriter.emit(
            new Rewrite.Traced(
                node.id(),
                task.operator(),
                task.call().valueAt(1),
                run.tracesKey,
                trace,
                run.slot));
      }
    }
    if (run.reused == null) {
      deliverRun(task, result);
    } else {
      task.passOnBasis();
      Forgetting.onTraceTaken(node, run.replaced);
      reducer.recall(node, run.reused, Rewrite.Source.TRACE, true);
    }
  }

  /** The failure of a task that threw. An asking body may only have let that of a question pass. */
  NodeFailure failureOf(RunnableTask task, Throwable thrown, boolean catchable) {
    AskingRun run = task instanceof AskingTask asker ? asker.run : null;
    NodeFailure inherited = run == null ? null : run.failureBehind(thrown);
    // After a timeout the body may still be running, and its findings are not to be read.
    if (run != null && run.hasEnded) {
      emitReadings(task.node, run);
    }
    if (run == null || inherited == null) {
      return NodeFailure.thrown(task.node, thrown, catchable);
    }
    task.passOnBasis();
    task.node.restOn(run.answersBasis);
    return NodeFailure.inherited(task.node, List.of(inherited));
  }

  private void emitReadings(GraphNode node, AskingRun run) {
    List<SourceRead> readings = reducer.rewriter.isConsumed() ? run.readings() : List.of();
    if (!readings.isEmpty()) {
      reducer.rewriter.emit(new Rewrite.Read(node.id(), readings));
    }
  }
}
