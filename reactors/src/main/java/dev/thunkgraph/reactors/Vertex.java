package dev.thunkgraph.reactors;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A port, reaction or step in one reactor's {@link Plan}.
 *
 * <p>Its key has three parts: the level of the reactor's port order that it must wait for, its
 * local level, and its id. The first two are its order, which exceeds that of all before it.
 */
final class Vertex {
  private static final int BITS = 23;
  static final int MAX_COUNT = (1 << BITS) - 2;

  /** About how much memory one takes, with its edges. */
  static final int BYTES = 200;

  static final int MAX_LEVEL = (1 << (63 - 2 * BITS)) - 2;

  /** An input of the reactor, or one of its timers or actions. */
  static final int SOURCE = 0;

  static final int OUTPUT = 1;
  static final int REACTION = 2;

  /** The step of a child that needs none of its inputs. */
  static final int CHILD_START = 3;

  static final int CHILD_INPUT = 4;
  static final int CHILD_OUTPUT = 5;

  /** Stands between the outputs of a child and the many inputs that they all depend on. */
  static final int JUNCTION = 6;

  /** Where the values of a delayed wire come out. */
  static final int ARRIVAL = 7;

  /** Where the children that have no seat run their shutdown. */
  static final int FAREWELL = 8;

  private static final Vertex[] NONE = {};

  final int id;
  final int kind;

  /** Its slot, or the index of its reaction. */
  final int slot;

  final @Nullable Seat seat;
  @Nullable Reaction<?> reaction;

  // Copies. A step is a chain of loads that each wait for the last, and these make it shorter.
  /** The index of its seat. */
  final int member;

  /** That of its reaction, unless that is a mutation or has a deadline. */
  @Nullable Body<Context> plainBody;

  long key;

  /** The reactor's input channels that it depends on. */
  int[] inputs = Channels.NONE;

  final List<Vertex> before = new ArrayList<>(0);
  final List<Vertex> after = new ArrayList<>(0);

  /** What a value here goes to, or triggers: the first {@link #feedCount}. */
  Vertex[] feeds = NONE;

  int feedCount;

  /** The one that it feeds, if there is exactly one. */
  @Nullable Vertex onlyFeed;

  /** How many of those are wires, which must not be given a value that may still be replaced. */
  int wireCount;

  /** Its places in the lists of the vertex that its wire comes from. */
  private int feedIndex;

  private int afterIndex;

  /** The wire that leads here, and the vertex that it comes straight from. */
  @Nullable Wire wire;

  @Nullable Vertex feeder;

  /** The first reaction that writes it. */
  @Nullable Reaction<?> writer;

  /** Of a child: the level in its port order at which an input is known, or an output final. */
  int level;

  /** Scratch for one walk, which sets it back to 0. */
  int mark;

  Vertex(int id, int kind, int slot, @Nullable Seat seat) {
    this.id = id;
    this.kind = kind;
    this.slot = slot;
    this.seat = seat;
    this.member = seat == null ? Member.SELF : seat.index;
    this.key = id;
  }

  static long firstOrderOf(int level) {
    return (long) level << BITS;
  }

  /** The least key that must wait for a level above this one. */
  static long keyAfter(int level) {
    return (level + 1L) << (2 * BITS);
  }

  static int levelOf(long key) {
    return (int) (key >>> (2 * BITS));
  }

  static long orderOf(long key) {
    return key >>> BITS;
  }

  static int idOf(long key) {
    return (int) key & ((1 << BITS) - 1);
  }

  long order() {
    return orderOf(key);
  }

  void setOrder(long order) {
    key = order << BITS | id;
  }

  @SuppressWarnings("NullAway") // Only the vertices of a child are asked, on every step.
  Seat seat() {
    return seat;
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
