package dev.thunkgraph.reactors.plan;

import dev.thunkgraph.reactors.Body;
import dev.thunkgraph.reactors.Reaction;
import dev.thunkgraph.reactors.model.ReactionModel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A port, reaction or step in one reactor's {@link ReactionPlan}.
 *
 * <p>Its key has three parts: the level of the reactor's port order that it must wait for, its
 * local level, and its id. The first two are its order, which exceeds that of all before it.
 */
public final class Vertex {
  /** For each of the two lower parts of a key. The rest holds up to {@code PortOrder.MAX_LEVEL}. */
  private static final int BITS = 23;

  static final int MAX_COUNT = (1 << BITS) - 2;

  /** About how much memory one takes, with its edges. */
  static final int BYTES = 200;

  /** An input of the reactor, or one of its timers or actions. */
  public static final int SOURCE = 0;

  public static final int OUTPUT = 1;
  static final int REACTION = 2;

  /** The step of a child that needs none of its inputs. */
  static final int CHILD_START = 3;

  public static final int CHILD_INPUT = 4;
  static final int CHILD_OUTPUT = 5;

  /** Stands between the outputs of a child and the many inputs that they all depend on. */
  static final int JUNCTION = 6;

  /** Where the values of a delayed wire come out. */
  public static final int ARRIVAL = 7;

  /** Where the children that have no seat run their shutdown. */
  static final int CHILD_SHUTDOWN = 8;

  private static final Vertex[] NONE = {};

  final int id;
  public final int kind;

  /** Its slot, or the index of its reaction. */
  public final int slot;

  public final @Nullable ChildVertices childVertices;
  public @Nullable ReactionModel reaction;

  // Copies. A step is a chain of loads that each wait for the last, and these make it shorter.
  /** The index of its seat. */
  public final int member;

  /** That of its reaction, unless that is a mutation or has a deadline. */
  public @Nullable Body<?> plainBody;

  /** That of its reaction. */
  public @Nullable Reaction<?> declaration;

  public long key;

  /** The reactor's input channels that it depends on. */
  int[] inputs = ChannelSets.NONE;

  final List<Vertex> before = new ArrayList<>(0);
  final List<Vertex> after = new ArrayList<>(0);

  /** What a value here goes to, or triggers: the first {@link #feedCount}. */
  public Vertex[] feeds = NONE;

  public int feedCount;

  /** The one that it feeds, if there is exactly one. */
  public @Nullable Vertex onlyFeed;

  /** How many of those are wires, which must not be given a value that may still be replaced. */
  public int wireCount;

  /** Its places in the lists of the vertex that its wire comes from. */
  private int feedIndex;

  private int afterIndex;

  /** The wire that leads here, and the vertex that it comes straight from. */
  public @Nullable Wire wire;

  public @Nullable Vertex feeder;

  /** The first reaction that writes it. */
  @Nullable ReactionModel writer;

  /** Of a child: the level in its port order at which an input is known, or an output final. */
  public int level;

  /** Scratch for one walk, which sets it back to 0. */
  int mark;

  Vertex(int id, int kind, int slot, @Nullable ChildVertices childVertices) {
    this.id = id;
    this.kind = kind;
    this.slot = slot;
    this.childVertices = childVertices;
    this.member = childVertices == null ? Member.SELF : childVertices.index;
    this.key = id;
  }

  static long firstOrderOf(int level) {
    return (long) level << BITS;
  }

  /** The least key that must wait for a level above this one. */
  public static long keyAfter(int level) {
    return (level + 1L) << (2 * BITS);
  }

  public static int levelOf(long key) {
    return (int) (key >>> (2 * BITS));
  }

  public static long orderOf(long key) {
    return key >>> BITS;
  }

  public static int idOf(long key) {
    return (int) key & ((1 << BITS) - 1);
  }

  public long order() {
    return orderOf(key);
  }

  void setOrder(long order) {
    key = order << BITS | id;
  }

  @SuppressWarnings("NullAway") // Only the vertices of a child are asked, on every step.
  public ChildVertices childVertices() {
    return childVertices;
  }

  void precede(Vertex next) {
    next.afterIndex = after.size();
    after.add(next);
    next.before.add(this);
  }

  /** For the end of a wire, which has nothing else before it. */
  void stopPreceding(Vertex next) {
    Vertex last = after.remove(after.size() - 1);
    if (last != next) {
      last.afterIndex = next.afterIndex;
      after.set(next.afterIndex, last);
    }
    next.before.clear();
  }

  void feed(Vertex target) {
    if (feedCount == feeds.length) {
      feeds = Arrays.copyOf(feeds, Math.max(1, 2 * feedCount));
    }
    if (target.kind != REACTION && target.kind != SOURCE) {
      wireCount++;
    }
    target.feedIndex = feedCount;
    feeds[feedCount++] = target;
    onlyFeed = feedCount == 1 ? target : null;
  }

  /** For the end of a wire, which nothing else feeds. */
  void stopFeeding(Vertex target) {
    Vertex last = feeds[--feedCount];
    last.feedIndex = target.feedIndex;
    feeds[target.feedIndex] = last;
    feeds[feedCount] = null;
    wireCount--;
    onlyFeed = feedCount == 1 ? feeds[0] : null;
  }
}
