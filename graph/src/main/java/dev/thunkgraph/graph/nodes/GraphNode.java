package dev.thunkgraph.graph.nodes;

import dev.thunkgraph.graph.Application;
import dev.thunkgraph.graph.ComputationId;
import dev.thunkgraph.graph.ComputationState;
import dev.thunkgraph.graph.basis.Basis;
import dev.thunkgraph.graph.memo.Memo;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Value;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The state of one computation in the graph: its thunk or value, its edges, and its current task.
 * It is also that computation's id. Only the graph's owner touches it.
 */
public class GraphNode extends KeyEntry implements ComputationId {
  private final long number;

  public ComputationState state = ComputationState.UNOPENED;

  /** The current thunk. A computation that is done lets go of it. */
  public @Nullable Application<?> thunk;

  /** A strict thunk with the values that it has so far in the place of their thunks. */
  public @Nullable Application<?> filling;

  public @Nullable Value value;
  public @Nullable NodeTask task;

  /** The edges to what it needs, in order. A link has one, to its target. */
  public @Nullable Edge arguments;

  public @Nullable Edge dependants;

  /** How many of its own edges are demanded. */
  public int waiting;

  /** How many demanded edges lead here, and one more while it is a root. */
  public int demand;

  /** The latest generation of roots that has demanded it. */
  public Generations.Generation generation;

  /** How much a shortcut would save; see {@code Shortcuts}. */
  public byte work;

  public byte costlyLevels;

  /** The operators at and beneath it; see {@code Forgetting}. */
  public long operatorFilter;

  private short flags;

  public @Nullable Extras extras;

  /** It is beneath an arm of a race. */
  public static final int IN_RACE = 1;

  /** It has been used again since it finished, or since eviction last passed it over. */
  public static final int USED = 2;

  public static final int EVICTED = 4;

  /** It is a root that has not been released. */
  public static final int ROOT = 8;

  /** It has been decided as a race. */
  public static final int WINNER = 16;

  /** The {@code QuestionIndex} knows what its result was read from. */
  public static final int INDEXED = 32;

  /** It continues the call of another node, which keeps the thunk as it was built. */
  public static final int CALL_ONLY = 64;

  /** It has yet to demand some of its arguments. */
  public static final int PARTLY_OPEN = 128;

  /** It answers its question for an earlier source tree, and not for the latest. */
  public static final int OUTDATED = 256;

  /** It has had a thunk or call whose key holds state that can change. */
  public static final int UNSETTLED = 512;

  /** It was under way when something was forgotten that it may have used. */
  public static final int DISTRUSTED = 1024;

  /** Something beneath it has been forgotten, so its value is only that of its call. */
  public static final int FOUND_BY_CALL = 2048;

  /** A look-up has given it a value that stands for work beneath its key. */
  public static final int RECALLED_WHOLE = 4096;

  /** An asking body asked for it, so its traces hold all that a stored call would. */
  public static final int ASKED = 8192;

  /** What most computations never need, kept apart so that they do not pay for it. */
  public static final class Extras {
    /** The current hash, or null while it is stale. */
    public @Nullable Hash hash;

    /** A computation further along the chain of links. */
    public @Nullable GraphNode link;

    /** The node whose id it has, if it has taken over from that one. */
    @Nullable GraphNode id;

    /** For an id, the node that it now stands for. */
    public @Nullable GraphNode current;

    /** Scratch for one walk of the graph, which sets it back to 0. */
    public int mark;

    public boolean isSuperseded;

    /** How many nodes have had its id before it. */
    public long steps;

    /** Whether it is a link because of its thunk as built, and not because of its call. */
    public boolean isLinkedByThunk;

    /** Whether a run of its own gave a result that is not stored. */
    public boolean ranUncached;

    /** Its keys other than {@link KeyEntry#key}, oldest first. */
    public @Nullable List<Alias> aliases;

    public @Nullable TailCalls tailCalls;

    /** What the arguments have shown so far, if that can settle the outcome early. */
    public @Nullable ArmState arms;

    /** The failures of a strict thunk's arguments. */
    public @Nullable List<NodeFailure> failures;

    /** The result that an earlier generation had for its thunk, which may still hold. */
    public Memo.@Nullable Entry earlier;

    /** The finished call whose key it has taken, which gets that back if this is cancelled. */
    public @Nullable GraphNode displaced;

    /** Its call, while it waits to see whether an earlier generation's run of that will do. */
    public @Nullable Application<?> waitingCall;

    /** The large arguments that it holds; see {@code HeldResults}. */
    public @Nullable List<Value> held;

    /** The path in the source tree that holds all that its value was read from, if anything. */
    public @Nullable String footprint;

    public @Nullable NodeFailure failure;

    /** The latest generation that may share it as it is, or 0 for any. */
    int limit;

    Basis basis = Basis.NONE;

    /** See {@code RemainingPaths}; negative until it is computed. */
    public long remainingPath = -1;
  }

  public GraphNode(long number, Generations.Generation generation) {
    this.number = number;
    this.generation = generation;
  }

  @Override
  public long number() {
    return number;
  }

  @Override
  public GraphNode node() {
    return this;
  }

  /** Its id, as callers see it. */
  public GraphNode id() {
    return extras == null || extras.id == null ? this : extras.id;
  }

  /** The node that this id now stands for. */
  public GraphNode current() {
    return extras == null || extras.current == null ? this : extras.current;
  }

  /** Makes this node the one that the id of {@code earlier} stands for. */
  public void takeOver(GraphNode earlier) {
    extras().id = earlier.id();
    earlier.id().extras().current = this;
  }

  /** Whether it has left its id to another node, and only keeps its old keys and dependants. */
  public boolean isSuperseded() {
    return extras != null && extras.isSuperseded;
  }

  public boolean is(int flag) {
    return (flags & flag) != 0;
  }

  public void set(int flag, boolean on) {
    flags = (short) (on ? flags | flag : flags & ~flag);
  }

  public Application<?> thunk() {
    return Objects.requireNonNull(thunk);
  }

  /** The current thunk, unless this is a link, whose thunk is equal to one of its target's. */
  public @Nullable Application<?> ownThunk() {
    return state == ComputationState.LINKED ? null : thunk;
  }

  /** Whether it can change with no help from its arguments. */
  public boolean hasWork() {
    return is(PARTLY_OPEN) || (task != null && task.status != NodeTask.Status.WAITING);
  }

  public Extras extras() {
    if (extras == null) {
      extras = new Extras();
    }
    return extras;
  }

  /** For a node that has finished, and may be kept for long. */
  public void dropUnusedExtras() {
    Extras own = extras();
    own.link = null;
    own.failures = null;
    own.earlier = null;
    own.displaced = null;
    own.waitingCall = null;
    boolean isUsed =
        own.id != null || own.current != null || own.isSuperseded || own.aliases != null;
    if (!isUsed && own.limit == 0 && own.basis.isNone() && own.footprint == null) {
      extras = own.failure == null && own.tailCalls == null ? null : own;
    }
  }

  /** The basis of all the steps that it has taken so far. */
  public Basis basisSoFar() {
    ArmState arms = arms();
    Basis own = arms != null ? basis().with(arms.decision.basis()) : basis();
    return task != null ? own.with(task.basisSoFar()) : own;
  }

  public int limit() {
    return extras == null ? 0 : extras.limit;
  }

  public Basis basis() {
    return extras == null ? Basis.NONE : extras.basis;
  }

  /** Notes that its result rests on more than its keys hold. */
  public void restOn(Basis basis) {
    if (!basis.isNone()) {
      extras().basis = basis().with(basis);
    }
  }

  public @Nullable NodeFailure failure() {
    return extras == null ? null : extras.failure;
  }

  public @Nullable ArmState arms() {
    return extras == null ? null : extras.arms;
  }

  public @Nullable TailCalls tailCalls() {
    return extras == null ? null : extras.tailCalls;
  }

  public List<Alias> aliases() {
    return extras == null || extras.aliases == null ? List.of() : extras.aliases;
  }

  /** The end of the chain of links that starts here. It shortens the chain as it goes. */
  public GraphNode followLinks() {
    GraphNode end = this;
    while (end.state == ComputationState.LINKED) {
      end = end.nextLink();
    }
    for (GraphNode at = this; at != end; ) {
      GraphNode next = at.nextLink();
      at.extras().link = end;
      at = next;
    }
    return end;
  }

  private GraphNode nextLink() {
    return isSuperseded() ? id().current() : Objects.requireNonNull(extras().link);
  }

  @Override
  public String toString() {
    return "#" + number;
  }
}
