package dev.thunkgraph.reactors.plan;

import static java.util.Objects.requireNonNull;

import dev.thunkgraph.reactors.ProgramException;
import dev.thunkgraph.reactors.model.ChildModel;
import dev.thunkgraph.reactors.model.ClassModel;
import dev.thunkgraph.reactors.model.ModeModel;
import dev.thunkgraph.reactors.model.ParameterModel;
import dev.thunkgraph.reactors.state.MutableValues;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Builds and caches the {@link ClassLayout}s of a program, and checks them for causality cycles and
 * endless recursion. A class is checked once for each set of widths that it has, and a child is
 * seen only through its causality interface, so the number of instances does not matter.
 */
public final class LayoutChecker {
  /** How deep reactors may nest. */
  public static final int MAX_DEPTH = 1000;

  private static final int MAX_LAYOUTS = 200_000;

  private final Map<List<Object>, ClassLayout> checked = new ConcurrentHashMap<>();

  private final Map<ClassModel, List<ClassLayout>> byClass = new HashMap<>();

  /** The layouts of a class that have been checked so far. */
  public synchronized List<ClassLayout> of(ClassModel type) {
    return List.copyOf(byClass.getOrDefault(type, List.of()));
  }

  /** The layout of an instance with these parameters. It and all layouts beneath it are checked. */
  public ClassLayout of(ClassModel type, Object[] parameters) {
    ClassLayout known = checked.get(keyOf(type, parameters));
    return known != null ? known : check(type, parameters);
  }

  private List<Object> keyOf(ClassModel type, Object[] parameters) {
    List<Object> key = new ArrayList<>(2);
    key.add(type);
    for (ParameterModel parameter : type.parameters) {
      if (parameter.isStructural()) {
        key.add(byContent(parameters[parameter.index()]));
      }
    }
    return key;
  }

  /**
   * Compares arrays by content, so that a fresh array for each instance does not give each its own
   * layout.
   */
  private static Object byContent(Object parameter) {
    try {
      return MutableValues.isScalar(parameter) ? parameter : MutableValues.encode(parameter);
    } catch (IllegalArgumentException notAValue) {
      return parameter;
    }
  }

  private synchronized ClassLayout check(ClassModel type, Object[] parameters) {
    Unfolding unfolding = new Unfolding();
    ClassLayout layout = unfolding.unfold(type, parameters, null, 1);
    unfolding.finished.forEach(each -> measure(each, new ArrayList<>()));
    // The least fixpoint: interfaces start empty, and only recursion needs a second round.
    for (boolean again = true; again; ) {
      again = false;
      for (ClassLayout each : unfolding.finished) {
        again |= widenInterface(each) && unfolding.hasLoop;
      }
    }
    checked.putAll(unfolding.fresh);
    for (ClassLayout each : unfolding.finished) {
      byClass.computeIfAbsent(each.type, same -> new ArrayList<>()).add(each);
    }
    return layout;
  }

  private final class Unfolding {
    final Map<List<Object>, ClassLayout> fresh = new HashMap<>();

    /** Children before their parents. */
    final Set<ClassLayout> finished = new LinkedHashSet<>();

    boolean hasLoop;

    ClassLayout unfold(ClassModel type, Object[] parameters, @Nullable ChildModel via, int depth) {
      List<Object> key = keyOf(type, parameters);
      ClassLayout layout = checked.get(key);
      if (layout != null) {
        return layout;
      }
      layout = fresh.get(key);
      if (layout != null) {
        hasLoop |= !finished.contains(layout);
        return layout;
      }
      if (via != null && (depth > MAX_DEPTH || fresh.size() > MAX_LAYOUTS)) {
        throw via.owner()
            .error(
                "the child "
                    + via
                    + " unfolds without end: reactors may nest "
                    + MAX_DEPTH
                    + " deep, with "
                    + MAX_LAYOUTS
                    + " sets of widths");
      }
      layout = new ClassLayout(type, parameters);
      fresh.put(key, layout);
      for (ChildModel child : type.children.values()) {
        addMembers(layout, child, parameters, depth);
      }
      layout.wire();
      finished.add(layout);
      return layout;
    }

    private void addMembers(ClassLayout layout, ChildModel child, Object[] parameters, int depth) {
      Function<Object[], Object> size = child.width();
      int width = size == null ? 1 : layout.checkWidth(child.name(), size.apply(parameters));
      List<Member> bank = new ArrayList<>(width);

      for (int i = 0; i < width; i++) {
        Object[] arguments = child.arguments().evaluate(parameters, i, true);
        ClassLayout inner = unfold(child.type(), arguments, child, depth + 1);
        String name = size == null ? child.name() : child.name() + "[" + i + "]";
        layout.reserve(1 + inner.channels);
        bank.add(new Member(layout.members.size() + i, name, inner, child, i));
      }
      layout.members.addAll(bank);
      layout.membersIn(child.mode()).addAll(bank);
      layout.banks.put(child.id(), bank);
    }
  }

  /**
   * Counts the instances and bytes that a new instance starts with, and refuses endless recursion.
   */
  private static void measure(ClassLayout layout, List<ChildModel> path) {
    if (layout.instances.signum() > 0) {
      return;
    }
    BigInteger instances = BigInteger.ONE;
    double bytes = (double) layout.ownBytes();
    for (Member member : layout.members) {
      if (member.mode == ModeModel.NONE || member.mode == layout.type.initialMode) {
        ChildModel child = requireNonNull(member.declaration);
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

  private static ProgramException endless(List<ChildModel> path) {
    ChildModel last = path.get(path.size() - 1);
    int first = path.subList(0, path.size() - 1).lastIndexOf(last);
    if (first < 0) {
      return last.owner().error("the child " + last + " nests more than " + MAX_DEPTH + " deep");
    }
    return last.owner()
        .error(
            "it unfolds without end, through "
                + path.subList(first, path.size() - 1).stream()
                    .map(child -> child.owner() + "." + child)
                    .collect(Collectors.joining(" > "))
                + ". Recursion must pass through a mode that is not the initial one, or a mutation");
  }

  /**
   * Checks each mode for cycles, and adds its dependencies to the layout's causality interface.
   * Returns whether that has grown.
   */
  private static boolean widenInterface(ClassLayout layout) {
    List<List<int[]>> parts = new ArrayList<>();
    for (int[] known : layout.dependencies) {
      parts.add(new ArrayList<>(List.of(known)));
    }
    for (ClassModel.Dependency dependency : layout.type.dependencies) {
      int[] declared =
          dependency.inputs().stream()
              .flatMapToLong(input -> Arrays.stream(layout.endpoints[input]))
              .mapToInt(Wire::slotOf)
              .sorted()
              .distinct()
              .toArray();
      for (long endpoint : layout.endpoints[dependency.output()]) {
        parts.get(Wire.slotOf(endpoint) - layout.inputs).add(declared);
      }
    }
    for (ReactionPlan plan :
        ReactionPlan.ofEachMode(layout, layout.members, layout.wires, layout.allAtOnce)) {
      for (int output = 0; output < parts.size(); output++) {
        parts.get(output).add(plan.slots[layout.inputs + output].inputs);
        parts.get(output).add(plan.inputsOfMutations);
      }
    }
    boolean grew = false;
    int[][] widened = new int[parts.size()][];
    for (int output = 0; output < widened.length; output++) {
      // The channels of a multiport mostly have the same dependencies, and then share one array.
      boolean isAsBefore = output > 0 && parts.get(output).equals(parts.get(output - 1));
      widened[output] = isAsBefore ? widened[output - 1] : ChannelSets.union(parts.get(output));
      grew |= widened[output].length > layout.dependencies[output].length;
    }
    layout.dependencies = widened;
    return grew;
  }
}
