package dev.thunkgraph.reactors.runtime;

import static java.util.Objects.requireNonNull;

import dev.thunkgraph.graph.ComputationId;
import dev.thunkgraph.graph.Rewrite;
import dev.thunkgraph.hashing.TreeEntry;
import dev.thunkgraph.reactors.PortOrder;
import dev.thunkgraph.reactors.Reactor;
import dev.thunkgraph.reactors.Tag;
import dev.thunkgraph.reactors.model.SignalBits;
import dev.thunkgraph.reactors.plan.ChannelSets;
import dev.thunkgraph.reactors.plan.ClassLayout;
import dev.thunkgraph.reactors.plan.Member;
import dev.thunkgraph.reactors.time.Ticks;
import java.util.ArrayDeque;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A running reactor, defined or native, with the values of its ports and variables. At each tag
 * that concerns it, its parent calls {@link #begin}, then {@link #receive} and {@link #advance} as
 * its inputs become known, and then {@link #finish}.
 */
public abstract sealed class Instance permits DefinedInstance, NativeInstance {
  static final int NOTHING_PENDING = -1;

  /** Ends a linked list of slots or children. */
  static final int END = -1;

  public final RunState run;
  final @Nullable DefinedInstance parent;
  public final Member member;
  public final ClassLayout layout;
  public final Object[] parameters;
  final int depth;

  /**
   * An array that it shares with other instances. The value of slot {@code i} at this tag is at
   * {@code base + i}, and its variables lie just below {@link #base}.
   */
  private final @Nullable Object[] cells;

  private final int base;

  /**
   * The next-pointers of two linked lists of slots. The front of the array links the slots that are
   * present, and the back, in reverse, links the outputs that the parent has yet to collect.
   */
  private final int[] links;

  private int firstPresent = END;
  private int firstEmitted = END;

  /** The {@link SignalBits} of this tag, or of its first tag if it has not started. */
  public int signals = SignalBits.STARTUP;

  public boolean isActive;

  /** The index of the next sibling in the parent's list of active children. */
  int nextActive;

  /** Its earliest event, in its own time. */
  public long nextTime = Ticks.NEVER;

  public long nextMicrostep;

  /** Whether it has changed since the last checkpoint. If so, its parent is marked too. */
  public boolean hasChanged = true;

  public boolean hasLeftGraph;

  /** The number of its computation in the engine's graph. */
  final long number;

  /** Null unless its steps are recorded or may be reused. */
  final @Nullable ClassProfile profile;

  /** Null until it has been added to the engine's graph. */
  @Nullable ComputationId id;

  /** The files of its own in its last snapshot, without its children's folders. */
  public Map<String, TreeEntry> content = Map.of();

  Instance(RunState run, @Nullable DefinedInstance parent, Member member, Object[] parameters) {
    this.run = run;
    this.parent = parent;
    this.member = member;
    this.layout = member.layout;
    this.parameters = parameters;
    this.depth = parent == null ? 1 : parent.depth + 1;
    SlabAllocator.Block block = run.cellAllocator.take(layout);
    this.cells = block.cells;
    this.base = block.base + layout.type.variables.size();
    this.links = layout.slots == 0 ? ChannelSets.NONE : new int[layout.slots + layout.channels];
    this.hasLeftGraph = parent != null && parent.hasLeftGraph;
    this.number = run.graph.newNumber();
    this.profile = run.profileOf(layout);
    run.register(this);
  }

  public static Instance create(
      RunState run, @Nullable DefinedInstance parent, Member member, Object[] parameters) {
    Reactor.Factory factory = run.factoryOf(parent, member);
    Instance instance =
        factory == null
            ? new DefinedInstance(run, parent, member, parameters)
            : new NativeInstance(run, parent, member, parameters, factory);
    if (run.recorder != null) {
      run.recorder.instantiated(instance, Rewrite.Assigned.Origin.INITIAL);
    }
    return instance;
  }

  /** Starts the run's present tag, whose time on this instance's clock is {@code time}. */
  public abstract void begin(PortOrder order, long time);

  /**
   * Sets an input. The value may be replaced until the instance is advanced to the input's level.
   */
  public abstract void receive(int slot, Object value);

  /** The lowest level that it has work for, or {@link #NOTHING_PENDING}. */
  abstract int pendingLevel();

  public abstract void advance(int level);

  /** Ends the tag, and computes its earliest event. */
  public abstract void finish();

  /** Recomputes its earliest event between tags. */
  public abstract void updateNext();

  /**
   * Moves its events at exactly {@code time} by some microsteps. That is needed when an enclosing
   * mode resumes at the time where it froze, but at another microstep. Later events are not
   * affected.
   */
  public abstract void shift(long time, long microsteps);

  /** Visits this instance and all beneath it, parents first. */
  public abstract void forEach(Consumer<Instance> action);

  /** See {@link DefinedInstance#prefetch}. */
  final int prefetchSlots() {
    return links.length + (cells.length > base && cells[base] != null ? 1 : 0);
  }

  /** The value in a slot at this tag, or null if it is absent. */
  public final @Nullable Object valueAt(int slot) {
    return cells[base + slot];
  }

  public final @Nullable Object variable(int index) {
    return cells[base - 1 - index];
  }

  public final void setVariable(int index, @Nullable Object value) {
    cells[base - 1 - index] = value;
  }

  /**
   * Returns its cells to the allocator. Call it once, when nothing can run or read the instance any
   * more.
   */
  final void freeCells() {
    run.cellAllocator.free(
        layout, new SlabAllocator.Block(cells, base - layout.type.variables.size()));
  }

  /** Puts a value in a slot. Returns true if the slot was absent before. */
  final boolean fill(int slot, Object value) {
    boolean isNew = cells[base + slot] == null;
    cells[base + slot] = value;
    if (isNew) {
      links[slot] = firstPresent;
      firstPresent = slot;
    }
    return isNew;
  }

  final int firstPresent() {
    return firstPresent;
  }

  final int presentAfter(int slot) {
    return links[slot];
  }

  /** Marks an output for the parent to collect once this advance returns. */
  final void emit(int slot) {
    links[links.length - 1 - slot] = firstEmitted;
    firstEmitted = slot;
  }

  public final boolean hasEmitted() {
    return firstEmitted != END;
  }

  /**
   * The slot of the output that is left to collect, or {@link #END} unless there is exactly one.
   */
  final int onlyEmitted() {
    return firstEmitted != END && links[links.length - 1 - firstEmitted] == END
        ? firstEmitted
        : END;
  }

  public final int takeEmitted() {
    int slot = firstEmitted;
    firstEmitted = links[links.length - 1 - slot];
    return slot;
  }

  final void clearTag() {
    for (int slot = firstPresent; slot != END; slot = links[slot]) {
      cells[base + slot] = null;
    }
    firstPresent = END;
    firstEmitted = END;
    signals = 0;
    isActive = false;
  }

  /** The present tag on this instance's clock. It is valid between tags too. */
  final Tag localTag() {
    return parent == null
        ? new Tag(run.time - run.lag, run.microstep)
        : parent.localTag(member.mode);
  }

  /**
   * Updates its own and each ancestor's earliest event, after an event has come from outside
   * between tags.
   */
  final void notifyAncestors() {
    for (Instance at = this; at != null; at = at.parent) {
      at.hasChanged = true;
      at.updateNext();
      if (at.parent != null) {
        at.parent.events.requeue(at);
      }
    }
  }

  public final ComputationId id() {
    return requireNonNull(id);
  }

  /** Its path for messages, with the middle left out if it is long. */
  public final String shortPath() {
    String path = path();
    return path.length() <= 120
        ? path
        : path.substring(0, 60) + "..." + path.substring(path.length() - 40);
  }

  public final String path() {
    ArrayDeque<String> names = new ArrayDeque<>();
    for (Instance at = this; at != null; at = at.parent) {
      names.push(at.member.name);
    }
    return String.join(".", names);
  }
}
