package dev.thunkgraph.reactors;

import static java.util.stream.Collectors.joining;

import dev.thunkgraph.reactors.time.Ticks;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The declarations of one reactor class as nodes and edges, for drawing a diagram. It needs no
 * valid program, so it can show a causality cycle.
 */
public final class Outline {
  public enum Kind {
    INPUT,
    OUTPUT,
    /** A timer, {@code startup}, {@code reset} or {@code shutdown}. */
    TIMER,
    ACTION,
    REACTION,
    CHILD,
    MODE,
    /** A connection between lists of ports, where only the widths decide which leads to which. */
    JUNCTION
  }

  /**
   * A box.
   *
   * @param detail a second line, such as a port's type or a timer's period
   * @param reactor the class of a child, or of what a mutation creates; else empty
   * @param mode the name of the mode that it is in, or that it is; else empty
   */
  public record Node(
      Kind kind, String name, String detail, String reactor, String mode, boolean isOnCycle) {}

  /**
   * An arrow, which goes the way that values do, between two indices of {@link #nodes}.
   *
   * @param isDelayed whether what it leads to happens at a later tag, so that it closes no cycle
   */
  public record Edge(int from, int to, String label, boolean isDelayed, boolean isOnCycle) {}

  /** An edge whose ends are still declarations, such as a port of the class or of a child. */
  private static final class Arrow {
    final Object from;
    final Object to;
    final String note;
    final boolean isDelayed;
    final int mode;
    boolean isOnCycle;

    Arrow(Object from, Object to, String note, boolean isDelayed, int mode) {
      this.from = from;
      this.to = to;
      this.note = note;
      this.isDelayed = isDelayed;
      this.mode = mode;
    }
  }

  private final ReactorClass type;
  private final List<Arrow> arrows = new ArrayList<>();
  private final Set<Object> onCycle = new HashSet<>();
  private final Map<Object, Integer> indices = new HashMap<>();
  private final List<Node> nodes = new ArrayList<>();
  private final List<Edge> edges = new ArrayList<>();

  private Outline(ReactorClass type, @Nullable CausalityException cycle) {
    this.type = type;
    type.connections.forEach(this::addConnection);
    type.reactions.forEach(this::addReaction);
    if (cycle != null && cycle.reactor().equals(type.name)) {
      cycle.cycles().forEach(each -> mark(each.ports(), each.mode));
    }
    for (List<?> declared :
        List.of(
            type.inputs, type.events, type.children, type.reactions, type.modes, type.outputs)) {
      declared.forEach(this::indexOf);
    }
    for (Arrow arrow : arrows) {
      String ports =
          Stream.of(arrow.from, arrow.to)
              .map(Outline::portOf)
              .filter(it -> !it.isEmpty())
              .collect(joining(" → "));
      edges.add(
          new Edge(
              indexOf(arrow.from),
              indexOf(arrow.to),
              (ports + " " + arrow.note).strip(),
              arrow.isDelayed,
              arrow.isOnCycle));
    }
  }

  /**
   * Marks the {@linkplain CausalityException#cycles cycles}, if any are given and they lie in this
   * class.
   */
  public static Outline of(ReactorClass type, @Nullable CausalityException cycle) {
    return new Outline(type, cycle);
  }

  /** The name of the class. */
  public String name() {
    return type.name;
  }

  public List<Node> nodes() {
    return List.copyOf(nodes);
  }

  public List<Edge> edges() {
    return List.copyOf(edges);
  }

  public boolean hasCycle() {
    return !onCycle.isEmpty();
  }

  private void addConnection(Connection it) {
    boolean isDelayed = it.delay != null;
    String note =
        it.delay == null ? "" : (it.isPhysical ? "physical, after " : "after ") + time(it.delay);
    boolean arePaired =
        Stream.concat(it.from.stream(), it.to.stream()).allMatch(Outline::hasOneChannel);
    if (!it.from.isEmpty()
        && !it.to.isEmpty()
        && (arePaired || it.from.size() == 1 || it.to.size() == 1)) {
      for (int i = 0; i < Math.max(it.from.size(), it.to.size()); i++) {
        arrows.add(
            new Arrow(
                it.from.get(i % it.from.size()),
                it.to.get(i % it.to.size()),
                note,
                isDelayed,
                it.mode));
      }
    } else {
      it.from.forEach(port -> arrows.add(new Arrow(port, it, "", false, it.mode)));
      it.to.forEach(port -> arrows.add(new Arrow(it, port, note, isDelayed, it.mode)));
    }
  }

  private static boolean hasOneChannel(Port<?> port) {
    return port.channel != Port.ALL
        || (isOne(port.width) && (port.child == null || port.child.width == null));
  }

  private static boolean isOne(Expression<?> width) {
    return Objects.equals(Formula.literalOf(width), 1);
  }

  private void addReaction(Reaction<?> it) {
    int mode = it.planMode();
    it.triggers.forEach(trigger -> arrows.add(new Arrow(trigger, it, "", false, mode)));
    it.sources.forEach(source -> arrows.add(new Arrow(source, it, "(read)", false, mode)));
    it.effects.forEach(
        effect -> arrows.add(new Arrow(it, effect, "", effect instanceof Action, mode)));
    it.transitions.forEach(
        (to, byReset) -> arrows.add(new Arrow(it, to, byReset ? "reset" : "history", true, mode)));
    it.creates.forEach(created -> arrows.add(new Arrow(it, created, "creates", true, mode)));
  }

  /**
   * Marks a cycle. The exception lists only children's ports, so the paths between them are
   * searched for.
   */
  private void mark(List<String> channels, int mode) {
    Map<Object, List<Arrow>> leaving = new HashMap<>();
    List<Arrow> all = new ArrayList<>(arrows);
    List<Reaction<?>> active =
        type.reactions.stream()
            .filter(it -> !it.isMutation && (it.planMode() == Mode.NONE || it.planMode() == mode))
            .toList();
    for (int i = 1; i < active.size(); i++) {
      all.add(new Arrow(active.get(i - 1), active.get(i), "(declared before)", false, Mode.NONE));
    }
    for (Arrow arrow : all) {
      if (!arrow.isDelayed && (arrow.mode == Mode.NONE || arrow.mode == mode)) {
        leaving.computeIfAbsent(keyOf(arrow.from), unused -> new ArrayList<>()).add(arrow);
      }
    }
    List<String> ports =
        channels.stream().map(channel -> channel.replaceAll("\\[\\d+]", "")).toList();
    for (int i = 0; i < ports.size(); i++) {
      markPath(ports.get(i), ports.get((i + 1) % ports.size()), leaving);
    }
    all.subList(arrows.size(), all.size()).stream()
        .filter(arrow -> arrow.isOnCycle)
        .filter(
            arrow ->
                arrows.stream()
                    .noneMatch(it -> it.from.equals(arrow.from) && it.to.equals(arrow.to)))
        .forEach(arrows::add);
  }

  private static Object keyOf(Object end) {
    return end instanceof Port<?> port ? port.name : end;
  }

  private void markPath(String from, String to, Map<Object, List<Arrow>> leaving) {
    Map<Object, Arrow> reachedBy = new HashMap<>();
    for (Queue<Object> pending = new ArrayDeque<>(List.of(from));
        !pending.isEmpty() && !reachedBy.containsKey(to); ) {
      for (Arrow arrow : leaving.getOrDefault(pending.remove(), List.of())) {
        if (reachedBy.putIfAbsent(keyOf(arrow.to), arrow) == null) {
          pending.add(keyOf(arrow.to));
        }
      }
    }
    for (Arrow arrow = reachedBy.get(to); arrow != null; arrow = reachedBy.get(keyOf(arrow.from))) {
      arrow.isOnCycle = true;
      onCycle.add(boxOf(arrow.from));
      onCycle.add(boxOf(arrow.to));
    }
  }

  /** A child's port is drawn as the child, and one channel of a port as the port. */
  private Object boxOf(Object end) {
    return end instanceof Port<?> port ? (port.child != null ? port.child : port.declared) : end;
  }

  private static String portOf(Object end) {
    if (!(end instanceof Port<?> port) || (port.child == null && port.isWhole())) {
      return "";
    }
    return port.child == null
        ? port.toString()
        : port.toString().replace(port.name, port.declared.name);
  }

  private int indexOf(Object end) {
    return indices.computeIfAbsent(
        boxOf(end),
        box -> {
          nodes.add(describe(box));
          return nodes.size() - 1;
        });
  }

  private Node describe(Object box) {
    if (box instanceof Port<?> it) {
      String name = it.name + (isOne(it.width) ? "" : width(it.width));
      return node(
          it.isInput ? Kind.INPUT : Kind.OUTPUT, name, it.type.getSimpleName(), Mode.NONE, box);
    }
    if (box instanceof Timer it) {
      return node(
          Kind.TIMER, it.name, "(" + time(it.offset) + ", " + time(it.period) + ")", it.mode, box);
    }
    if (box instanceof Action<?> it) {
      return node(
          Kind.ACTION,
          it.name,
          (it.handler != null ? "watchdog, " : it.isPhysical ? "physical, " : "logical, ")
              + time(it.delay),
          it.mode,
          box);
    }
    if (box instanceof Child it) {
      return node(
          Kind.CHILD,
          it.name + (it.width == null ? "" : width(it.width)),
          it.type.name,
          it.mode,
          box);
    }
    if (box instanceof Reaction<?> it) {
      return node(
          Kind.REACTION,
          it.toString(),
          it.deadline == null ? "" : "deadline " + time(it.deadline),
          it.mode,
          box);
    }
    if (box instanceof Mode it) {
      return node(
          Kind.MODE,
          it.name,
          it.index == type.initialMode ? "initial mode" : "mode",
          it.index,
          box);
    }
    if (box instanceof ReactorClass it) {
      return node(Kind.CHILD, "new", it.name, Mode.NONE, box);
    }
    return box instanceof Lifecycle
        ? node(Kind.TIMER, box.toString(), "", Mode.NONE, box)
        : node(Kind.JUNCTION, "→", "", Mode.NONE, box);
  }

  private Node node(Kind kind, String name, String detail, int mode, Object box) {
    return new Node(
        kind,
        name,
        detail,
        kind == Kind.CHILD ? detail : "",
        mode == Mode.NONE ? "" : type.modes.get(mode).name,
        onCycle.contains(box));
  }

  private static String width(Expression<?> width) {
    return "[" + text(width) + "]";
  }

  private static String time(TimeExpression span) {
    return Formula.literalOf(span.expression) == null
        ? text(span.expression)
        : Ticks.format(span.ticks(new Object[0]));
  }

  private static String text(Expression<?> expression) {
    return expression instanceof Parameter
        ? expression.toString()
        : Objects.toString(Formula.literalOf(expression), "…");
  }
}
