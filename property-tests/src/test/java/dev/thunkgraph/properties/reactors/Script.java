package dev.thunkgraph.properties.reactors;

import static dev.thunkgraph.properties.reactors.Blueprint.NONE;
import static dev.thunkgraph.properties.reactors.Blueprint.isIn;

import dev.thunkgraph.properties.reactors.Blueprint.Kind;
import dev.thunkgraph.properties.reactors.Blueprint.Reaction;
import dev.thunkgraph.properties.reactors.Blueprint.Variable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/**
 * The body of every generated reaction. It hashes all that it can see, writes that down, and lets
 * the hash choose what it does, so that any difference spreads through the rest of the trace.
 */
final class Script {
  /** Beneath this depth nothing is created, and no mode is entered but the initial one. */
  private static final int MOST_DEPTH = 3;

  /** What a body can do, in the runtime and in the naive interpreter. */
  interface World {
    String path();

    /** Writes a line of the trace, with the tag and the path before it. */
    void log(String line);

    /** Null if the port, timer, action or signal is absent. */
    Long read(String source);

    long get(String variable);

    void set(String variable, long value);

    void write(String port, long value);

    void schedule(String action, int delay, long value);

    void enter(int mode);

    void stop();

    /** The names of those outside modes, oldest first. */
    List<String> children();

    void create(String name, int kind);

    void delete(String name);

    void connect(String from, String to, int delay);

    void disconnect(String to);
  }

  private Script() {}

  static void run(Blueprint blueprint, Kind kind, int index, long salt, World world) {
    Reaction reaction = kind.reactions().get(index);
    List<String> variables =
        kind.variables().stream()
            .filter(it -> isIn(it.mode(), reaction.mode()))
            .map(Variable::name)
            .toList();
    List<Long> seen = new ArrayList<>();
    Stream.concat(reaction.triggers().stream(), reaction.sources().stream())
        .forEach(it -> seen.add(world.read(it)));
    variables.forEach(variable -> seen.add(world.get(variable)));
    world.log("r" + index + " " + seen);
    SplittableRandom random = new SplittableRandom(31L * seen.hashCode() + index + salt);
    variables.forEach(variable -> world.set(variable, random.nextInt(1000)));
    for (String port : reaction.writes()) {
      if (random.nextInt(4) > 0) {
        world.write(port, random.nextInt(1000));
      }
    }
    for (String action : reaction.schedules()) {
      for (int calls = random.nextInt(5) / 2; calls > 0; calls--) {
        world.schedule(action, random.nextInt(4), random.nextInt(1000));
      }
    }
    boolean isDeep = world.path().chars().filter(c -> c == '.').count() >= MOST_DEPTH;
    for (Map.Entry<Integer, Boolean> target : reaction.enters().entrySet()) {
      if (random.nextInt(3) == 0 && (!isDeep || target.getKey() == 0)) {
        world.enter(target.getKey());
      }
    }
    if (random.nextInt(1500) == 0) {
      world.stop();
    }
    for (int edits = reaction.isMutation() ? random.nextInt(6) : 0; edits > 0; edits--) {
      edit(blueprint, kind, isDeep ? NONE : reaction.creates().get(0), world, random);
    }
  }

  private static void edit(
      Blueprint blueprint, Kind kind, int creates, World world, SplittableRandom random) {
    List<String> children = world.children();
    List<String> sources = new ArrayList<>(kind.inputNames(""));
    List<String> targets = new ArrayList<>(kind.outputNames(""));
    for (String child : children) {
      Kind inner = blueprint.kinds().get(kindOf(child, kind));
      sources.addAll(inner.outputNames(child + "."));
      targets.addAll(inner.inputNames(child + "."));
    }
    kind.reactions().forEach(reaction -> targets.removeAll(reaction.writes()));
    int choice = random.nextInt(20);
    if (choice < 4 && creates != NONE) {
      String name = "n" + random.nextInt(2) + "_" + creates;
      if (children.contains(name)) {
        world.delete(name);
      }
      world.create(name, creates);
    } else if (choice == 4 && !children.isEmpty()) {
      world.delete(children.get(random.nextInt(children.size())));
    } else if (!targets.isEmpty() && !sources.isEmpty()) {
      String target = targets.get(random.nextInt(targets.size()));
      world.disconnect(target);
      if (choice > 6) {
        world.connect(
            sources.get(random.nextInt(sources.size())),
            target,
            choice > 16 ? random.nextInt(3) : NONE);
      }
    }
  }

  /** A created child has its class at the end of its name. */
  static int kindOf(String child, Kind parent) {
    return parent.children().stream()
        .filter(declared -> declared.name().equals(child))
        .map(Blueprint.Child::kind)
        .findAny()
        .orElseGet(() -> Integer.parseInt(child.substring(child.indexOf('_') + 1)));
  }
}
