package dev.thunkgraph.reactors.runtime;

import static java.util.Objects.requireNonNull;

import dev.thunkgraph.graph.ComputationId;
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
 * A live reactor as its parent sees it. At a tag that concerns it, the parent calls {@link #begin},
 * then {@link #receive} and {@link #advance} as its inputs become known, then {@link #finish}.
 */
public abstract sealed class Instance permits DefinedInstance, NativeInstance {
  static final int NOTHING_PENDING = -1;

  /** What follows the last of a list of slots or children. */
  static final int END = -1;

  public final RunState run;
  final @Nullable DefinedInstance parent;
  public final Member member;
  public final ClassLayout layout;
  public final Object[] parameters;
  final int depth;

  /**
   * From {@link #base} on, by slot, what is present at this tag. Its variables come just before.
   * Other instances have the rest.
   */
  private final @Nullable Object[] cells;

  private final int base;

  /**
   * The links of two lists of slots: those that are present, and from its end backwards, the
   * outputs to collect. A counted loop costs more to set up than one or two rounds of these do.
   */
  private final int[] links;

  private int firstPresent = END;
  private int firstEmitted = END;

  /** The {@link SignalBits} of this tag, or of its first. */
  public int signals = SignalBits.STARTUP;

  public boolean isActive;

  /** The index of the next of its siblings that is active. */
  int nextActive;

  /** Its earliest event, in its own time. */
  public long nextTime = Ticks.NEVER;

  public long nextMicrostep;

  /** Whether it has changed since the last checkpoint. Then so has its parent. */
  public boolean hasChanged = true;

  public boolean hasLeftGraph;

  /** Null until the graph has been told of it. */
  @Nullable ComputationId id;

  /** Its own entries in its last snapshot. */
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
    run.register(this);
  }

  public static Instance create(
      RunState run, @Nullable DefinedInstance parent, Member member, Object[] parameters) {
    Reactor.Factory factory = run.factoryOf(parent, member);
    return factory == null
        ? new DefinedInstance(run, parent, member, parameters)
        : new NativeInstance(run, parent, member, parameters, factory);
  }

  /** Starts the run's present tag, which is at {@code time} in its own. */
  public abstract void begin(PortOrder order, long time);

  /** Sets an input, whose value may still be replaced until its level is granted. */
  public abstract void receive(int slot, Object value);

  /** The lowest level that it has work for, or {@link #NOTHING_PENDING}. */
  abstract int pendingLevel();

  public abstract void advance(int level);

  /** Ends the tag, and works out its earliest event. */
  public abstract void finish();

  /** Works out its earliest event between tags. */
  public abstract void updateNext();

  /**
   * An enclosing mode goes on from the time where it froze, but at another microstep, so events at
   * that very time move by the difference. Later ones are in the mode's time, and need no visit.
   */
  public abstract void shift(long time, long microsteps);

  /** Shows {@code action} this instance and all beneath it, parents first. */
  public abstract void forEach(Consumer<Instance> action);

  /** See {@link DefinedInstance#prefetch}. */
  final int prefetchSlots() {
    return links.length + (cells.length > base && cells[base] != null ? 1 : 0);
  }

  /** What is present in a slot at this tag. */
  public final @Nullable Object valueAt(int slot) {
    return cells[base + slot];
  }

  public final @Nullable Object variable(int index) {
    return cells[base - 1 - index];
  }

  public final void setVariable(int index, @Nullable Object value) {
    cells[base - 1 - index] = value;
  }

  /** Once, when nothing can run it or read it any more. */
  final void freeCells() {
    run.cellAllocator.free(
        layout, new SlabAllocator.Block(cells, base - layout.type.variables.size()));
  }

  /** Makes a slot present, or replaces its value; true in the first case. */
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

  /** Offers the parent an output that is final once this advance returns. */
  final void emit(int slot) {
    links[links.length - 1 - slot] = firstEmitted;
    firstEmitted = slot;
  }

  public final boolean hasEmitted() {
    return firstEmitted != END;
  }

  /** The output that is left to collect, or {@link #END} unless there is exactly one. */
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

  /** The present tag in its own time, between tags too. */
  final Tag localTag() {
    return parent == null
        ? new Tag(run.time - run.lag, run.microstep)
        : parent.localTag(member.mode);
  }

  /** Tells each ancestor that an event has come from outside, between tags. */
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

  /** For messages: the middle of a long path is left out. */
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
