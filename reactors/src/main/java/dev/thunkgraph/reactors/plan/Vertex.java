package dev.thunkgraph.reactors.plan;

import dev.thunkgraph.reactors.Body;
import dev.thunkgraph.reactors.Reaction;
import dev.thunkgraph.reactors.model.ReactionModel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A node of a {@link ReactionPlan}: a port's channel, a reaction, or a step that advances a child.
 *
 * <p>Vertices run in the order of their keys. A key packs three numbers: the level of the reactor's
 * port order that the vertex must wait for, its topological level within the plan, and its id. The
 * first two together are its <em>order</em>, which exceeds that of each predecessor.
 */
public final class Vertex {
  /**
   * The width of each of the two lower parts of a key. The rest holds up to {@code
   * PortOrder.MAX_LEVEL}.
   */
  private static final int BITS = 23;

  static final int MAX_COUNT = (1 << BITS) - 2;

  /** About how much memory one takes, with its edges. */
  static final int BYTES = 200;

  /** An input of the reactor, or one of its timers or actions. */
  public static final int SOURCE = 0;

  public static final int OUTPUT = 1;
  static final int REACTION = 2;

  /** Advances a child as far as it can go with none of its inputs. */
  static final int CHILD_START = 3;

  public static final int CHILD_INPUT = 4;
  public static final int CHILD_OUTPUT = 5;

  /**
   * Joins several inputs of a child to the outputs that depend on them all, which saves an edge for
   * each pair.
   */
  static final int JUNCTION = 6;

  /** Where the values of a delayed wire arrive. */
  public static final int ARRIVAL = 7;

  /**
   * Shuts down the children that have no vertices in this plan: deleted ones, and those of inactive
   * modes.
   */
  static final int CHILD_SHUTDOWN = 8;

  private static final Vertex[] NONE = {};

  final int id;
  public final int kind;

  /** Its slot, or the index of its reaction. */
  public final int slot;

  public final @Nullable ChildVertices childVertices;
  public @Nullable ReactionModel reaction;

  // The next three fields are copies, which save dependent memory loads on each step.
  /** The index of the child that it belongs to, or {@link Member#SELF}. */
  public final int member;

  /** The body of its reaction; null if that is a mutation or has a deadline. */
  public @Nullable Body<?> plainBody;

  /** The declaration of its reaction. */
  public @Nullable Reaction<?> declaration;

  public long key;

  /** The reactor's input channels that it depends on. */
  int[] inputs = ChannelSets.NONE;

  public final List<Vertex> before = new ArrayList<>(0);
  final List<Vertex> after = new ArrayList<>(0);

  /**
   * The vertices that a value here is sent to or triggers. Only the first {@link #feedCount} count.
   */
  public Vertex[] feeds = NONE;

  public int feedCount;

  /** The vertex that it feeds, if there is exactly one. */
  public @Nullable Vertex onlyFeed;

  /**
   * How many of its feeds are wires. A wire must not be given a value that may still be replaced.
   */
  public int wireCount;

  /**
   * Its positions in the {@code feeds} and {@code after} of its feeder, for removal in constant
   * time.
   */
  private int feedIndex;

  private int afterIndex;

  /**
   * The wire that ends here. The feeder is that wire's source, or its arrival vertex if it is
   * delayed.
   */
  public @Nullable Wire wire;

  public @Nullable Vertex feeder;

  /** The first reaction that writes it. */
  @Nullable ReactionModel writer;

  /**
   * For a child's port: the level of the child's port order at which an input is known, or an
   * output is final.
   */
  public int level;

  /** Scratch space for a traversal, which must set it back to 0. */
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

  @SuppressWarnings("NullAway") // Called on every step, and only for a child's vertices.
  public ChildVertices childVertices() {
    return childVertices;
  }

  void precede(Vertex next) {
    next.afterIndex = after.size();
    after.add(next);
    next.before.add(this);
  }

  /** Removes the edge to the end of a wire, which has no other predecessor. */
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

  /** Stops feeding the end of a wire, which has no other feeder. */
  void stopFeeding(Vertex target) {
    Vertex last = feeds[--feedCount];
    last.feedIndex = target.feedIndex;
    feeds[target.feedIndex] = last;
    feeds[feedCount] = null;
    wireCount--;
    onlyFeed = feedCount == 1 ? feeds[0] : null;
  }
}
