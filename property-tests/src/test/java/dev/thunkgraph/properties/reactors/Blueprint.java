package dev.thunkgraph.properties.reactors;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A reactor program as plain data, which both the runtime and the naive interpreter are given.
 * Class 0 is the main one. Ports go by name: {@code i0} and {@code o1} are a class's own, {@code
 * c2.o0} is a child's.
 *
 * <p>The interpreter knows only single channels and children, such as {@code c1[0].i0[1]}, and the
 * {@link Wire}s between them. The runtime is given whole ports, banks and {@link Connection}s.
 */
record Blueprint(long seed, List<Kind> kinds, List<Integer> editedBody) {
  /** The mode of what is outside all modes. Mode 0 is the initial one. */
  static final int OUTSIDE = -1;

  /** Stands for no delay, no spacing, and no single channel. */
  static final int NONE = -1;

  static final int TIMEOUT = 24;

  /** Events with no delay can go on for ever at one time. */
  static final int MOST_TAGS = 80;

  record Kind(
      List<Integer> inputWidths,
      List<Integer> outputWidths,
      int modes,
      List<Variable> variables,
      List<Timer> timers,
      List<Action> actions,
      List<Child> children,
      List<Connection> connections,
      List<Wire> wires,
      List<Reaction> reactions,
      Map<String, List<String>> dependsOn) {

    List<String> inputNames(String prefix) {
      return channels(prefix + "i", inputWidths);
    }

    List<String> outputNames(String prefix) {
      return channels(prefix + "o", outputWidths);
    }

    private static List<String> channels(String stem, List<Integer> widths) {
      List<String> names = new ArrayList<>();
      for (int port = 0; port < widths.size(); port++) {
        names.addAll(indexed(stem + port, widths.get(port)));
      }
      return names;
    }
  }

  record Variable(String name, int mode, boolean resets) {}

  record Timer(String name, int mode, int offset, int period) {}

  record Action(String name, int mode, int delay, int spacing, String policy) {}

  record Child(String name, int mode, int kind) {}

  record Wire(String from, String to, int mode, int delay) {}

  /** A whole port, or one channel of it, with the channels that this comes to. */
  record End(String port, boolean isInterleaved, int channel, List<String> channels) {}

  /** The sources are repeated if they are fewer than the targets. */
  record Connection(List<End> from, List<End> to, int mode, int delay) {
    static List<String> channelsOf(List<End> ends) {
      return ends.stream().flatMap(end -> end.channels.stream()).toList();
    }

    List<Wire> wires() {
      List<String> sources = channelsOf(from);
      List<String> targets = channelsOf(to);
      return IntStream.range(0, targets.size())
          .mapToObj(i -> new Wire(sources.get(i % sources.size()), targets.get(i), mode, delay))
          .toList();
    }
  }

  /** {@code enters} says of each target whether it is by reset. Only a mutation creates. */
  record Reaction(
      int mode,
      boolean isMutation,
      List<String> triggers,
      List<String> sources,
      List<String> writes,
      List<String> schedules,
      Map<Integer, Boolean> enters,
      List<Integer> creates) {

    boolean belongsTo(int activeMode) {
      return isIn(mode, activeMode) || triggers.contains("shutdown");
    }
  }

  /** What the body of a reaction adds to its random choices. */
  long saltOf(int kind, int reaction) {
    return seed + (editedBody.equals(List.of(kind, reaction)) ? 1 : 0);
  }

  /** This program with one body, timer or action edited. */
  Blueprint edit(SplittableRandom random) {
    int index = random.nextInt(kinds.size());
    Kind old = kinds.get(index);
    List<Timer> timers = new ArrayList<>(old.timers);
    List<Action> actions = new ArrayList<>(old.actions);
    int choice = random.nextInt(4);
    if (choice == 0 && !timers.isEmpty()) {
      Timer timer = timers.get(0);
      timers.set(0, new Timer(timer.name, timer.mode, timer.offset + 1, timer.period));
    } else if (choice == 1 && !actions.isEmpty()) {
      Action action = actions.get(0);
      actions.set(
          0, new Action(action.name, action.mode, action.delay + 1, action.spacing, action.policy));
    } else {
      return new Blueprint(
          seed, kinds, List.of(index, random.nextInt(Math.max(1, old.reactions.size()))));
    }
    List<Kind> edited = new ArrayList<>(kinds);
    edited.set(
        index,
        new Kind(
            old.inputWidths,
            old.outputWidths,
            old.modes,
            old.variables,
            timers,
            actions,
            old.children,
            old.connections,
            old.wires,
            old.reactions,
            old.dependsOn));
    return new Blueprint(seed, edited, editedBody);
  }

  /** The channels of a port, or the members of a bank. With a width of 1 there is no index. */
  static List<String> indexed(String name, int width) {
    return width == 1
        ? List.of(name)
        : IntStream.range(0, width).mapToObj(i -> name + "[" + i + "]").toList();
  }

  /** The port or bank that a channel or member is of. */
  static String whole(String name) {
    int open = name.indexOf('[');
    return open < 0 ? name : name.substring(0, open) + whole(name.substring(name.indexOf(']') + 1));
  }

  /** Of a name with no dot in it. */
  static int indexOf(String name) {
    int open = name.indexOf('[');
    return open < 0 ? 0 : Integer.parseInt(name, open + 1, name.length() - 1, 10);
  }

  static boolean isIn(int mode, int activeMode) {
    return mode == OUTSIDE || mode == activeMode;
  }

  static boolean isLifecycle(String trigger) {
    return List.of("startup", "reset", "shutdown").contains(trigger);
  }

  @Override
  public String toString() {
    return IntStream.range(0, kinds.size())
        .mapToObj(i -> "K" + i + " = " + kinds.get(i))
        .collect(Collectors.joining("\n", "seed " + seed + ", edited " + editedBody + "\n", ""));
  }
}
