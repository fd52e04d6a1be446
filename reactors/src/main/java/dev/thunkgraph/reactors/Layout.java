package dev.thunkgraph.reactors;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Ints;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A class with its widths known. Its slots are the channels of its inputs, then those of its
 * outputs, then its timers and actions. Instances with the same widths share it, and its plans.
 */
final class Layout {
  /** In {@link #onlySlot}: it has no channel or many, or is a child's. */
  static final int WIDE = -1;

  static final int MAX_WIDTH = 1 << 20;

  private static final int MOST_SHAPES = 32;

  private static final long HEAP = Runtime.getRuntime().maxMemory();

  final ReactorClass type;
  final int inputs;
  final int channels;
  final int slots;

  /** How many slots and variables an instance has. */
  final int cells;

  /** By element id. */
  final int[] firstSlot;

  final int[] widths;
  final long[][] endpoints;

  final int[] onlySlot;

  final Reaction<?>[] reactions;

  final List<Member> members = new ArrayList<>();
  private final List<List<Member>> membersByMode = new ArrayList<>();
  private final Map<Integer, List<Member>> recursiveByMode = new HashMap<>();
  final Map<Child, List<Member>> banks = new HashMap<>();
  final List<Wire> wires = new ArrayList<>();

  /** The causality interface: for each output channel, the input channels that it depends on. */
  int[][] dependencies;

  /** The order in which all inputs are known at once. */
  final PortOrder allAtOnce;

  /** How many instances a new one starts with, and about how many bytes; 0 until they are known. */
  BigInteger instances = BigInteger.ZERO;

  double bytes;
  int height;
  private long vertices;

  private final Map<PortOrder, Plan[]> lowered = new ConcurrentHashMap<>();
  private final Map<Shape, Plan[]> byShape = new ConcurrentHashMap<>();
  private final Map<PortOrder, PortOrder> orders = new ConcurrentHashMap<>();

  /** Only the parameters that widths depend on need be there. */
  Layout(ReactorClass type, Object[] parameters) {
    this.type = type;
    int ids = type.nextId();
    firstSlot = new int[ids];
    widths = new int[ids];
    endpoints = new long[ids][];
    onlySlot = new int[ids];
    Arrays.fill(onlySlot, WIDE);
    inputs = place(type.inputs, 0, parameters);
    channels = place(type.outputs, inputs, parameters);
    slots = place(type.events, channels, parameters);
    cells = slots + type.variables.size();
    reactions = type.reactions.toArray(new Reaction<?>[0]);
    for (int mode = Mode.NONE; mode < type.modes.size(); mode++) {
      membersByMode.add(new ArrayList<>());
    }
    dependencies = new int[channels - inputs][];
    Arrays.fill(dependencies, Channels.NONE);
    allAtOnce = intern(new PortOrder(new int[inputs]));
  }

  private int place(List<? extends Element> elements, int first, Object[] parameters) {
    int slot = first;
    for (Element element : elements) {
      firstSlot[element.id] = slot;
      widths[element.id] =
          element instanceof Port<?> port ? width(port, port.width, parameters) : 1;
      onlySlot[element.id] = widths[element.id] == 1 ? slot : WIDE;
      slot += widths[element.id];
      reserve(widths[element.id]);
    }
    return slot;
  }

  /** Counts vertices that its plans will have, to refuse before any memory goes into them. */
  void reserve(int count) {
    vertices += count;
    if (vertices > Vertex.MAX_COUNT) {
      throw Plan.tooLarge(type);
    }
    if (vertices * Vertex.BYTES > HEAP) {
      throw type.error(
          "its children and channels need more than the heap's "
              + (HEAP >> 20)
              + " MB: nest them, so that they share plans");
    }
  }

  int width(Element of, Expression<?> width, Object[] parameters) {
    Object value = Formula.evaluate(width, parameters, 0, () -> type + ": the width of " + of);
    long number =
        value instanceof Integer || value instanceof Long ? ((Number) value).longValue() : -1;
    if (number < 0 || number > MAX_WIDTH) {
      throw type.error(
          "the width of " + of + " must be from 0 to " + MAX_WIDTH + ", but is " + value);
    }
    return (int) number;
  }

  /** Those that a mode declares, or the class outside its modes. */
  List<Member> membersIn(int mode) {
    return membersByMode.get(mode + 1);
  }

  List<Member> recursiveMembersIn(int mode) {
    return recursiveByMode.getOrDefault(mode, List.of());
  }

  /** The declared member of a name such as {@code worker} or {@code bank[2]}. */
  @Nullable Member member(String name) {
    int bracket = name.indexOf('[');
    List<Member> bank =
        type.names.get(bracket < 0 ? name : name.substring(0, bracket)) instanceof Child child
            ? requireNonNull(banks.get(child))
            : List.of();
    Integer index =
        bracket < 0
            ? Integer.valueOf(0)
            : Ints.tryParse(name.substring(bracket + 1).replace("]", ""));
    boolean isThere = index != null && index >= 0 && index < bank.size();
    return isThere && index != null && bank.get(index).name.equals(name) ? bank.get(index) : null;
  }

  /** Joins its members, once they are all there. */
  void wire() {
    for (Element element : type.elements) {
      if (element instanceof Port<?> port) {
        endpoints[port.id] = endpointsOf(port);
        widths[port.id] = endpoints[port.id].length;
      }
    }
    for (Member member : members) {
      if (member.isRecursive) {
        recursiveByMode.computeIfAbsent(member.mode, mode -> new ArrayList<>()).add(member);
      }
    }
    for (Connection connection : type.connections) {
      wires.addAll(connection.wires(this::endpointsOf));
    }
  }

  long[] endpointsOf(Port<?> port) {
    long[] known = port.isInterleaved ? null : endpoints[port.whole.id];
    long[] all = known != null ? known : allEndpointsOf(port);
    if (port.channel >= all.length) {
      throw type.error(port.name + " has " + all.length + " channels, so " + port + " is not one");
    }
    return port.channel == Port.ALL ? all : new long[] {all[port.channel]};
  }

  private long[] allEndpointsOf(Port<?> port) {
    Child child = port.child;
    List<Member> bank;
    if (child == null) {
      bank = List.of(new Member(Member.SELF, "", this, null, 0));
    } else {
      bank = child.member != null ? List.of(child.member) : requireNonNull(banks.get(child));
    }
    int id = port.declared.id;
    long total = 0;
    for (Member member : bank) {
      total += member.layout.widths[id];
    }
    if (total > Vertex.MAX_COUNT) {
      throw Plan.tooLarge(type);
    }
    long[] all = new long[(int) total];
    int count = 0;
    for (int round = 0; count < total; round++) {
      for (Member member : bank) {
        int width = member.layout.widths[id];
        int end = port.isInterleaved ? Math.min(round + 1, width) : width;
        for (int channel = round; channel < end; channel++) {
          all[count++] = Wire.endpoint(member.index, member.layout.firstSlot[id] + channel);
        }
      }
    }
    return all;
  }

  /** The port that a channel's slot belongs to. */
  Port<?> portAt(int slot) {
    if (slot < 0 || slot >= channels) {
      throw new IndexOutOfBoundsException(type + " has no channel " + slot);
    }
    List<Port<?>> ports = slot < inputs ? type.inputs : type.outputs;
    int low = 0;
    for (int high = ports.size() - 1; low < high; ) {
      int middle = (low + high + 1) >>> 1;
      if (firstSlot[ports.get(middle).id] <= slot) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return ports.get(low);
  }

  String nameOf(int slot) {
    Port<?> port = portAt(slot);
    return widths[port.id] == 1 ? port.name : port.name + "[" + (slot - firstSlot[port.id]) + "]";
  }

  /** The slot of a channel, from its {@linkplain #nameOf name}. */
  int slotOf(String name) {
    int bracket = name.indexOf('[');
    Element port =
        (Element) requireNonNull(type.names.get(bracket < 0 ? name : name.substring(0, bracket)));
    return firstSlot[port.id]
        + (bracket < 0 ? 0 : Integer.parseInt(name, bracket + 1, name.length() - 1, 10));
  }

  /** Equal orders are one object, so that an instance sees at a glance that its plan still fits. */
  PortOrder intern(PortOrder order) {
    return orders.computeIfAbsent(order, same -> order);
  }

  /** The lowered class: a plan for each mode, or one if it has none. */
  Plan[] lower(PortOrder order) {
    return lowered.computeIfAbsent(order, same -> Plan.ofEachMode(this, members, wires, order));
  }

  /** The plans that its instances of this shape share, if there are any yet. */
  Plan @Nullable [] sharedPlans(Shape shape) {
    return byShape.get(shape);
  }

  /** As {@link #sharedPlans}, made if there is room. The shape must be a valid one. */
  Plan @Nullable [] share(Shape shape) {
    return byShape.size() < MOST_SHAPES && shape.isSmall()
        ? byShape.computeIfAbsent(
            shape, same -> Plan.ofEachMode(this, shape.members, shape.wires, shape.order))
        : sharedPlans(shape);
  }

  /** About how many bytes an instance takes, with its place in the graph but not its children. */
  long ownBytes() {
    int references = slots + type.variables.size() + type.parameters.size() + members.size();
    return 640 + 8L * references + 96L * type.events.size() + (type.modes.isEmpty() ? 0 : 192);
  }
}
