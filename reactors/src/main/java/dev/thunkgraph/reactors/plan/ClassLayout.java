package dev.thunkgraph.reactors.plan;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Ints;
import dev.thunkgraph.reactors.PortOrder;
import dev.thunkgraph.reactors.model.ChildModel;
import dev.thunkgraph.reactors.model.ClassModel;
import dev.thunkgraph.reactors.model.ConnectionModel;
import dev.thunkgraph.reactors.model.EventModel;
import dev.thunkgraph.reactors.model.ModeModel;
import dev.thunkgraph.reactors.model.PortModel;
import dev.thunkgraph.reactors.model.PortReference;
import dev.thunkgraph.reactors.model.ReactionModel;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A reactor class with all its widths known: the numbering of its channels, its children and its
 * wires. All instances with the same widths share one layout, which also caches their plans.
 *
 * <p>A <em>slot</em> is the number of something that can be present at a tag. The input channels
 * come first, then the output channels, then the timers and actions.
 */
public final class ClassLayout {
  /**
   * The value in {@link #singleSlot} for a port with no channel or several, and for a child's port.
   */
  public static final int WIDE = -1;

  static final int MAX_WIDTH = 1 << 20;

  private static final int MOST_SHARED_STRUCTURES = 32;

  private static final long HEAP = Runtime.getRuntime().maxMemory();

  public final ClassModel type;
  public final int inputs;
  public final int channels;
  public final int slots;

  /** How many slots and variables an instance has. */
  public final int cells;

  /** This array and the next three are indexed by the id of a port, timer or action. */
  public final int[] firstSlot;

  public final int[] widths;
  public final long[][] endpoints;

  public final int[] singleSlot;

  public final ReactionModel[] reactions;

  public final List<Member> members = new ArrayList<>();
  private final List<List<Member>> membersByMode = new ArrayList<>();
  private final Map<Integer, List<Member>> recursiveByMode = new HashMap<>();

  /** The members of each declared child or bank, by its id. */
  public final Map<Integer, List<Member>> banks = new HashMap<>();

  public final List<Wire> wires = new ArrayList<>();

  /** The causality interface: for each output channel, the input channels that it depends on. */
  public int[][] dependencies;

  /** The order in which all inputs are known at once. */
  public final PortOrder allAtOnce;

  /** How many instances a new instance starts with, itself included; 0 until that is measured. */
  public BigInteger instances = BigInteger.ZERO;

  public double bytes;
  public int height;
  private long vertices;

  private final Map<PortOrder, ReactionPlan[]> plansByOrder = new ConcurrentHashMap<>();
  private final Map<StructureKey, ReactionPlan[]> plansByKey = new ConcurrentHashMap<>();
  private final Map<PortOrder, PortOrder> orders = new ConcurrentHashMap<>();

  /** Only the parameters that widths depend on need have values. */
  ClassLayout(ClassModel type, Object[] parameters) {
    this.type = type;
    int ids = type.idLimit;
    firstSlot = new int[ids];
    widths = new int[ids];
    endpoints = new long[ids][];
    singleSlot = new int[ids];
    Arrays.fill(singleSlot, WIDE);
    inputs = place(type.inputs, 0, parameters);
    channels = place(type.outputs, inputs, parameters);
    int slot = channels;
    for (EventModel event : type.events) {
      slot = place(event.id(), slot, 1);
    }
    slots = slot;
    cells = slots + type.variables.size();
    reactions = type.reactions.toArray(new ReactionModel[0]);
    for (int mode = ModeModel.NONE; mode < type.modes.size(); mode++) {
      membersByMode.add(new ArrayList<>());
    }
    dependencies = new int[channels - inputs][];
    Arrays.fill(dependencies, ChannelSets.NONE);
    allAtOnce = intern(PortOrder.of(Ints.asList(new int[inputs])));
  }

  private int place(List<PortModel> ports, int first, Object[] parameters) {
    int slot = first;
    for (PortModel port : ports) {
      slot = place(port.id(), slot, checkWidth(port.name(), port.width().apply(parameters)));
    }
    return slot;
  }

  /** Gives a port, timer or action its slots, and returns the next free one. */
  private int place(int id, int first, int width) {
    firstSlot[id] = first;
    widths[id] = width;
    singleSlot[id] = width == 1 ? first : WIDE;
    reserve(width);
    return first + width;
  }

  /**
   * Counts the vertices that its plans will have, so that a class that is too large is refused
   * before they are allocated.
   */
  void reserve(int count) {
    vertices += count;
    if (vertices > Vertex.MAX_COUNT) {
      throw ReactionPlan.tooLarge(type);
    }
    if (vertices * Vertex.BYTES > HEAP) {
      throw type.error(
          "its children and channels need more than the heap's "
              + (HEAP >> 20)
              + " MB: nest them, so that they share plans");
    }
  }

  int checkWidth(String of, Object value) {
    long number =
        value instanceof Integer || value instanceof Long ? ((Number) value).longValue() : -1;
    if (number < 0 || number > MAX_WIDTH) {
      throw type.error(
          "the width of " + of + " must be from 0 to " + MAX_WIDTH + ", but is " + value);
    }
    return (int) number;
  }

  /** The members that a mode declares, or those that the class declares outside its modes. */
  public List<Member> membersIn(int mode) {
    return membersByMode.get(mode + 1);
  }

  public List<Member> recursiveMembersIn(int mode) {
    return recursiveByMode.getOrDefault(mode, List.of());
  }

  /** The declared member with a name such as {@code worker} or {@code bank[2]}, or null. */
  public @Nullable Member member(String name) {
    int bracket = name.indexOf('[');
    ChildModel child = type.children.get(bracket < 0 ? name : name.substring(0, bracket));
    List<Member> bank = child == null ? List.of() : requireNonNull(banks.get(child.id()));
    Integer index =
        bracket < 0
            ? Integer.valueOf(0)
            : Ints.tryParse(name.substring(bracket + 1).replace("]", ""));
    boolean isThere = index != null && index >= 0 && index < bank.size();
    return isThere && index != null && bank.get(index).name.equals(name) ? bank.get(index) : null;
  }

  /** Expands the declared connections into wires. All members must have been added. */
  void wire() {
    for (PortReference port : type.namedPorts) {
      endpoints[port.id()] = endpointsOf(port, null);
      widths[port.id()] = endpoints[port.id()].length;
    }
    for (Member member : members) {
      if (member.declaration != null && member.declaration.isRecursive()) {
        recursiveByMode.computeIfAbsent(member.mode, mode -> new ArrayList<>()).add(member);
      }
    }
    Function<PortReference, long[]> channelsOf = port -> endpointsOf(port, null);
    for (ConnectionModel connection : type.connections) {
      wires.addAll(new ConnectionWiring(type, connection).wires(channelsOf, channelsOf));
    }
  }

  /**
   * The endpoints of the channels that a reference names.
   *
   * @param holder the child that has the port, if a mutation created it or looked it up
   */
  public long[] endpointsOf(PortReference port, @Nullable Member holder) {
    long[] known = port.isInterleaved() ? null : endpoints[port.id()];
    long[] all = known != null ? known : allEndpointsOf(port, holder);
    if (port.channel() >= all.length) {
      throw type.error(
          port.declaration().name()
              + " has "
              + all.length
              + " channels, so "
              + port
              + " is not one");
    }
    return port.channel() < 0 ? all : new long[] {all[port.channel()]};
  }

  private long[] allEndpointsOf(PortReference port, @Nullable Member holder) {
    List<Member> bank = holder != null ? List.of(holder) : banks.get(port.childId());
    if (bank == null) {
      bank = List.of(new Member(Member.SELF, "", this, null, 0));
    }
    int id = port.declaredId();
    long total = 0;
    for (Member member : bank) {
      total += member.layout.widths[id];
    }
    if (total > Vertex.MAX_COUNT) {
      throw ReactionPlan.tooLarge(type);
    }
    long[] all = new long[(int) total];
    int count = 0;
    for (int round = 0; count < total; round++) {
      for (Member member : bank) {
        int width = member.layout.widths[id];
        int end = port.isInterleaved() ? Math.min(round + 1, width) : width;
        for (int channel = round; channel < end; channel++) {
          all[count++] = Wire.endpoint(member.index, member.layout.firstSlot[id] + channel);
        }
      }
    }
    return all;
  }

  /** The port that a channel's slot belongs to. */
  public PortModel portAt(int slot) {
    if (slot < 0 || slot >= channels) {
      throw new IndexOutOfBoundsException(type + " has no channel " + slot);
    }
    List<PortModel> ports = slot < inputs ? type.inputs : type.outputs;
    int low = 0;
    for (int high = ports.size() - 1; low < high; ) {
      int middle = (low + high + 1) >>> 1;
      if (firstSlot[ports.get(middle).id()] <= slot) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return ports.get(low);
  }

  public String nameOf(int slot) {
    PortModel port = portAt(slot);
    return widths[port.id()] == 1
        ? port.name()
        : port.name() + "[" + (slot - firstSlot[port.id()]) + "]";
  }

  /**
   * The slot of a channel, from its {@linkplain #nameOf name}; -1 if there is none of that name.
   */
  public int slotOf(String name) {
    int bracket = name.indexOf('[');
    PortModel port = type.portsByName.get(bracket < 0 ? name : name.substring(0, bracket));
    int channel = bracket < 0 ? 0 : Integer.parseInt(name, bracket + 1, name.length() - 1, 10);
    return port == null || channel >= widths[port.id()] ? -1 : firstSlot[port.id()] + channel;
  }

  /**
   * The one object for all orders that equal this one, so that orders can be compared by identity.
   */
  public PortOrder intern(PortOrder order) {
    return orders.computeIfAbsent(order, same -> order);
  }

  /** Compares two orders that one layout has interned. */
  @SuppressWarnings("ReferenceEquality")
  public static boolean isSameOrder(PortOrder one, @Nullable PortOrder other) {
    return one == other;
  }

  /**
   * The plans of an instance that has not mutated: one for each mode, or one if there are no modes.
   */
  public ReactionPlan[] plansFor(PortOrder order) {
    return plansByOrder.computeIfAbsent(
        order, same -> ReactionPlan.ofEachMode(this, members, wires, order));
  }

  /** The plans that mutated instances with this structure share, or null if there are none yet. */
  public ReactionPlan @Nullable [] sharedPlans(StructureKey key) {
    return plansByKey.get(key);
  }

  /**
   * As {@link #sharedPlans}, but builds the plans if the cache has room. The structure must have
   * been checked.
   */
  public ReactionPlan @Nullable [] share(StructureKey key) {
    return plansByKey.size() < MOST_SHARED_STRUCTURES && key.isSmall()
        ? plansByKey.computeIfAbsent(
            key, same -> ReactionPlan.ofEachMode(this, key.members, key.wires, key.order))
        : sharedPlans(key);
  }

  /** About how many bytes an instance takes, with its place in the graph but not its children. */
  public long ownBytes() {
    int references = slots + type.variables.size() + type.parameters.size() + members.size();
    return 640 + 8L * references + 96L * type.events.size() + (type.modes.isEmpty() ? 0 : 192);
  }
}
