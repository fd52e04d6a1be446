package dev.thunkgraph.graph.history.view;

import static java.util.Objects.requireNonNull;

import dev.thunkgraph.graph.history.ComputationHistory;
import dev.thunkgraph.graph.history.ComputationSummary;
import dev.thunkgraph.graph.history.index.RewriteList;
import dev.thunkgraph.graph.history.index.RunIndex;
import dev.thunkgraph.graph.history.record.EventReader;
import dev.thunkgraph.graph.history.record.EventType;
import dev.thunkgraph.graph.history.record.RunRecord;
import dev.thunkgraph.graph.steps.StructureEdit;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Reads the histories of many computations of one run, in one pass over its record. */
final class HistoryCollector extends RunRecord.Visitor {
  /** The wires that a reactor started with, which have no tag, or one mutation. */
  record Edits(int owner, Optional<String> tag, List<StructureEdit> list) {}

  final List<Edits> edits = new ArrayList<>();

  private final RunIndex index;
  private final Map<Long, Collected> collected = new HashMap<>();
  private final Map<Long, ComputationSummary> summaries = new HashMap<>();

  /** The latest time that an event has told, in microseconds. Most events tell none. */
  private long clock;

  private static final class Collected {
    final RewriteList rewrites;
    long appeared = Long.MAX_VALUE;
    long ended;

    Collected(int limit) {
      rewrites = new RewriteList(limit);
    }
  }

  /** Each history has about {@code limit} rewrites at most. */
  HistoryCollector(RunIndex index, Set<Long> ids, int limit) {
    this.index = index;
    ids.forEach(id -> collected.put(id, new Collected(limit)));
    index.record.scan(ids, this);
  }

  @Override
  public void visit(EventReader event) {
    Collected own = requireNonNull(collected.get(event.id));
    own.rewrites.add(event, index);
    own.appeared = Math.min(own.appeared, clock);
    switch (event.type) {
      case EventType.EXECUTED, EventType.RUNNING -> {
        own.appeared = Math.min(own.appeared, event.micros);
        long micros = event.type == EventType.EXECUTED ? (event.nanos + 999) / 1000 : 0;
        clock = Math.max(clock, event.micros + micros);
      }
      case EventType.WIRED -> {
        EventReader wired = event.other < 0 ? event : index.record.at(event.other);
        edits.add(new Edits((int) event.id, Optional.empty(), wired.edits()));
      }
      case EventType.MUTATED ->
          edits.add(new Edits((int) event.id, Optional.of(event.text(0)), event.edits()));
      default -> {}
    }
    own.ended = clock;
  }

  ComputationHistory historyOf(ComputationSummary summary) {
    RewriteList rewrites = requireNonNull(collected.get(summary.address().id())).rewrites;
    Map<Long, ComputationSummary> others = new HashMap<>();
    for (long id : rewrites.mentioned()) {
      if (index.has(id)) {
        others.put(id, summaries.computeIfAbsent(id, first -> index.summary((int) id)));
      }
    }
    return rewrites.toHistory(summary, others);
  }

  Duration appeared(int id) {
    Collected own = requireNonNull(collected.get((long) id));
    return Duration.ofNanos(1000 * Math.min(own.appeared, own.ended));
  }

  Optional<Duration> ended(int id) {
    return index.hasEnded(id)
        ? Optional.of(Duration.ofNanos(1000 * requireNonNull(collected.get((long) id)).ended))
        : Optional.empty();
  }
}
