package dev.thunkgraph.reactors.driver;

import static java.util.Objects.requireNonNull;

import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.reactors.PortEvent;
import dev.thunkgraph.reactors.Tag;
import dev.thunkgraph.reactors.model.PortModel;
import dev.thunkgraph.reactors.model.SignalBits;
import dev.thunkgraph.reactors.plan.ClassLayout;
import dev.thunkgraph.reactors.runtime.ExecutableProgram;
import dev.thunkgraph.reactors.runtime.Instance;
import dev.thunkgraph.reactors.runtime.RunState;
import dev.thunkgraph.reactors.runtime.StepRecorder;
import dev.thunkgraph.reactors.snapshot.SnapshotFormat;
import dev.thunkgraph.reactors.snapshot.SnapshotReader;
import dev.thunkgraph.reactors.snapshot.SnapshotWriter;
import dev.thunkgraph.reactors.snapshot.StaticState;
import dev.thunkgraph.reactors.time.Ticks;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Steps the main reactor through logical time: finds the next tag, delivers the host's inputs,
 * executes the tag, and decides which tag is the last. It never waits for physical time.
 */
public final class TagStepper {

  final RunState run;
  public final Instance root;
  private final StaticState staticState;
  private final Runnable takeTag = this::takeTag;
  private final long timeout;
  private final @Nullable Consumer<PortEvent> onOutput;

  /** The inputs that the host has sent, by tag and slot. */
  private final TreeMap<Tag, Map<Integer, PortEvent>> inputs = new TreeMap<>();

  public boolean hasStarted;

  /** The tag that {@link #findNext} has found, and whether it is the last. */
  public long time;

  public long microstep;
  private boolean isLast;

  public TagStepper(
      RunState run, @Nullable Tree snapshot, long timeout, @Nullable Consumer<PortEvent> onOutput) {
    this.run = run;
    this.timeout = timeout;
    this.onOutput = onOutput;
    ExecutableProgram program = run.program;
    staticState = new StaticState(program, false);
    if (snapshot == null) {
      root = Instance.create(run, null, program.root(), program.parameters());
      return;
    }
    SnapshotReader reader = new SnapshotReader(run, staticState);
    SnapshotFormat.ProgramPosition saved =
        reader.position(snapshot, SnapshotFormat.ProgramPosition.class);
    run.time = saved.tag().time();
    run.microstep = saved.tag().microstep();
    run.hasEnded = saved.hasEnded();
    run.isStopRequested = saved.isStopping();
    hasStarted = saved.hasStarted();
    root = reader.root(snapshot, program.root(), program.parameters(), hasStarted);
    saved.inputs().forEach(input -> send((PortEvent) reader.thaw(input)));
  }

  public void send(PortEvent event) {
    ClassLayout layout = root.layout;
    PortModel port = layout.type.portsByName.get(event.port());
    if (port == null || !port.isInput()) {
      throw layout.type.error("it has no input " + event.port() + ", only " + layout.type.inputs);
    }
    if (event.channel() < 0 || event.channel() >= layout.widths[port.id()]) {
      throw layout.type.error(port + " has no channel " + event.channel());
    }
    if (hasStarted && event.tag().compareTo(run.tag()) <= 0) {
      throw layout.type.error(
          "the input " + port + " at " + event.tag() + " is too late: it is at " + run.tag());
    }
    var unused = port.check().apply(event.value());
    inputs
        .computeIfAbsent(event.tag(), tag -> new TreeMap<>())
        .put(layout.firstSlot[port.id()] + event.channel(), event);
  }

  /**
   * Finds the next tag.
   *
   * @param isOpen whether events may still come from outside, so that it does not starve
   * @return false if there is none for now
   */
  public boolean findNext(boolean isOpen) {
    time = hasStarted ? root.nextTime : 0;
    microstep = hasStarted ? root.nextMicrostep : 0;
    if (!inputs.isEmpty()) {
      Tag first = inputs.firstKey();
      if (Ticks.isBefore(first.time(), first.microstep(), time, microstep)) {
        time = first.time();
        microstep = first.microstep();
      }
    }
    isLast = false;
    return (time < timeout && !run.isStopRequested) || findLast(isOpen);
  }

  private boolean findLast(boolean isOpen) {
    boolean starves = timeout == Ticks.NEVER && !isOpen;
    if (!hasStarted) {
      isLast = timeout == 0;
    } else if (run.isStopRequested || starves || run.time >= timeout) {
      time = run.time;
      microstep = run.microstep + 1;
      isLast = true;
    } else {
      time = timeout;
      microstep = 0;
      isLast = true;
    }
    return time != Ticks.NEVER;
  }

  public boolean isBeyond(Tag limit) {
    return Ticks.isBefore(limit.time(), limit.microstep(), time, microstep);
  }

  /** Runs the tag that was found. */
  public void step() {
    staticState.inTurn(takeTag);
  }

  private void takeTag() {
    run.time = time;
    run.microstep = microstep;
    hasStarted = true;
    if (isLast) {
      root.signals |= SignalBits.SHUTDOWN;
    }
    StepRecorder recorder = run.recorder;
    if (recorder != null) {
      recorder.beginTag();
    }
    root.begin(root.layout.allAtOnce, time);
    if (!inputs.isEmpty() && inputs.firstKey().equals(run.tag())) {
      inputs.pollFirstEntry().getValue().forEach(this::deliver);
    }
    root.advance(0);
    List<PortEvent> outputs = root.hasEmitted() && onOutput != null ? outputs() : null;
    root.finish();
    if (recorder != null) {
      recorder.endTag();
    }
    if (isLast) {
      run.hasEnded = true;
      run.needsAttention = true;
    }
    if (outputs != null) {
      outputs.forEach(requireNonNull(onOutput));
    }
  }

  private void deliver(int slot, PortEvent input) {
    root.receive(slot, input.value());
    if (run.recorder != null) {
      run.recorder.supplied(root, slot);
    }
  }

  private List<PortEvent> outputs() {
    ClassLayout layout = root.layout;
    Map<Integer, PortEvent> bySlot = new TreeMap<>();
    while (root.hasEmitted()) {
      int slot = root.takeEmitted();
      PortModel port = layout.portAt(slot);
      int channel = slot - layout.firstSlot[port.id()];
      bySlot.put(
          slot, new PortEvent(run.tag(), port.name(), channel, requireNonNull(root.valueAt(slot))));
    }
    return List.copyOf(bySlot.values());
  }

  public Tree snapshot() {
    Tree[] written = new Tree[1];
    staticState.inTurn(() -> written[0] = writeSnapshot());
    return written[0];
  }

  private Tree writeSnapshot() {
    SnapshotWriter writer = new SnapshotWriter(run, staticState);
    List<Object> pending = new ArrayList<>();
    for (Map<Integer, PortEvent> atOneTag : inputs.values()) {
      for (PortEvent event : atOneTag.values()) {
        pending.add(writer.freeze(event, root, "the input " + event.port()));
      }
    }
    return writer.checkpoint(
        root,
        new SnapshotFormat.ProgramPosition(
            run.tag(), hasStarted, run.isStopRequested, run.hasEnded, pending),
        hasStarted);
  }

  /** Records a failure in the graph. */
  public void fail(Throwable thrown) {
    run.hasEnded = true;
    run.flush();
    Instance failed = run.failedInstance(thrown).orElse(root);
    Instance inGraph = failed.hasLeftGraph ? root : failed;
    run.graph.rewrite(
        live -> {
          live.fail(inGraph.id(), thrown);
          return inGraph;
        });
  }
}
