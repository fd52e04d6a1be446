package dev.thunkgraph.reactors;

import static java.util.Objects.requireNonNull;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Checks a program class by class. A class is looked at once for each set of widths that it has,
 * and a child only through its causality interface, so the number of instances does not matter.
 */
final class Layouts {
  /** How deep reactors may nest. */
  static final int MAX_DEPTH = 1000;

  private static final int MAX_LAYOUTS = 200_000;

  private final Classes classes;
  private final Map<List<Object>, Layout> checked = new ConcurrentHashMap<>();

  private final Map<ReactorClass, List<Layout>> byClass = new HashMap<>();

  Layouts(Classes classes) {
    this.classes = classes;
  }

  /** Those of a class that have been checked. */
  synchronized List<Layout> of(ReactorClass type) {
    return List.copyOf(byClass.getOrDefault(type, List.of()));
  }

  /** The layout of an instance with these parameters, checked with all beneath it. */
  Layout of(ReactorClass type, Object[] parameters) {
    Layout known = checked.get(keyOf(type, parameters));
    return known != null ? known : check(type, parameters);
  }

  private List<Object> keyOf(ReactorClass type, Object[] parameters) {
    List<Object> key = new ArrayList<>(2);
    key.add(type);
    for (Parameter<?> parameter : type.parameters) {
      if (classes.isStructural(parameter)) {
        key.add(byContent(parameters[parameter.index]));
      }
    }
    return key;
  }

  /** An array that is made anew for each instance must not make a layout for each. */
  private static Object byContent(Object parameter) {
    try {
      return Mutables.isScalar(parameter) ? parameter : Mutables.encode(parameter);
    } catch (IllegalArgumentException notAValue) {
      return parameter;
    }
  }

  private synchronized Layout check(ReactorClass type, Object[] parameters) {
    Unfolding unfolding = new Unfolding();
    Layout layout = unfolding.unfold(type, parameters, null, 1);
    unfolding.finished.forEach(each -> measure(each, new ArrayList<>()));
    // The least fixpoint: interfaces start empty, and only recursion needs a second round.
    for (boolean again = true; again; ) {
      again = false;
      for (Layout each : unfolding.finished) {
        again |= widenInterface(each) && unfolding.hasLoop;
      }
    }
    checked.putAll(unfolding.fresh);
    for (Layout each : unfolding.finished) {
      byClass.computeIfAbsent(each.type, same -> new ArrayList<>()).add(each);
    }
    return layout;
  }

  private final class Unfolding {
    final Map<List<Object>, Layout> fresh = new HashMap<>();

    /** Children before their parents. */
    final Set<Layout> finished = new LinkedHashSet<>();

    boolean hasLoop;

    Layout unfold(ReactorClass type, Object[] parameters, @Nullable Child via, int depth) {
      List<Object> key = keyOf(type, parameters);
      Layout layout = checked.get(key);
      if (layout != null) {
        return layout;
      }
      layout = fresh.get(key);
      if (layout != null) {
        hasLoop |= !finished.contains(layout);
        return layout;
      }
      if (via != null && (depth > MAX_DEPTH || fresh.size() > MAX_LAYOUTS)) {
        throw via.owner.error(
            "the child "
                + via
                + " unfolds without end: reactors may nest "
                + MAX_DEPTH
                + " deep, with "
                + MAX_LAYOUTS
                + " sets of widths");
      }
      layout = new Layout(type, parameters);
      fresh.put(key, layout);
      for (Child child : type.children) {
        addMembers(layout, child, parameters, depth);
      }
      layout.wire();
      finished.add(layout);
      return layout;
    }

    private void addMembers(Layout layout, Child child, Object[] parameters, int depth) {
      int width = child.width == null ? 1 : layout.width(child, child.width, parameters);
      List<Member> bank = new ArrayList<>(width);
      boolean isRecursive =
          child.mode != Mode.NONE
              && child.mode != layout.type.initialMode
              && classes.reaches(child.type, layout.type);
      for (int i = 0; i < width; i++) {
        Object[] arguments = Arguments.of(child, i, parameters, classes::isStructural);
        Layout inner = unfold(child.type, arguments, child, depth + 1);
        String name = child.width == null ? child.name : child.name + "[" + i + "]";
        layout.reserve(1 + inner.channels);
        Member member = new Member(layout.members.size() + i, name, inner, child, i);
        member.isRecursive = isRecursive;
        bank.add(member);
      }
      layout.members.addAll(bank);
      layout.membersIn(child.mode).addAll(bank);
      layout.banks.put(child, bank);
    }
  }

  /** Counts what an instance starts with, which must be finite. */
  private static void measure(Layout layout, List<Child> path) {
    if (layout.instances.signum() > 0) {
      return;
    }
    BigInteger instances = BigInteger.ONE;
    double bytes = (double) layout.ownBytes();
    for (Member member : layout.members) {
      if (member.mode == Mode.NONE || member.mode == layout.type.initialMode) {
        Child child = requireNonNull(member.declaration);
        path.add(child);
        if (path.size() >= MAX_DEPTH) {
          throw endless(path);
        }
        measure(member.layout, path);
        layout.height = Math.max(layout.height, member.layout.height + 1);
        if (layout.height >= MAX_DEPTH) {
          throw endless(path);
        }
        path.remove(path.size() - 1);
        instances = instances.add(member.layout.instances);
        bytes += member.layout.bytes;
      }
    }
    layout.instances = instances;
    layout.bytes = bytes;
  }

  private static ProgramException endless(List<Child> path) {
    Child last = path.get(path.size() - 1);
    int first = path.subList(0, path.size() - 1).lastIndexOf(last);
    if (first < 0) {
      return last.owner.error("the child " + last + " nests more than " + MAX_DEPTH + " deep");
    }
    return last.owner.error(
        "it unfolds without end, through "
            + path.subList(first, path.size() - 1).stream()
                .map(child -> child.owner + "." + child)
                .collect(Collectors.joining(" > "))
            + ". Recursion must pass through a mode that is not the initial one, or a mutation");
  }

  /** Finds the cycles of each mode, and takes the union of their interfaces; true if that grew. */
  private static boolean widenInterface(Layout layout) {
    List<List<int[]>> parts = new ArrayList<>();
    for (int[] known : layout.dependencies) {
      parts.add(new ArrayList<>(List.of(known)));
    }
    layout.type.dependencies.forEach(
        (output, inputs) -> {
          int[] declared =
              inputs.stream()
                  .flatMapToLong(input -> Arrays.stream(layout.endpoints[input.id]))
                  .mapToInt(Wire::slotOf)
                  .sorted()
                  .distinct()
                  .toArray();
          for (long endpoint : layout.endpoints[output.id]) {
            parts.get(Wire.slotOf(endpoint) - layout.inputs).add(declared);
          }
        });
    for (Plan plan : Plan.ofEachMode(layout, layout.members, layout.wires, layout.allAtOnce)) {
      for (int output = 0; output < parts.size(); output++) {
        parts.get(output).add(plan.slots[layout.inputs + output].inputs);
        parts.get(output).add(plan.inputsOfMutations);
      }
    }
    boolean grew = false;
    int[][] widened = new int[parts.size()][];
    for (int output = 0; output < widened.length; output++) {
      // The channels of a multiport mostly have the same parts, and then share one set.
      boolean isAsBefore = output > 0 && parts.get(output).equals(parts.get(output - 1));
      widened[output] = isAsBefore ? widened[output - 1] : Channels.union(parts.get(output));
      grew |= widened[output].length > layout.dependencies[output].length;
    }
    layout.dependencies = widened;
    return grew;
  }
}
