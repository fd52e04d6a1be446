package dev.thunkgraph.graph.history.index;

import dev.thunkgraph.graph.history.Address;
import dev.thunkgraph.graph.history.ComputationHistory;
import dev.thunkgraph.graph.history.ComputationSummary;
import dev.thunkgraph.graph.history.RecordedRewrite;
import dev.thunkgraph.graph.history.record.EventReader;
import dev.thunkgraph.graph.history.record.EventType;
import dev.thunkgraph.graph.history.record.RecordedCode;
import dev.thunkgraph.graph.history.record.RunRecord;
import dev.thunkgraph.graph.steps.StructureEdit;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Turns the events of a record into the {@link RecordedRewrite}s that users see. */
public final class RewriteReader {
  private RewriteReader() {}

  /** The history of one computation. Past {@code limit} rewrites, the middle is left out. */
  public static ComputationHistory read(RunRecord record, long id, int limit) {
    Collector collector = record.scan(Set.of(id), new Collector(record, limit));
    if (!collector.index.has(id)) {
      throw RunCatalog.noComputation(new Address(record.number, id));
    }
    Set<Long> ids = new TreeSet<>();
    for (Collection<RecordedRewrite> rewrites : List.of(collector.first, collector.last)) {
      for (RecordedRewrite rewrite : rewrites) {
        if (rewrite instanceof RecordedRewrite.Needs needs) {
          ids.add(needs.argument().id());
        } else if (rewrite instanceof RecordedRewrite.Asked asked) {
          ids.add(asked.question().id());
        } else if (rewrite instanceof RecordedRewrite.Linked linked) {
          ids.add(linked.target().id());
        }
      }
    }
    Map<Long, ComputationSummary> others = new TreeMap<>();
    if (!ids.isEmpty()) {
      RunIndex index = record.scan(ids, new RunIndex(record));
      for (long other : ids) {
        if (index.has(other)) {
          others.put(other, index.summary((int) other));
        }
      }
    }
    return new ComputationHistory(
        collector.index.summary((int) id),
        List.copyOf(collector.first),
        collector.omitted,
        List.copyOf(collector.last),
        Collections.unmodifiableMap(others));
  }

  private static final class Collector extends RunRecord.Visitor {
    final RunIndex index;
    final List<RecordedRewrite> first = new ArrayList<>();
    final Deque<RecordedRewrite> last = new ArrayDeque<>();
    long omitted;
    private final int limit;

    Collector(RunRecord record, int limit) {
      this.index = new RunIndex(record);
      this.limit = limit;
    }

    @Override
    public void visit(EventReader event) {
      index.operators.addAll(operators.subList(index.operators.size(), operators.size()));
      index.visit(event);
      RecordedRewrite rewrite = rewriteOf(event, index, limit);
      // Once the execution has ended, the event that showed it running is of no interest.
      if (event.type == EventType.EXECUTED && last.peekLast() instanceof RecordedRewrite.Running) {
        last.removeLast();
      } else if (event.type == EventType.EXECUTED
          && last.isEmpty()
          && !first.isEmpty()
          && first.get(first.size() - 1) instanceof RecordedRewrite.Running) {
        first.remove(first.size() - 1);
      }
      if (event.type == EventType.ROOT) {
        // The record has the submission only after the root's first rewrites.
        first.add(0, rewrite);
      } else if (first.size() < limit - limit / 2) {
        first.add(rewrite);
      } else {
        last.add(rewrite);
      }
      if (last.size() > limit / 2) {
        last.remove();
        omitted++;
      }
    }
  }

  /** The rewrite that an event records. {@code index} must have been built up to that event. */
  public static RecordedRewrite rewriteOf(EventReader event, RunIndex index, int limit) {
    long run = index.record.number;
    Duration time = Duration.ofNanos(1000 * event.micros);
    return switch (event.type) {
      case EventType.ROOT -> new RecordedRewrite.Submitted(time);
      case EventType.BECAME -> {
        RecordedCode operator = index.operatorOf(event);
        String text = ThunkStep.describe(operator, event);
        yield new RecordedRewrite.Became(
            text,
            operator.isAsking() || event.arity > ThunkStep.ARGUMENTS_SHOWN || text.contains("..."),
            operator.name(),
            operator.identity(),
            event.label(),
            event.hash(),
            event.arity,
            List.copyOf(event.arguments(limit)));
      }
      case EventType.NEEDS ->
          index.isQuestion(event)
              ? new RecordedRewrite.Asked(new Address(run, event.other))
              : new RecordedRewrite.Needs((int) event.number, new Address(run, event.other));
      case EventType.READ -> {
        List<RecordedRewrite.Answer> all = event.answers();
        yield new RecordedRewrite.Read(
            List.copyOf(all.subList(0, Math.min(limit, all.size()))), all.size());
      }
      case EventType.RUNNING -> new RecordedRewrite.Running(time, (int) event.number);
      case EventType.RESOLVED -> new RecordedRewrite.Resolved(event.hash());
      case EventType.CONVERGED -> new RecordedRewrite.Converged(event.label());
      case EventType.LINKED -> new RecordedRewrite.Linked(new Address(run, event.other));
      case EventType.RECALLED ->
          new RecordedRewrite.Recalled(event.flag, new Address(event.number, event.other));
      case EventType.EXECUTED ->
          new RecordedRewrite.Executed(
              time, Duration.ofNanos(event.nanos), (int) event.number, event.worker);
      case EventType.REPLACED -> new RecordedRewrite.Replaced(event.text(0), event.snapshot());
      case EventType.WIRED ->
          new RecordedRewrite.Wired(
              (event.other < 0 ? event : index.record.at(event.other))
                  .edits().stream().map(StructureEdit::wire).toList());
      case EventType.MUTATED ->
          new RecordedRewrite.Mutated(
              event.text(0), event.edits().stream().map(StructureEdit::toString).toList());
      case EventType.TALLIED ->
          new RecordedRewrite.Stepped(event.tally().steps(), event.tally().reused());
      case EventType.DONE -> new RecordedRewrite.Done(event.result());
      case EventType.FAILED -> new RecordedRewrite.Failed(event.text(0), event.text(1));
      default -> new RecordedRewrite.Cancelled();
    };
  }
}
