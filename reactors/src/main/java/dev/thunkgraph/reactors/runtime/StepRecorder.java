package dev.thunkgraph.reactors.runtime;

import static java.util.Objects.requireNonNull;

import dev.thunkgraph.graph.Rewrite;
import dev.thunkgraph.graph.Rewrite.Assigned.Origin;
import dev.thunkgraph.graph.live.StepPacker;
import dev.thunkgraph.graph.steps.CellValue;
import dev.thunkgraph.reactors.model.EventModel;
import dev.thunkgraph.reactors.plan.Member;
import dev.thunkgraph.reactors.plan.Vertex;
import dev.thunkgraph.reactors.state.CellEncoder;
import dev.thunkgraph.reactors.state.ValueWeight;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Records the tags of one execution, as {@link Rewrite.Packed} rewrites of its root. Now and then
 * it begins a segment by restating every instance, so that a reader needs one segment for any tag,
 * and the oldest can be dropped. The methods that instances call during a tag are thread-safe.
 */
public final class StepRecorder {
  private static final int HAND_OVER_BYTES = 240_000;
  private static final int SEGMENT_BYTES = 400_000;

  /** A segment is at least this many times as long as its restatement. */
  private static final int RESTATEMENT_SHARE = 8;

  /**
   * A segment ends once a replay of it would take this long, and this much more for each restated
   * byte.
   */
  private static final long REPLAY_NANOS = 300_000_000;

  private static final long REPLAY_NANOS_PER_BYTE = 10_000;

  /** How much large state of pure reactors a segment may hold, as a {@link ValueWeight}. */
  private static final long MOST_COPIED = 32 << 20;

  private static final Executor SOON =
      CompletableFuture.delayedExecutor(200, TimeUnit.MILLISECONDS, Runnable::run);

  /** The packer of a thread while it runs parallel steps. */
  private static final ThreadLocal<StepPacker> FORKED = new ThreadLocal<>();

  private final RunState run;
  private final Instance root;
  private final String note;
  private final long limit;
  private final int handOverBytes;
  private final long originNanos = System.nanoTime();
  private final StepPacker packer = new StepPacker();

  /** How many {@link Fork}s are open. It is not 0 for any thread that runs a step of one. */
  private int forks;

  private long time;
  private long microstep;
  private long segmentBytes;
  private long restatedBytes;
  private final AtomicLong replayNanos = new AtomicLong();
  private final AtomicLong copied = new AtomicLong();
  private volatile boolean isReplayLong;
  private volatile boolean isPublishing;

  // Guarded by this.
  private boolean beginsSegment;
  private long segmentTime;
  private long segmentMicrostep;

  /** Begins the record with the instances as they are. {@code root} must be in the graph. */
  public StepRecorder(RunState run, Instance root, boolean hasStarted, String note) {
    this.run = run;
    this.root = root;
    this.note = note;
    this.limit = run.recordLimit;
    this.handOverBytes = (int) Math.min(HAND_OVER_BYTES, limit / 32);
    this.time = hasStarted ? run.time : -1;
    this.microstep = run.microstep;
    beginSegment();
  }

  StepPacker packer() {
    return forks == 0 ? packer : FORKED.get();
  }

  public void beginTag() {
    if (run.time == time && run.microstep == microstep + 1) {
      packer.nextMicrostep();
    } else {
      packer.tag(run.time, run.microstep);
    }
    time = run.time;
    microstep = run.microstep;
  }

  public void endTag() {
    packer.commit();
    if (packer.size() >= handOverBytes || isReplayLong) {
      handOver();
    }
    if (!isPublishing) {
      publishSoon();
    }
  }

  /** Gives the graph all that there is, even of a tag that has failed. */
  public void flush() {
    packer.commit();
    send();
  }

  private void handOver() {
    segmentBytes += packer.size();
    send();
    packer.clear();
    long due = Math.min(Math.max(SEGMENT_BYTES, RESTATEMENT_SHARE * restatedBytes), limit / 8);
    if (isReplayLong || segmentBytes - restatedBytes >= Math.max(due, restatedBytes)) {
      beginSegment();
    }
  }

  private synchronized void send() {
    byte[] bytes = packer.take();
    if (bytes.length > 0) {
      Rewrite packed =
          new Rewrite.Packed(
              root.id(), beginsSegment, segmentTime, segmentMicrostep, originNanos, bytes);
      beginsSegment = false;
      run.graph.rewrite(
          live -> {
            live.emit(packed);
            return packed;
          });
    }
  }

  /** A worker does it, so that the record keeps up with a program that waits or hangs. */
  private void publishSoon() {
    isPublishing = true;
    // The timer must not keep the instances of a closed execution reachable.
    WeakReference<StepRecorder> recorder = new WeakReference<>(this);
    SOON.execute(
        () -> Optional.ofNullable(recorder.get()).ifPresent(StepRecorder::publishOnAWorker));
  }

  private void publishOnAWorker() {
    try {
      run.graph.offer(
          () -> {
            isPublishing = false;
            send();
          });
    } catch (IllegalStateException engineIsClosed) {
      // The record has ended.
    }
  }

  private void beginSegment() {
    synchronized (this) {
      beginsSegment = true;
      segmentTime = time;
      segmentMicrostep = microstep;
    }
    segmentBytes = 0;
    replayNanos.set(0);
    copied.set(0);
    isReplayLong = false;
    packer.beginSegment(note);
    root.forEach(
        instance -> {
          instantiated(instance, Origin.RESTATED);
          if (instance instanceof DefinedInstance defined) {
            restateVariables(defined, packer);
          }
        });
    restatedBytes = packer.size();
    packer.commit();
  }

  void instantiated(Instance instance, Origin origin) {
    StepPacker out = packer();
    ClassProfile profile = requireNonNull(instance.profile);
    Instance parent = instance.parent;
    Member member = instance.member;
    out.instantiated(
        instance.number,
        parent == null ? 0 : parent.number,
        member.name,
        member.bankIndex,
        profile.number,
        profile.shape);
    for (int i = 0; i < instance.parameters.length; i++) {
      Object value =
          encode(instance, Collections.singletonList(instance.parameters[i]), List.of()).get(0);
      out.assigned(instance.number, instance.layout.cells + i, origin, value);
    }
    for (int cell = instance.layout.slots;
        instance instanceof NativeInstance && cell < instance.layout.cells;
        cell++) {
      out.assigned(instance.number, cell, origin, CellValue.UNRECORDED);
    }
    if (instance instanceof DefinedInstance defined && defined.modes != null) {
      out.switched(instance.number, defined.modes.current, false, true);
    }
  }

  void restateVariables(DefinedInstance instance, StepPacker out) {
    List<@Nullable Object> values = new ArrayList<>();
    for (int i = 0; i < instance.layout.type.variables.size(); i++) {
      values.add(instance.variable(i));
    }
    int cell = instance.layout.slots;
    for (Object value : encode(instance, values, instance.payloads())) {
      if (value != null) {
        out.assigned(instance.number, cell, Origin.RESTATED, value);
      }
      cell++;
    }
  }

  void initialised(DefinedInstance instance, int variable) {
    Object value =
        encode(instance, Collections.singletonList(instance.variable(variable)), List.of()).get(0);
    packer().assigned(instance.number, instance.layout.slots + variable, Origin.INITIAL, value);
  }

  /** The mutable state of a pure reactor is copied, for a replay to start from. */
  private List<@Nullable Object> encode(
      Instance instance, List<@Nullable Object> values, Iterable<Object> payloads) {
    if (!requireNonNull(instance.profile).isReplayable()) {
      return CellEncoder.ofVariables(values);
    }
    long room = Math.min(MOST_COPIED, limit / 16) - copied.get();
    ValueWeight weight = new ValueWeight(Math.max(CellEncoder.SMALL, room));
    List<@Nullable Object> encoded = CellEncoder.ofAll(values, payloads, weight);
    if (weight.weight() > CellEncoder.SMALL) {
      copied.addAndGet(weight.weight());
    }
    return encoded;
  }

  /** The host program or native code has set a port. */
  public void supplied(Instance instance, int slot) {
    packer()
        .assigned(
            instance.number, slot, Origin.OUTSIDE, CellEncoder.ofMessage(instance.valueAt(slot)));
  }

  /** Another thread has scheduled an action. Call it between tags. */
  public void posted(DefinedInstance instance, int event, long delay, Object payload) {
    packer.posted(
        instance.number, instance.layout.channels + event, delay, CellEncoder.ofMessage(payload));
  }

  /** The handler of a watchdog has run, maybe earlier, and may have changed any variable. */
  void handled(DefinedInstance instance, EventModel watchdog) {
    StepPacker out = packer();
    for (int i = 0; i < instance.layout.type.variables.size(); i++) {
      out.set(instance.layout.slots + i, CellEncoder.ofVariable(instance.variable(i)));
    }
    out.reacted(instance.number, requireNonNull(instance.profile).handlerOf(watchdog), 0);
  }

  /**
   * A wire of {@code owner} passes the value at {@code from} to the port or the delay at {@code
   * to}.
   */
  void passed(DefinedInstance owner, Vertex from, Vertex to, Object value) {
    Instance source =
        from.member == Member.SELF ? owner : requireNonNull(owner.children[from.member]);
    Instance target = to.member == Member.SELF ? owner : owner.children[to.member];
    if (to.kind == Vertex.ARRIVAL) {
      EventSource delay = owner.events.sourceOf(requireNonNull(to.wire), owner);
      packer().delayed(owner.number, -delay.id, delay.delay, source.number, from.slot);
    } else if (target != null && from.kind == Vertex.ARRIVAL) {
      EventSource delay = owner.events.sourceOf(requireNonNull(from.wire), owner);
      packer()
          .arrived(
              target.number,
              to.slot,
              owner.number,
              -delay.id,
              delay.ageOfTaken,
              CellEncoder.ofMessage(value));
    } else if (target != null) {
      packer().carried(target.number, to.slot, source.number, from.slot);
    }
  }

  /** {@code toReplay} is how long a replay would spend on the step. */
  void timed(StepPacker out, long startNanos, long nanos, long toReplay) {
    @SuppressWarnings("deprecation") // Its successor is not in Java 17.
    int thread = (int) Thread.currentThread().getId();
    out.timed((startNanos - originNanos) / 1000, nanos, thread);
    if (toReplay > 0
        && replayNanos.addAndGet(toReplay) > REPLAY_NANOS + REPLAY_NANOS_PER_BYTE * restatedBytes) {
      isReplayLong = true;
    }
  }

  /**
   * Steps that run in parallel. Each share of them is packed by itself, and they are joined in
   * their order.
   */
  final class Fork {
    private final StepPacker parent = packer();
    private final @Nullable StepPacker[] shares;

    Fork(int steps) {
      shares = new StepPacker[steps];
      count(1);
    }

    /** Runs the share that starts with this step. */
    void run(int first, Runnable steps) {
      StepPacker outer = FORKED.get();
      StepPacker own = new StepPacker();
      shares[first] = own;
      FORKED.set(own);
      try {
        steps.run();
      } finally {
        FORKED.set(outer);
      }
    }

    void join() {
      count(-1);
      for (StepPacker share : shares) {
        if (share != null) {
          parent.append(share);
        }
      }
    }

    private void count(int change) {
      synchronized (packer) {
        forks += change;
      }
    }
  }
}
