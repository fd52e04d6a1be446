package dev.thunkgraph.graph;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Value;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One computation. Only the owner of its graph touches it. */
sealed class Node extends Convergence.Entry implements ComputationId permits LiveNode {
  private final long number;

  State state = State.UNOPENED;

  /** The current thunk. A computation that is done lets go of it. */
  @Nullable Application<?> thunk;

  /** A strict thunk with the values that it has so far in the place of their thunks. */
  @Nullable Application<?> filling;

  @Nullable Value value;
  @Nullable Task task;

  /** The edges to what it needs, in order. A link has one, to its target. */
  @Nullable Edge arguments;

  @Nullable Edge dependants;

  /** How many of its own edges are demanded. */
  int waiting;

  /** How many demanded edges lead here, and one more while it is a root. */
  int demand;

  /** The latest generation of roots that has demanded it. */
  Generations.Generation generation;

  /** How much a shortcut would save; see {@link Shortcuts}. */
  byte work;

  byte costlyLevels;

  /** The operators at and beneath it; see {@link Forgetting}. */
  long beneath;

  private short flags;

  @Nullable Extras extras;

  /** It is beneath an arm of a race. */
  static final int IN_RACE = 1;

  /** It has been shared since it finished, or since {@link Retention} last looked. */
  static final int USED = 2;

  static final int FORGOTTEN = 4;

  /** It is a root that has not been released. */
  static final int ROOT = 8;

  /** It has been decided as a race. */
  static final int WINNER = 16;

  /** The {@link QuestionIndex} knows what its result was read from. */
  static final int INDEXED = 32;

  /** It has taken over the call of another node, which keeps the thunk as it was built. */
  static final int CALL_ONLY = 64;

  /** It has yet to demand some of its arguments. */
  static final int PARTLY_OPEN = 128;

  /** It answers its question for an earlier source tree, and not for the latest. */
  static final int OUTDATED = 256;

  /** It has had a thunk or call whose key holds state that can change. */
  static final int UNSETTLED = 512;

  /** It was under way when something was forgotten that it may have used. */
  static final int DISTRUSTED = 1024;

  /** Something beneath it has been forgotten, so its value is only that of its call. */
  static final int FOUND_BY_CALL = 2048;

  /** A look-up has given it a value that stands for work beneath its key. */
  static final int RECALLED_WHOLE = 4096;

  /** What most computations never need, kept apart so that they do not pay for it. */
  static final class Extras {
    /** The current hash, or null while it is stale. */
    @Nullable Hash hash;

    /** A computation further along the chain of links. */
    @Nullable Node link;

    /** The node whose id it bears, if it has taken over from that one. */
    @Nullable Node id;

    /** For an id, the node that bears it now. */
    @Nullable Node current;

    /** Scratch for one walk of the graph, which sets it back to 0. */
    int mark;

    boolean isSuperseded;

    /** How many nodes have borne its id before it. */
    long steps;

    /** Whether it is a link because of its thunk as built, and not because of its call. */
    boolean isLinkedByThunk;

    /** Whether a run of its own gave a result that is not stored. */
    boolean ranUncached;

    /** Its keys other than {@link Convergence.Entry#key}, oldest first. */
    @Nullable List<Convergence.Alias> aliases;

    @Nullable TailCalls tailCalls;

    /** What the arguments have shown so far, if that can settle the outcome early. */
    @Nullable Arms arms;

    /** The failures of a strict thunk's arguments. */
    @Nullable List<Failure> failures;

    /** The result that an earlier generation had for its thunk, which may still hold. */
    Memo.@Nullable Entry earlier;

    /** The finished call whose key it has taken, which gets that back if this is cancelled. */
    @Nullable Node displaced;

    /** Its call, while it waits to see whether an earlier generation's run of that will do. */
    @Nullable Application<?> waitingCall;

    /** The large arguments that it holds; see {@link HeldResults}. */
    @Nullable List<Value> held;

    /** The path in the source tree that holds all that its value was read from, if anything. */
    @Nullable String footprint;

    @Nullable Failure failure;

    /** The latest generation that may share it as it is, or 0 for any. */
    int limit;

    Basis basis = Basis.NONE;

    /** See {@link RemainingPaths}; negative until it is computed. */
    long remainingPath = -1;
  }

  Node(long number, Generations.Generation generation) {
    this.number = number;
    this.generation = generation;
  }

  @Override
  public long number() {
    return number;
  }

  @Override
  Node node() {
    return this;
  }

  /** What the outside knows it as. */
  Node id() {
    return extras == null || extras.id == null ? this : extras.id;
  }

  /** The node that bears this id now. */
  Node current() {
    return extras == null || extras.current == null ? this : extras.current;
  }

  /** Has this node speak for the id of {@code earlier} from now on. */
  void takeOver(Node earlier) {
    extras().id = earlier.id();
    earlier.id().extras().current = this;
  }

  /** Whether it has left its id to another node, and only keeps its old keys and dependants. */
  boolean isSuperseded() {
    return extras != null && extras.isSuperseded;
  }

  boolean is(int flag) {
    return (flags & flag) != 0;
  }

  void set(int flag, boolean on) {
    flags = (short) (on ? flags | flag : flags & ~flag);
  }

  Application<?> thunk() {
    return Objects.requireNonNull(thunk);
  }

  /** The current thunk, unless this is a link, whose thunk is equal to one of its target's. */
  @Nullable Application<?> ownThunk() {
    return state == State.LINKED ? null : thunk;
  }

  /** Whether it can change with no help from its arguments. */
  boolean hasWork() {
    return is(PARTLY_OPEN) || (task != null && task.status != Task.Status.WAITING);
  }

  Extras extras() {
    if (extras == null) {
      extras = new Extras();
    }
    return extras;
  }

  /** For a node that has finished, and may be kept for long. */
  void dropUnusedExtras() {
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

  /** What has led it to where it is waiting now. */
  Basis basisSoFar() {
    Arms arms = arms();
    Basis own = arms != null ? basis().with(arms.verdict.basis()) : basis();
    return task instanceof AskingTask asker ? own.with(asker.basisSoFar()) : own;
  }

  int limit() {
    return extras == null ? 0 : extras.limit;
  }

  Basis basis() {
    return extras == null ? Basis.NONE : extras.basis;
  }

  /** Notes that its result rests on more than its keys hold. */
  void restOn(Basis basis) {
    if (!basis.isNone()) {
      extras().basis = basis().with(basis);
    }
  }

  void setFootprint(@Nullable String footprint) {
    if (key instanceof Question question && question.node == this) {
      question.footprint = footprint;
    } else if (footprint != null) {
      extras().footprint = footprint;
    }
  }

  @Nullable String footprint() {
    if (key instanceof Question question && question.node == this) {
      return question.footprint;
    }
    return extras == null ? null : extras.footprint;
  }

  @Nullable Failure failure() {
    return extras == null ? null : extras.failure;
  }

  @Nullable Arms arms() {
    return extras == null ? null : extras.arms;
  }

  @Nullable TailCalls tailCalls() {
    return extras == null ? null : extras.tailCalls;
  }

  List<Convergence.Alias> aliases() {
    return extras == null || extras.aliases == null ? List.of() : extras.aliases;
  }

  /** The end of the chain of links that starts here. It shortens the chain as it goes. */
  Node followLinks() {
    Node end = this;
    while (end.state == State.LINKED) {
      end = end.nextLink();
    }
    for (Node at = this; at != end; ) {
      Node next = at.nextLink();
      at.extras().link = end;
      at = next;
    }
    return end;
  }

  private Node nextLink() {
    return isSuperseded() ? id().current() : Objects.requireNonNull(extras().link);
  }

  @Override
  public String toString() {
    return "#" + number;
  }
}
