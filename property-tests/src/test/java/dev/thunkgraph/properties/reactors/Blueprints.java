package dev.thunkgraph.properties.reactors;

import static dev.thunkgraph.properties.reactors.Blueprint.NONE;
import static dev.thunkgraph.properties.reactors.Blueprint.OUTSIDE;
import static dev.thunkgraph.properties.reactors.Blueprint.isIn;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toCollection;

import dev.thunkgraph.properties.reactors.Blueprint.Action;
import dev.thunkgraph.properties.reactors.Blueprint.Child;
import dev.thunkgraph.properties.reactors.Blueprint.Connection;
import dev.thunkgraph.properties.reactors.Blueprint.End;
import dev.thunkgraph.properties.reactors.Blueprint.Kind;
import dev.thunkgraph.properties.reactors.Blueprint.Reaction;
import dev.thunkgraph.properties.reactors.Blueprint.Timer;
import dev.thunkgraph.properties.reactors.Blueprint.Variable;
import dev.thunkgraph.properties.reactors.Blueprint.Wire;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Makes a program of a seed. About one in ten is left with the cycles that it happens to have. */
final class Blueprints {
  private static final List<String> POLICIES = List.of("DEFER", "DROP", "REPLACE", "UPDATE");

  private final SplittableRandom random;
  private final List<Kind> kinds = new ArrayList<>();

  private Blueprints(long seed) {
    random = new SplittableRandom(seed);
  }

  static Blueprint of(long seed) {
    return new Blueprints(seed).make(seed);
  }

  private Blueprint make(long seed) {
    for (int i = 0, count = 2 + random.nextInt(4); i < count; i++) {
      kinds.add(
          new Kind(
              widths(i == 0 ? 0 : 1 + random.nextInt(2)),
              widths(i == 0 ? 0 : 1 + random.nextInt(2)),
              chance(55) ? 2 + random.nextInt(2) : 0,
              new ArrayList<>(),
              new ArrayList<>(),
              new ArrayList<>(),
              new ArrayList<>(),
              new ArrayList<>(),
              new ArrayList<>(),
              new ArrayList<>(),
              new TreeMap<>()));
    }
    for (int i = 0; i < kinds.size(); i++) {
      declare(i);
      addReactions(i);
      addConnections(kinds.get(i));
    }
    Blueprint blueprint = new Blueprint(seed, kinds, List.of());
    if (chance(90)) {
      breakCycles(blueprint);
    }
    return blueprint;
  }

  private List<Integer> widths(int ports) {
    return IntStream.range(0, ports)
        .mapToObj(i -> chance(35) ? 2 + random.nextInt(6) / 5 : 1)
        .toList();
  }

  private void declare(int index) {
    Kind kind = kinds.get(index);
    kind.variables().add(new Variable("v", OUTSIDE, chance(30)));
    for (int mode = 0; mode < kind.modes(); mode++) {
      kind.variables().add(new Variable("v" + mode, mode, chance(50)));
    }
    if (kind.modes() > 0 || index == 0) {
      kind.timers().add(new Timer("t", OUTSIDE, random.nextInt(2), 1 + random.nextInt(3)));
    }
    for (int i = random.nextInt(2); i > 0; i--) {
      kind.timers().add(new Timer("t" + i, modeIn(kind), random.nextInt(4), random.nextInt(6)));
    }
    for (int i = random.nextInt(3); i > 0; i--) {
      int spacing = chance(50) ? NONE : random.nextInt(4);
      kind.actions()
          .add(new Action("a" + i, modeIn(kind), random.nextInt(2), spacing, pick(POLICIES)));
    }
    for (int i = index == 0 ? 2 + random.nextInt(2) : random.nextInt(3); i > 0; i--) {
      int mode = modeIn(kind);
      int least = mode > 0 && chance(50) ? 1 : index + 1;
      if (least < kinds.size()) {
        int inner = random.nextInt(least, kinds.size());
        Blueprint.indexed("c" + i, chance(index == 0 ? 30 : 15) ? 2 : 1)
            .forEach(name -> kind.children().add(new Child(name, mode, inner)));
      }
    }
    for (List<String> output : byPort(kind.outputNames("")).values()) {
      List<String> inputs = some(kind.inputNames(""), 12);
      output.forEach(channel -> kind.dependsOn().put(channel, inputs));
    }
  }

  private void addReactions(int index) {
    Kind kind = kinds.get(index);
    for (int i = 1 + random.nextInt(4) + kind.modes(); i > 0; i--) {
      int mode = modeIn(kind);
      boolean isMutation = chance(18);
      List<String> readable =
          new ArrayList<>(isMutation ? kind.inputNames("") : ports(kind, mode, true));
      List<String> actions =
          kind.actions().stream().filter(it -> isIn(it.mode(), mode)).map(Action::name).toList();
      readable.addAll(actions);
      kind.timers().stream()
          .filter(it -> isIn(it.mode(), mode))
          .forEach(it -> readable.add(it.name()));
      List<String> triggers = new ArrayList<>(some(readable, 35));
      triggers.addAll(some(List.of("startup", "reset", "shutdown"), 15));
      if (triggers.isEmpty()) {
        triggers.addAll(readable.isEmpty() ? List.of("startup") : pickPort(readable));
      }
      Map<Integer, Boolean> enters = new TreeMap<>();
      for (int target = 0; target < kind.modes(); target++) {
        if (chance(target == mode ? 10 : 60)) {
          enters.put(target, chance(50));
        }
      }
      kind.reactions()
          .add(
              new Reaction(
                  mode,
                  isMutation,
                  triggers,
                  some(readable, 12),
                  isMutation ? List.of() : some(ports(kind, mode, false), 22),
                  some(actions, 50),
                  enters,
                  isMutation ? List.of(random.nextInt(1, kinds.size())) : List.of()));
    }
  }

  private void addConnections(Kind kind) {
    for (int i = 0; i < 8; i++) {
      int mode = modeIn(kind);
      List<String> sources = ports(kind, mode, true);
      List<String> targets = ports(kind, mode, false);
      List<String> free = new ArrayList<>(targets);
      kind.reactions().forEach(reaction -> free.removeAll(reaction.writes()));
      for (Wire wire : kind.wires()) {
        if (isIn(wire.mode(), mode) || mode == OUTSIDE) {
          free.remove(wire.to());
        }
      }
      List<End> to = new ArrayList<>();
      for (int ends = chance(25) ? 2 : 1; ends > 0 && !free.isEmpty(); ends--) {
        End end = endAt(pick(free), targets, free::containsAll);
        free.removeAll(end.channels());
        to.add(end);
      }
      if (!sources.isEmpty() && !to.isEmpty()) {
        List<End> from = fill(Connection.channelsOf(to).size(), sources);
        Connection connection =
            new Connection(from, to, mode, chance(20) ? random.nextInt(4) : NONE);
        kind.connections().add(connection);
        kind.wires().addAll(connection.wires());
      }
    }
  }

  /** Ends that have a width between them, or that come to it when they are repeated. */
  private List<End> fill(int width, List<String> sources) {
    List<End> ends = new ArrayList<>();
    for (int filled = 0; filled == 0 || width % filled != 0 || (filled < width && chance(60)); ) {
      int room = width - filled;
      End end = endAt(pick(sources), sources, channels -> channels.size() <= room);
      ends.add(end);
      filled += end.channels().size();
    }
    return ends;
  }

  /** Mostly the whole port of a channel, if that fits, and else the channel alone. */
  private End endAt(String channel, List<String> among, Predicate<List<String>> fits) {
    String port = Blueprint.whole(channel);
    List<String> channels = byPort(among).get(port);
    boolean isInterleaved = port.contains(".") && chance(50);
    if (isInterleaved) {
      channels.sort(Comparator.comparing(it -> Blueprint.indexOf(it.substring(it.indexOf('.')))));
    }
    return fits.test(channels) && chance(85)
        ? new End(port, isInterleaved, NONE, channels)
        : new End(port, isInterleaved, channels.indexOf(channel), List.of(channel));
  }

  /** Takes a dependency on a cycle away, until none is left. */
  private void breakCycles(Blueprint blueprint) {
    for (Causality.Cycle cycle; (cycle = new Causality(blueprint).cycle()) != null; ) {
      Kind kind = kinds.get(cycle.kind());
      String channel = cycle.childInput();
      kind.connections()
          .replaceAll(
              it ->
                  Connection.channelsOf(it.to()).contains(channel)
                      ? new Connection(it.from(), it.to(), it.mode(), random.nextInt(2))
                      : it);
      kind.wires().clear();
      kind.connections().forEach(connection -> kind.wires().addAll(connection.wires()));
      for (Reaction reaction : kind.reactions()) {
        if (reaction.writes().contains(channel)) {
          reaction.writes().removeIf(it -> Blueprint.whole(it).equals(Blueprint.whole(channel)));
        }
      }
    }
  }

  /** Those that can be read in a mode, or those that can be written. */
  private List<String> ports(Kind kind, int mode, boolean areSources) {
    List<String> ports = new ArrayList<>(areSources ? kind.inputNames("") : kind.outputNames(""));
    for (Child child : kind.children()) {
      if (isIn(child.mode(), mode)) {
        Kind inner = kinds.get(child.kind());
        String prefix = child.name() + ".";
        ports.addAll(areSources ? inner.outputNames(prefix) : inner.inputNames(prefix));
      }
    }
    return ports;
  }

  private int modeIn(Kind kind) {
    return kind.modes() > 0 && chance(60) ? random.nextInt(kind.modes()) : OUTSIDE;
  }

  private boolean chance(int percent) {
    return random.nextInt(100) < percent;
  }

  private <T> T pick(List<T> items) {
    return items.get(random.nextInt(items.size()));
  }

  private static Map<String, List<String>> byPort(List<String> names) {
    return names.stream()
        .collect(groupingBy(Blueprint::whole, LinkedHashMap::new, toCollection(ArrayList::new)));
  }

  private List<String> pickPort(List<String> names) {
    return byPort(names).get(Blueprint.whole(pick(names)));
  }

  /** A port is chosen with all its channels, since only a whole one can be declared. */
  private List<String> some(List<String> names, int percent) {
    List<String> chosen = new ArrayList<>();
    for (List<String> channels : byPort(names).values()) {
      if (chance(percent)) {
        chosen.addAll(channels);
      }
    }
    return chosen;
  }
}
