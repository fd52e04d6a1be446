package dev.thunkgraph.graph.history.time;

import dev.thunkgraph.graph.history.Statistics;
import dev.thunkgraph.graph.history.index.IntTable;
import dev.thunkgraph.graph.history.record.EventReader;
import dev.thunkgraph.graph.history.record.EventType;
import dev.thunkgraph.graph.history.record.RecordedCode;
import dev.thunkgraph.graph.history.record.RunRecord;
import dev.thunkgraph.graph.steps.StepTally;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Adds up the {@link Statistics} of runs, in one pass over each record. */
public final class StatisticsCollector {
  /** A class of reactors and an operator may have one name. */
  private final Map<String, Sums> byName = new TreeMap<>();

  private long recordBytes;
  private boolean partial;

  public void add(RunRecord record) {
    Pass pass = record.scan(new Pass());
    recordBytes += record.size();
    partial |= pass.truncated;
  }

  public Statistics toStatistics() {
    return new Statistics(
        byName.values().stream()
            .map(Sums::toRow)
            .sorted(Comparator.comparing(Statistics.OfOperator::time).reversed())
            .toList(),
        recordBytes,
        partial);
  }

  private final class Pass extends RunRecord.Visitor {
    private static final int OPERATOR = 0;
    private static final int LAST_EVENT = 1;

    private final IntTable computations = new IntTable(2);
    private final List<Sums> byNumber = new ArrayList<>();

    @Override
    public void visit(EventReader event) {
      int id = Math.toIntExact(event.id);
      if (event.type == EventType.CONVERGED) {
        Sums sums = sumsOf((int) event.number);
        sums.cached += event.flag ? 1 : 0;
        sums.linked += event.flag ? 0 : 1;
      } else if (event.type == EventType.TALLIED) {
        Sums sums = sumsOf(computations.get(id, OPERATOR));
        StepTally tally = event.tally();
        sums.executed += tally.executed();
        sums.cached += tally.reused();
      } else if (event.type != EventType.ROOT
          && event.type != EventType.READ
          && event.type != EventType.REPLACED
          && event.type < EventType.MUTATED
          && event.type != EventType.RUNNING) {
        int last = computations.get(id, LAST_EVENT);
        if (last != 0) {
          count(sumsOf(computations.get(id, OPERATOR)), last, event);
        }
        if (event.type == EventType.BECAME) {
          computations.set(id, OPERATOR, (int) event.number);
        }
        computations.set(id, LAST_EVENT, event.type);
      }
    }

    /** How an execution or a cache hit came out is known only from the event after it. */
    private void count(Sums sums, int last, EventReader event) {
      if (event.type == EventType.EXECUTED) {
        sums.addTry(event.nanos);
        sums.longest = Math.max(sums.longest, event.nanos);
      } else if (event.type == EventType.DONE && last == EventType.EXECUTED) {
        sums.executed++;
        sums.resultBytes += event.resultSize;
      } else if (event.type == EventType.BECAME && last == EventType.EXECUTED) {
        sums.executed++;
      } else if (last == EventType.RECALLED
          && (event.type == EventType.DONE || event.type == EventType.BECAME)) {
        sums.cached++;
      } else if (event.type == EventType.FAILED && event.flag) {
        sums.failed++;
      } else if (event.type == EventType.CANCELLED && last != EventType.LINKED) {
        sums.cancelled++;
      }
    }

    private Sums sumsOf(int operator) {
      while (byNumber.size() <= operator) {
        RecordedCode code = operators.get(byNumber.size());
        String key = code.name() + (code.isLive() ? "\n" : "");
        byNumber.add(byName.computeIfAbsent(key, first -> new Sums(code)));
      }
      return byNumber.get(operator);
    }
  }

  private static final class Sums {
    final RecordedCode operator;
    long executed;
    long cached;
    long linked;
    long cancelled;
    long failed;
    long nanos;
    long latest;
    long typical;
    long longest;
    long resultBytes;

    Sums(RecordedCode operator) {
      this.operator = operator;
    }

    /**
     * Few executions of a quick operator are timed. The others count as the quicker of the last two
     * timed ones.
     */
    void addTry(long measured) {
      if (measured > 0) {
        typical = latest == 0 ? measured : Math.min(latest, measured);
        latest = measured;
      }
      nanos += measured > 0 ? measured : typical;
    }

    Statistics.OfOperator toRow() {
      return new Statistics.OfOperator(
          operator.name(),
          operator.auxiliary(),
          operator.isLive(),
          executed,
          cached,
          linked,
          cancelled,
          failed,
          Duration.ofNanos(nanos),
          Duration.ofNanos(longest),
          resultBytes);
    }
  }
}
