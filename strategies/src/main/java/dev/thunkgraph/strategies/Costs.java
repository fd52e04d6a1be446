package dev.thunkgraph.strategies;

import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.hashing.ByteReader;
import dev.thunkgraph.hashing.ByteWriter;
import dev.thunkgraph.store.StoreException;
import dev.thunkgraph.store.Table;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How long operators take: just now, and in earlier runs. They go by name and label, not by hash,
 * since a thunk with a known hash does not run at all.
 */
final class Costs {
  /** Below this, handing a task to another thread costs more than running it. */
  private static final float CHEAP_NANOS = 2_500;

  /** One pause of the JVM must not make a cheap operator look costly for long. */
  private static final long LONGEST_SAMPLE = 50_000;

  /** A long sample after so many short ones is taken to be a pause. */
  private static final int SHORT_FOR_A_PAUSE = 256;

  private static final long UNKNOWN_NANOS = 1_000_000;
  private static final long LEAST_LABELLED_NANOS = 1_000_000;
  private static final int MAX_OPERATORS = 100_000;

  /** The cost of one operator. */
  static final class Cost {
    private final String name;
    private float recentNanos = -1;
    private long latestNanos;
    private long shortInARow;

    /** The mean as of the last time that the engine was idle; negative if there is none. */
    private long expectedNanos;

    private boolean hasLabels;
    private long totalNanos;
    private long count;

    private Cost(String name) {
      this.name = name;
    }

    private void sample(long fullNanos) {
      latestNanos = fullNanos;
      long nanos = Math.min(fullNanos, LONGEST_SAMPLE);
      boolean isLong = nanos == LONGEST_SAMPLE;
      if (!isLong || shortInARow < SHORT_FOR_A_PAUSE) {
        recentNanos = recentNanos < 0 ? nanos : recentNanos + (nanos - recentNanos) / 32;
      }
      shortInARow = isLong ? 0 : shortInARow + 1;
    }

    boolean isCheap() {
      return recentNanos >= 0 && recentNanos < CHEAP_NANOS;
    }

    boolean isSlow() {
      return recentNanos >= LONGEST_SAMPLE / 2f;
    }

    /** A guess at its next task; negative before the first one. */
    float nextNanos() {
      return isSlow() ? latestNanos : recentNanos;
    }

    /** A running mean that is exact only for short tasks; negative before the first one. */
    float recentNanos() {
      return isSlow() ? Float.POSITIVE_INFINITY : recentNanos;
    }
  }

  private final Table table;
  private final Map<String, Cost> byName = new HashMap<>();
  private final List<Cost> measured = new ArrayList<>();
  private @Nullable Cost last;

  Costs(Table table) {
    this.table = table;
  }

  @SuppressWarnings("ReferenceEquality") // A quick test for the usual case.
  Cost of(Operator operator) {
    Cost cost = last;
    if (cost == null || cost.name != operator.name()) {
      cost = byName.get(operator.name());
      last = cost != null ? cost : load(operator.name());
      return last;
    }
    return cost;
  }

  private Cost load(String name) {
    if (byName.size() == MAX_OPERATORS) {
      save();
      byName.clear();
    }
    Cost cost = new Cost(name);
    byte[] stored = read(key(name, ""));
    ByteReader in = stored == null ? null : new ByteReader(stored);
    cost.expectedNanos = in == null ? -1 : in.readVarint();
    cost.hasLabels = in != null && in.readByte() == 1;
    byName.put(name, cost);
    return cost;
  }

  void record(Application<?> thunk, long nanos) {
    Cost cost = of(thunk.operator());
    cost.sample(nanos);
    cost.totalNanos += nanos;
    if (cost.count++ == 0) {
      measured.add(cost);
    }
    if (nanos >= LEAST_LABELLED_NANOS && thunk.label().isPresent()) {
      cost.hasLabels = true;
      write(key(cost.name, thunk.name()), entry(nanos, false));
    }
  }

  long expectedNanos(Application<?> thunk) {
    Cost cost = of(thunk.operator());
    if (cost.hasLabels && cost.expectedNanos >= LEAST_LABELLED_NANOS / 10) {
      byte[] stored = thunk.label().isEmpty() ? null : read(key(cost.name, thunk.name()));
      if (stored != null) {
        return new ByteReader(stored).readVarint();
      }
    }
    if (cost.expectedNanos >= 0) {
      return cost.expectedNanos;
    }
    return thunk.operator().settings().auxiliary() ? 0 : UNKNOWN_NANOS;
  }

  /** Makes what has been measured the expectation for later work. */
  void save() {
    for (Cost cost : measured) {
      long mean = cost.totalNanos / cost.count;
      if (Math.abs(mean - cost.expectedNanos) > cost.expectedNanos / 4 + 10_000 || cost.hasLabels) {
        write(key(cost.name, ""), entry(mean, cost.hasLabels));
      }
      cost.expectedNanos = mean;
      cost.totalNanos = 0;
      cost.count = 0;
    }
    measured.clear();
  }

  // A duration is only a hint, and a failing store is reported by the results that it cannot keep.

  private byte @Nullable [] read(byte[] key) {
    try {
      return table.get(key);
    } catch (StoreException e) {
      return null;
    }
  }

  private void write(byte[] key, byte[] entry) {
    try {
      table.put(key, entry);
    } catch (StoreException e) {
      // The next run makes do with a guess.
    }
  }

  private static byte[] key(String operator, String label) {
    ByteWriter key = new ByteWriter(64);
    key.writeString(operator);
    key.writeString(label);
    return key.toBytes();
  }

  private static byte[] entry(long nanos, boolean hasLabels) {
    ByteWriter entry = new ByteWriter(16);
    entry.writeVarint(nanos);
    entry.writeByte(hasLabels ? 1 : 0);
    return entry.toBytes();
  }
}
