package dev.thunkgraph.graph;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Value;
import java.util.Collection;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One computation. Only the owner of its graph touches it. */
sealed class Node implements ComputationId permits LiveNode {
  private final long number;

  State state = State.UNOPENED;

  /** The current thunk. A computation that is done lets go of it. */
  @Nullable Application<?> thunk;

  @Nullable Value value;
  @Nullable Task task;

  /** The edges to what it needs, in order. A link has one, to its target. */
  @Nullable Edge arguments;

  @Nullable Edge dependants;

  /** How many of its own edges are demanded. */
  int waiting;

  /** How many demanded edges lead here, and one more while it is a root. */
  int demand;

  /** Where the current thunk's two keys are in the {@link HashIndex}. */
  int submittedSlot = HashIndex.NONE;

  int resolvedSlot = HashIndex.NONE;

  /** The latest generation of roots that has demanded it; see {@link Generations}. */
  int generation;

  /** Scratch for one walk of the graph, which sets it back to 0. */
  int mark;

  @Nullable Extras extras;

  /** What most computations never need, kept apart so that they do not pay for it. */
  static final class Extras {
    /** The current hash, or null while it is stale. */
    @Nullable Hash hash;

    /** A computation further along the chain of links. */
    @Nullable Node link;

    /** The first thunk and the keys of a computation that has made tail calls. */
    @Nullable TailCalls tailCalls;

    /** What the arguments have shown so far, if that can settle the outcome early. */
    @Nullable Verdict verdict;

    /** The state of an asking computation, from its first question until it ends. */
    @Nullable Inquiry inquiry;

    /** The path in the source tree that holds all that its value was read from, if anything. */
    @Nullable String footprint;

    @Nullable Failure failure;

    /** The earliest generation of a failure that it rests on, or 0. */
    int failedIn;

    /** Whether its value is made from a failure. */
    boolean tainted;

    /** Whether it is a root that has not been released. */
    boolean root;

    /** The classes whose code its result may rest on, but its keys do not hold. */
    Set<Class<?>> unkeyedCode = Set.of();

    /** See {@link RemainingPaths}; negative until it is computed. */
    long remainingPath = -1;
  }

  Node(long number, int generation) {
    this.number = number;
    this.generation = generation;
  }

  @Override
  public long number() {
    return number;
  }

  Application<?> thunk() {
    return Objects.requireNonNull(thunk);
  }

  /** The current thunk, unless this is a link, whose thunk is equal to one of its target's. */
  @Nullable Application<?> ownThunk() {
    return state == State.LINKED ? null : thunk;
  }

  /** Whether it is one of the {@link Resolvable}, once the graph has settled. */
  boolean isResolvable() {
    return state == State.WAITING && waiting == 0;
  }

  /** The arguments of a strict thunk that waits for none of them. */
  Value[] argumentValues() {
    Application<?> current = thunk();
    Value[] values = new Value[current.arity()];
    Edge edge = arguments;
    for (int i = 0; i < values.length; i++) {
      if (current.at(i) instanceof Value given) {
        values[i] = given;
      } else {
        values[i] = Objects.requireNonNull(Objects.requireNonNull(edge).argument.value);
        edge = edge.nextArgument;
      }
    }
    return values;
  }

  Extras extras() {
    if (extras == null) {
      extras = new Extras();
    }
    return extras;
  }

  boolean isTainted() {
    return extras != null && extras.tainted;
  }

  int failedIn() {
    return extras == null ? 0 : extras.failedIn;
  }

  Set<Class<?>> unkeyedCode() {
    return extras == null ? Set.of() : extras.unkeyedCode;
  }

  /** Notes that its result may rest on code that its keys do not hold. */
  void restOn(Collection<Class<?>> classes) {
    if (!classes.isEmpty()) {
      extras().unkeyedCode = UnkeyedCode.union(unkeyedCode(), classes);
    }
  }

  void setFootprint(@Nullable String footprint) {
    if (footprint != null) {
      extras().footprint = footprint;
    }
  }

  @Nullable Verdict verdict() {
    return extras == null ? null : extras.verdict;
  }

  @Nullable String footprint() {
    return extras == null ? null : extras.footprint;
  }

  /** For a node that has finished, and may be kept for long. */
  void dropUnusedExtras() {
    if (failedIn() == 0 && footprint() == null && tailCalls() == null && unkeyedCode().isEmpty()) {
      extras = null;
    }
  }

  @Nullable Inquiry inquiry() {
    return extras == null ? null : extras.inquiry;
  }

  @Nullable TailCalls tailCalls() {
    return extras == null ? null : extras.tailCalls;
  }

  /** The end of the chain of links that starts here. It shortens the chain as it goes. */
  Node followLinks() {
    Node end = this;
    while (end.state == State.LINKED) {
      end = Objects.requireNonNull(end.extras().link);
    }
    for (Node at = this; at != end; ) {
      Node next = Objects.requireNonNull(at.extras().link);
      at.extras().link = end;
      at = next;
    }
    return end;
  }

  @Override
  public String toString() {
    return "#" + number;
  }
}
