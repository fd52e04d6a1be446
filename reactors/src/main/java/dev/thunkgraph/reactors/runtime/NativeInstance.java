package dev.thunkgraph.reactors.runtime;

import static java.util.Objects.requireNonNull;

import dev.thunkgraph.reactors.Lifecycle;
import dev.thunkgraph.reactors.PortOrder;
import dev.thunkgraph.reactors.Reactor;
import dev.thunkgraph.reactors.ReactorClass;
import dev.thunkgraph.reactors.Refusal;
import dev.thunkgraph.reactors.Tag;
import dev.thunkgraph.reactors.model.PortModel;
import dev.thunkgraph.reactors.model.SignalBits;
import dev.thunkgraph.reactors.plan.ChannelSets;
import dev.thunkgraph.reactors.plan.ClassLayout;
import dev.thunkgraph.reactors.plan.Member;
import dev.thunkgraph.reactors.time.Ticks;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A running instance that is implemented by a {@link Reactor}. It translates its parent's calls to
 * the ABI, and checks that the reactor keeps to its declared ports and dependencies.
 */
public final class NativeInstance extends Instance {
  private final Reactor.Factory factory;

  /** Made at its first tag, or when it is restored. */
  private @Nullable Reactor reactor;

  /** The tag of its last turn. */
  public @Nullable Tag last;

  /**
   * How far its microsteps are ahead of the run's at the time of that tag. That keeps its tags
   * increasing when its mode is resumed.
   */
  public long skew;

  /** The next event that the reactor has last reported, or null. */
  private @Nullable Tag next;

  private @Nullable PortOrder order;

  /** By output: the level at which it is final. */
  private int[] outputLevels = ChannelSets.NONE;

  /** The levels to which the reactor is advanced, in order: those of its outputs, and the last. */
  private int[] stops = ChannelSets.NONE;

  private int granted;
  private int pending = NOTHING_PENDING;
  private boolean isAdvancing;

  NativeInstance(
      RunState run,
      @Nullable DefinedInstance parent,
      Member member,
      Object[] parameters,
      Reactor.Factory factory) {
    super(run, parent, member, parameters);
    this.factory = factory;
  }

  public void instantiate(Optional<Object> snapshot) {
    reactor = call(() -> requireNonNull(factory.instantiate(new Parent(snapshot)), "no reactor"));
  }

  @Override
  public void begin(PortOrder order, long time) {
    isActive = true;
    hasChanged = true;
    if (reactor == null) {
      instantiate(Optional.empty());
    }
    if (!ClassLayout.isSameOrder(order, this.order)) {
      adopt(order);
    }
    boolean isDue = !Ticks.isBefore(time, run.microstep, nextTime, nextMicrostep);
    long microstep = run.microstep;
    if (last != null && last.time() == time) {
      microstep = Math.max(microstep + skew, last.microstep() + 1);
    }
    skew = microstep - run.microstep;
    last = new Tag(time, microstep);
    granted = -1;
    pending = isDue || signals != 0 ? stops[0] : NOTHING_PENDING;
    Set<Lifecycle> given = EnumSet.noneOf(Lifecycle.class);
    for (Lifecycle lifecycle : Lifecycle.values()) {
      if ((signals & SignalBits.of(lifecycle)) != 0) {
        given.add(lifecycle);
      }
    }
    boolean isDormant = (signals & SignalBits.DORMANT) != 0;
    Reactor.Turn turn = new Reactor.Turn(last, run.tag(), order, given, isDormant);
    call(
        () -> {
          reactor().begin(turn);
          return turn;
        });
  }

  private void adopt(PortOrder order) {
    this.order = order;
    outputLevels = new int[layout.dependencies.length];
    Arrays.setAll(outputLevels, output -> highestLevel(order, layout.dependencies[output]));
    int[] levels = Arrays.copyOf(outputLevels, outputLevels.length + 1);
    levels[outputLevels.length] = order.last();
    stops = Arrays.stream(levels).sorted().distinct().toArray();
  }

  private static int highestLevel(PortOrder order, int[] inputs) {
    int highest = 0;
    for (int input : inputs) {
      highest = Math.max(highest, order.levelOf(input));
    }
    return highest;
  }

  private int firstStopFrom(int level) {
    int found = Arrays.binarySearch(stops, level);
    int index = found >= 0 ? found : -found - 1;
    return index < stops.length ? stops[index] : NOTHING_PENDING;
  }

  @Override
  public void receive(int slot, Object value) {
    fill(slot, value);
    int stop = firstStopFrom(requireNonNull(order).levelOf(slot));
    pending = pending == NOTHING_PENDING ? stop : Math.min(pending, stop);
  }

  @Override
  int pendingLevel() {
    return pending;
  }

  @Override
  public void advance(int level) {
    while (pending != NOTHING_PENDING && pending <= level) {
      call(this::grantPending);
    }
  }

  private int grantPending() throws Exception {
    int level = pending;
    for (int slot = firstPresent(); slot != END; slot = presentAfter(slot)) {
      int known = slot < layout.inputs ? requireNonNull(order).levelOf(slot) : -1;
      if (known > granted && known <= level) {
        reactor().deliver(slot, requireNonNull(valueAt(slot)));
      }
    }
    granted = level;
    isAdvancing = true;
    reactor().advance(level);
    isAdvancing = false;
    for (int slot = firstPresent(); slot != END; slot = presentAfter(slot)) {
      if (slot >= layout.inputs && outputLevels[slot - layout.inputs] == level) {
        emit(slot);
        if (run.recorder != null) {
          run.recorder.supplied(this, slot);
        }
      }
    }
    pending = firstStopFrom(level + 1);
    return level;
  }

  @Override
  public void finish() {
    if (granted < 0) {
      // A turn that has begun must reach its last level, even if there was nothing to do.
      pending = stops[stops.length - 1];
      advance(pending);
    }
    clearTag();
    updateNext();
  }

  @Override
  public void updateNext() {
    next = reactor == null ? null : call(reactor::nextEvent).orElse(null);
    nextTime = Ticks.NEVER;
    if (next != null) {
      Tag now = localTag();
      long microstep = next.microstep() - (next.time() == requireNonNull(last).time() ? skew : 0);
      boolean isAhead = Ticks.isBefore(now.time(), now.microstep(), next.time(), microstep);
      nextTime = isAhead ? next.time() : now.time();
      nextMicrostep = isAhead ? microstep : now.microstep() + 1;
    }
  }

  @Override
  public void shift(long time, long microsteps) {
    hasChanged = true;
    nextMicrostep += microsteps;
    if (next != null && next.time() == time) {
      last = requireNonNull(last).time() == time ? last : new Tag(time, 0);
      skew = next.microstep() - nextMicrostep;
    }
  }

  public Object snapshot() {
    return call(() -> requireNonNull(reactor().snapshot(), "its snapshot is null"));
  }

  public boolean isInstantiated() {
    return reactor != null;
  }

  public long estimateBytes() {
    return reactor == null ? 0 : reactor.estimateBytes();
  }

  void close() {
    Reactor closing = reactor;
    reactor = null;
    if (closing != null) {
      closing.close();
    }
  }

  @Override
  public void forEach(Consumer<Instance> action) {
    action.accept(this);
  }

  private Reactor reactor() {
    return requireNonNull(reactor);
  }

  private <T> T call(Callable<T> code) {
    try {
      return code.call();
    } catch (Throwable thrown) {
      throw run.failure(this, "the native code", thrown);
    }
  }

  private final class Parent implements Reactor.Host {
    private final Optional<Object> snapshot;

    Parent(Optional<Object> snapshot) {
      this.snapshot = snapshot;
    }

    @Override
    public ReactorClass type() {
      return layout.type.declaration;
    }

    @Override
    public String path() {
      return NativeInstance.this.path();
    }

    @Override
    public Map<String, Object> parameters() {
      Map<String, Object> named = new LinkedHashMap<>();
      layout.type.parameters.forEach(it -> named.put(it.name(), parameters[it.index()]));
      return Collections.unmodifiableMap(named);
    }

    @Override
    public int bankIndex() {
      return member.bankIndex;
    }

    @Override
    public Optional<Object> snapshot() {
      return snapshot;
    }

    @Override
    public void emit(int output, Object value) {
      if (!isAdvancing || output < 0 || output >= outputLevels.length) {
        throw layout.type.error(
            "it can emit only while it advances, and has " + outputLevels.length + " outputs");
      }
      int slot = layout.inputs + output;
      if (outputLevels[output] < granted) {
        throw layout.type.error(
            layout.nameOf(slot) + " was set after it was final: declare what it depends on");
      }
      PortModel port = layout.portAt(slot);
      fill(slot, port.check().apply(value));
    }

    @Override
    public void requestStop() {
      run.requestStop();
    }

    @Override
    public void wake() {
      run.post(NativeInstance.this, () -> {});
    }

    @Override
    public long physicalTime() {
      return run.physicalTime.getAsLong();
    }

    @Override
    public void refused(Refusal refusal) {
      run.refuse(refusal);
    }
  }
}
