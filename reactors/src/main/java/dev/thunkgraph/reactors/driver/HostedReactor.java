package dev.thunkgraph.reactors.driver;

import static java.util.Objects.requireNonNull;

import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.reactors.PortOrder;
import dev.thunkgraph.reactors.Reactor;
import dev.thunkgraph.reactors.Tag;
import dev.thunkgraph.reactors.model.PortModel;
import dev.thunkgraph.reactors.model.SignalBits;
import dev.thunkgraph.reactors.plan.ClassLayout;
import dev.thunkgraph.reactors.plan.Member;
import dev.thunkgraph.reactors.runtime.ExecutableProgram;
import dev.thunkgraph.reactors.runtime.Instance;
import dev.thunkgraph.reactors.runtime.NativeInstance;
import dev.thunkgraph.reactors.runtime.RunState;
import dev.thunkgraph.reactors.snapshot.SnapshotFormat;
import dev.thunkgraph.reactors.snapshot.SnapshotReader;
import dev.thunkgraph.reactors.snapshot.SnapshotWriter;
import dev.thunkgraph.reactors.snapshot.StaticState;
import dev.thunkgraph.reactors.time.Ticks;
import dev.thunkgraph.strategies.Engine;
import java.util.Optional;

/**
 * Exposes an instance of a defined class through the {@link Reactor} ABI, so that a parent in
 * another process can drive it. It has a {@link RunState} of its own.
 */
public final class HostedReactor implements Reactor {

  private final Host host;
  private final RunState run;
  private final StaticState staticState;
  private final Instance root;
  private PortOrder order;
  private boolean hasStarted;

  /**
   * How far the microstep of its last turn was ahead of the program's. The run counts the program's
   * microsteps.
   */
  private long skew;

  public HostedReactor(ExecutableProgram program, Engine engine, Host host, Object[] parameters) {
    this.host = host;
    run =
        new RunState(
            program,
            engine.live(),
            engine.content(),
            engine::force,
            host::physicalTime,
            host::wake);
    staticState = new StaticState(program, true);
    run.useWorkers(false, Integer.MAX_VALUE);
    // The parent has decided whether the program may differ from its checkpoint.
    run.onChange = change -> {};
    ClassLayout layout = program.layouts().of(program.modelOf(host.type()), parameters);
    Member member = new Member(Member.SELF, host.path(), layout, null, host.bankIndex());
    order = layout.allAtOnce;
    if (host.snapshot().isPresent()) {
      Tree snapshot = (Tree) host.snapshot().get();
      engine.store().contents().hold(snapshot);
      SnapshotReader reader = new SnapshotReader(run, staticState);
      SnapshotFormat.HostedPosition saved =
          reader.position(snapshot, SnapshotFormat.HostedPosition.class);
      run.time = saved.tag().time();
      run.microstep = saved.tag().microstep();
      run.lag = saved.lag();
      skew = saved.skew();
      hasStarted = saved.hasStarted();
      root = reader.root(snapshot, member, parameters, hasStarted);
    } else {
      root = Instance.create(run, null, member, parameters);
    }
  }

  @Override
  public void begin(Turn turn) {
    if (turn.order().levels().size() != root.layout.inputs) {
      throw new IllegalArgumentException(
          turn.order() + " is no order of the inputs of " + host.type());
    }
    hasStarted = true;
    long time = turn.tag().time();
    long newSkew = turn.tag().microstep() - turn.programTag().microstep();
    if (root.nextTime == time && time == run.time - run.lag && newSkew != skew) {
      root.shift(time, skew - newSkew);
    }
    skew = newSkew;
    run.time = turn.programTag().time();
    run.microstep = turn.programTag().microstep();
    run.lag = run.time - time;
    root.signals |= turn.isDormant() ? SignalBits.DORMANT : 0;
    turn.signals().forEach(lifecycle -> root.signals |= SignalBits.of(lifecycle));
    order = order.equals(turn.order()) ? order : root.layout.intern(turn.order());
    root.begin(order, time);
  }

  @Override
  public void deliver(int input, Object value) {
    PortModel port = root.layout.portAt(input);
    root.receive(input, port.check().apply(value));
  }

  @Override
  public void advance(int level) {
    root.advance(level);
    while (root.hasEmitted()) {
      int slot = root.takeEmitted();
      host.emit(slot - root.layout.inputs, requireNonNull(root.valueAt(slot)));
    }
    if (level >= order.last()) {
      root.finish();
      run.flush();
      run.takeRefusals().forEach(host::refused);
      if (run.isStopRequested) {
        host.requestStop();
      }
    }
  }

  @Override
  public Optional<Tag> nextEvent() {
    run.readInbox();
    long microstep = root.nextMicrostep + (root.nextTime == run.time - run.lag ? skew : 0);
    return root.nextTime == Ticks.NEVER
        ? Optional.empty()
        : Optional.of(new Tag(root.nextTime, microstep));
  }

  /** A tree in the store of the engine that hosts it. */
  @Override
  public Tree snapshot() {
    run.flush();
    return new SnapshotWriter(run, staticState)
        .checkpoint(
            root,
            new SnapshotFormat.HostedPosition(run.tag(), run.lag, skew, hasStarted),
            hasStarted);
  }

  @Override
  public long estimateBytes() {
    long[] bytes = {0};
    root.forEach(
        each ->
            bytes[0] +=
                each.layout.ownBytes()
                    + (each instanceof NativeInstance it ? it.estimateBytes() : 0));
    return bytes[0];
  }

  @Override
  public void close() {
    run.close(root);
  }
}
