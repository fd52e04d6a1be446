package dev.thunkgraph.benchmarks;

import dev.thunkgraph.reactors.Action;
import dev.thunkgraph.reactors.Child;
import dev.thunkgraph.reactors.Execution;
import dev.thunkgraph.reactors.Mode;
import dev.thunkgraph.reactors.Port;
import dev.thunkgraph.reactors.PortEvent;
import dev.thunkgraph.reactors.Program;
import dev.thunkgraph.reactors.ReactorClass;
import dev.thunkgraph.reactors.State;
import dev.thunkgraph.reactors.Tag;
import dev.thunkgraph.store.files.Removal;
import dev.thunkgraph.strategies.Engine;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.SplittableRandom;

/**
 * What one change to a leaf costs in a balanced tree of 1,000 leaves, and in one of 1,000,000.
 * Every leaf has an event pending. With the argument {@code disk}, the stores are on disk.
 */
public final class ReactorLocalityBenchmark {
  private static final int FAN_OUT = 10;
  private static final int FEW = 100;

  private enum Change {
    EVENT("a sparse event", 20_000),
    MODE("a mode change", 20_000),
    MUTATION("a mutation", 5_000),
    CHECKPOINT("a checkpoint", 500);

    final String label;
    final int count;

    Change(String label, int count) {
      this.label = label;
      this.count = count;
    }
  }

  /** Routed from the root to one leaf, which makes the change at a later tag, by an action. */
  private record Order(Change change, int leaf) {}

  private final Execution execution;
  private final int leaves;
  private final SplittableRandom random = new SplittableRandom(1);
  private final int[] few;
  private long time;
  private long changes;

  private ReactorLocalityBenchmark(Engine engine, int height) {
    leaves = (int) Math.pow(FAN_OUT, height);
    few = random.ints(FEW, 0, leaves).toArray();
    execution = Program.of(tree(height, FAN_OUT)).on(engine).fast().start();
    execution.step();
  }

  private ReactorClass leaf() {
    ReactorClass sink = new ReactorClass("Sink");
    Port<Order> sunk = sink.input("in", Order.class);
    ReactorClass leaf = new ReactorClass("Leaf").version("1");
    Port<Order> in = leaf.input("in", Order.class);
    Action<Boolean> count = leaf.action("count");
    Action<Boolean> toggle = leaf.action("toggle");
    Action<Boolean> mutate = leaf.action("mutate");
    State<Long> total = leaf.state("total", Long.class, 0L);
    leaf.timer("someday", Duration.ofDays(1), Duration.ZERO);
    leaf.reaction(in)
        .schedules(count, toggle, mutate)
        .runs(
            r -> {
              Change change = r.get(in).change;
              r.schedule(
                  change == Change.MODE ? toggle : change == Change.MUTATION ? mutate : count);
            });
    leaf.reaction(count).runs(r -> r.set(total, ++changes));
    Mode[] modes = {leaf.initialMode("Off"), leaf.mode("On")};
    for (int i = 0; i < 2; i++) {
      Mode other = modes[1 - i];
      modes[i]
          .reaction(toggle)
          .enters(other)
          .runs(
              r -> {
                changes++;
                r.enter(other);
              });
    }
    leaf.mutation(mutate)
        .creates(sink)
        .runs(
            m -> {
              changes++;
              m.child("sink").ifPresent(m::delete);
              m.connect(in, m.create("sink", sink).port(sunk));
            });
    return leaf;
  }

  private ReactorClass tree(int height, int fanOut) {
    if (height == 0) {
      return leaf();
    }
    ReactorClass node = new ReactorClass("Node" + height).version("1");
    Port<Order> in = node.input("in", Order.class);
    Child children = node.bank("child", tree(height - 1, fanOut), fanOut);
    Port<Order> down = children.port("in", Order.class);
    int beneath = (int) Math.pow(fanOut, height - 1);
    node.reaction(in)
        .writes(down)
        .runs(r -> r.set(down, r.get(in).leaf / beneath % fanOut, r.get(in)));
    return node;
  }

  private void change(Change change, boolean anywhere) {
    long before = changes;
    for (int i = 0; i < change.count; i++) {
      int leaf = anywhere ? random.nextInt(leaves) : few[random.nextInt(FEW)];
      execution.send(new PortEvent(new Tag(++time, 0), "in", 0, new Order(change, leaf)));
      execution.advanceTo(new Tag(time, Long.MAX_VALUE));
      if (change == Change.CHECKPOINT) {
        execution.checkpoint();
      }
    }
    Rounds.check(changes - before, change.count);
  }

  public static void main(String[] arguments) throws Exception {
    boolean isOnDisk = arguments.length > 0 && arguments[0].equals("disk");
    Path folder = Files.createTempDirectory("reactors");
    try (Engine first = isOnDisk ? Engine.open(folder.resolve("small")) : Engine.inMemory();
        Engine second = isOnDisk ? Engine.open(folder.resolve("large")) : Engine.inMemory()) {
      ReactorLocalityBenchmark small = new ReactorLocalityBenchmark(first, 3);
      long start = System.nanoTime();
      Program huge = Program.of(small.tree(40, 2));
      Row.print("check 41 classes that stand for 2^41 - 1 instances", since(start));
      Rounds.check(huge.instances().longValueExact(), (1L << 41) - 1);
      start = System.nanoTime();
      ReactorLocalityBenchmark large = new ReactorLocalityBenchmark(second, 6);
      report(large, start);
      for (Change change : Change.values()) {
        if (change == Change.CHECKPOINT) {
          small.execution.checkpoint();
          start = System.nanoTime();
          large.execution.checkpoint();
          Row.print("the first checkpoint of those instances", since(start));
        }
        for (boolean anywhere : new boolean[] {false, true}) {
          double[] nanos =
              Rounds.medians(
                  anywhere ? 2 : 10,
                  7,
                  round -> small.change(change, anywhere),
                  round -> large.change(change, anywhere));
          Row.cost(
                  change.label + (anywhere ? " at any" : " at " + FEW) + " of 1,000,000 leaves",
                  Figure.nanos(nanos[1] / change.count),
                  "the same among 1,000",
                  Figure.nanos(nanos[0] / change.count))
              .printWithTarget(4);
        }
      }
    } finally {
      Removal.delete(folder);
    }
  }

  private static Figure since(long start) {
    return Figure.nanos((double) (System.nanoTime() - start));
  }

  private static void report(ReactorLocalityBenchmark large, long start) {
    Figure time = since(start);
    System.gc();
    long bytes = Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    long instances = large.execution.instances();
    Row.print("start a tree of " + Figure.count(instances, "instances").text(), time);
    Row.print("the heap of one instance", Figure.bytes((double) bytes / instances));
  }
}
