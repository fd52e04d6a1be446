package dev.thunkgraph.graph.history.view;

import dev.thunkgraph.graph.history.CriticalPath.Span;
import dev.thunkgraph.graph.history.RunDetails;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Sums up any number of spans as how busy each thread was in equal parts of the run. */
final class ThreadLoad {
  private static final int PARTS = 500;

  private record Lane(Optional<String> worker, int thread) {}

  private final Map<Lane, long[]> nanos = new LinkedHashMap<>();
  private final long partNanos;

  ThreadLoad(Duration elapsed) {
    partNanos = elapsed.toNanos() / PARTS + 1;
  }

  void add(Span span) {
    long[] parts =
        nanos.computeIfAbsent(new Lane(span.worker(), span.thread()), first -> new long[PARTS]);
    long start = Math.max(0, span.start().toNanos());
    long end = start + span.time().toNanos();
    for (long part = start / partNanos; part < PARTS && part * partNanos < end; part++) {
      parts[(int) part] +=
          Math.min(end, (part + 1) * partNanos) - Math.max(start, part * partNanos);
    }
  }

  List<RunDetails.Load> toList() {
    List<RunDetails.Load> all = new ArrayList<>();
    nanos.forEach(
        (lane, parts) ->
            all.add(
                new RunDetails.Load(
                    lane.worker,
                    lane.thread,
                    Arrays.stream(parts)
                        .mapToObj(
                            busy -> (int) Math.min(100, (100 * busy + partNanos - 1) / partNanos))
                        .toList())));
    return all;
  }
}
