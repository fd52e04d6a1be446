package dev.thunkgraph.graph.history;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Adds up the {@link Statistics} of runs, in one pass over each record. */
final class Tally {
  private final Map<String, Sums> byName = new TreeMap<>();
  private long recordBytes;
  private boolean partial;

  void add(RunRecord record) {
    Pass pass = record.scan(new Pass());
    recordBytes += record.size();
    partial |= pass.truncated;
  }

  Statistics toStatistics() {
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

    private final Rows computations = new Rows(2);
    private final List<Sums> byNumber = new ArrayList<>();

    @Override
    void visit(EventReader event) {
      int id = Math.toIntExact(event.id);
      if (event.type == Event.CONVERGED) {
        Sums sums = sumsOf((int) event.number);
        sums.cached += event.flag ? 1 : 0;
        sums.linked += event.flag ? 0 : 1;
      } else if (event.type != Event.ROOT
          && event.type != Event.READ
          && event.type != Event.REPLACED
          && event.type != Event.RUNNING) {
        int last = computations.get(id, LAST_EVENT);
        if (last != 0) {
          count(sumsOf(computations.get(id, OPERATOR)), last, event);
        }
        if (event.type == Event.BECAME) {
          computations.set(id, OPERATOR, (int) event.number);
        }
        computations.set(id, LAST_EVENT, event.type);
      }
    }

    /** Only what follows a try or a recall tells how that came out. */
    private void count(Sums sums, int last, EventReader event) {
      if (event.type == Event.EXECUTED) {
        sums.addTry(event.nanos);
        sums.longest = Math.max(sums.longest, event.nanos);
      } else if (event.type == Event.DONE && last == Event.EXECUTED) {
        sums.executed++;
        sums.resultBytes += event.resultSize;
      } else if (event.type == Event.BECAME && last == Event.EXECUTED) {
        sums.executed++;
      } else if (last == Event.RECALLED
          && (event.type == Event.DONE || event.type == Event.BECAME)) {
        sums.cached++;
      } else if (event.type == Event.FAILED && event.flag) {
        sums.failed++;
      } else if (event.type == Event.CANCELLED && last != Event.LINKED) {
        sums.cancelled++;
      }
    }

    private Sums sumsOf(int operator) {
      while (byNumber.size() <= operator) {
        RecordedCode code = operators.get(byNumber.size());
        byNumber.add(byName.computeIfAbsent(code.name(), name -> new Sums(code)));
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

    /** Few tries of a quick operator are timed. The others count as the quicker of the last two. */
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
