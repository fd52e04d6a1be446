package dev.thunkgraph.properties;

import com.google.common.collect.MapMaker;
import dev.thunkgraph.graph.Outside;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * What a program can look at and a history can change: a few cells, and a clock. It keeps each
 * state that it has had. One thread changes it, and any may look.
 */
final class World {
  static final int CELLS = 2;

  /** No test runs for so long, so on an engine's own clock nothing expires. */
  static final Duration LIFETIME = Duration.ofHours(6);

  /** How an operator tells the graph that it looks. */
  enum Look {
    READ,
    UNCACHED,
    FRESH
  }

  record Moment(List<Integer> cells, long clock) {}

  /**
   * What each cell may have been seen to hold.
   *
   * @param fresh by a run with a lifetime
   */
  record Sights(List<Set<Integer>> recent, List<Set<Integer>> fresh) {
    Set<Integer> of(Look look, int cell) {
      return (look == Look.FRESH ? fresh : recent).get(cell);
    }

    boolean isCertain() {
      return fresh.stream().allMatch(values -> values.size() == 1);
    }
  }

  private static final AtomicLong MADE = new AtomicLong();

  /** A sensor is defined once for the process, so each question names its world. */
  private static final Map<String, World> BY_NAME = new MapMaker().weakValues().makeMap();

  private static final Outside.Sensor<Integer> SENSOR = Outside.sensor("cell", World::answer);

  final String name = Long.toString(MADE.incrementAndGet());
  private final List<Moment> moments = new CopyOnWriteArrayList<>();
  private volatile Moment present = new Moment(List.of(0, 1), 0);

  private World() {
    moments.add(present);
  }

  static World create() {
    World world = new World();
    BY_NAME.put(world.name, world);
    return world;
  }

  private static Integer answer(String question) {
    return BY_NAME.get(question.substring(1)).cell(question.charAt(0) - '0');
  }

  /** For the body of an operator. */
  int see(Look look, int cell) throws Exception {
    return look == Look.READ ? SENSOR.ask(cell + name) : cell(cell);
  }

  int cell(int cell) {
    return present.cells().get(cell);
  }

  long clock() {
    return present.clock();
  }

  /** The number of the present moment. */
  int now() {
    return moments.size() - 1;
  }

  /** Gives one cell another value. */
  void change(int pick) {
    List<Integer> cells = new ArrayList<>(present.cells());
    cells.set(pick % CELLS, (cell(pick % CELLS) + 1 + pick / CELLS % 2) % Program.VALUES);
    moveTo(new Moment(cells, clock()));
  }

  /** Moves the clock by half a lifetime or by a whole one, so that it meets expiries exactly. */
  void tick(int pick) {
    moveTo(new Moment(present.cells(), clock() + (1 + pick % 2) * LIFETIME.toMillis() / 2));
  }

  private void moveTo(Moment next) {
    moments.add(next);
    present = next;
  }

  /** What a root may see that was submitted at the moment {@code since}. */
  Sights sightsSince(int since) {
    long expired = moments.get(since).clock() - LIFETIME.toMillis();
    return new Sights(
        valuesIn(moments.subList(since, moments.size())),
        valuesIn(moments.stream().filter(moment -> moment.clock() > expired).toList()));
  }

  int changesOf(int cell) {
    return (int)
        IntStream.range(1, moments.size())
            .filter(
                i -> !moments.get(i).cells().get(cell).equals(moments.get(i - 1).cells().get(cell)))
            .count();
  }

  /** Runs a check in which the history goes on, and then comes back to the present. */
  void suppose(Runnable check) {
    int now = now();
    check.run();
    moments.subList(now + 1, moments.size()).clear();
    present = moments.get(now);
  }

  private static List<Set<Integer>> valuesIn(List<Moment> moments) {
    return IntStream.range(0, CELLS)
        .mapToObj(
            cell ->
                moments.stream()
                    .map(moment -> moment.cells().get(cell))
                    .collect(Collectors.toSet()))
        .toList();
  }
}
