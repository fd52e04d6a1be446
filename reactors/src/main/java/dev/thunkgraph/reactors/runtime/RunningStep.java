package dev.thunkgraph.reactors.runtime;

import static java.util.Objects.requireNonNull;

import dev.thunkgraph.graph.Rewrite.Reacted.Ending;
import dev.thunkgraph.graph.live.StepPacker;
import dev.thunkgraph.reactors.Body;
import dev.thunkgraph.reactors.model.ModeModel;
import dev.thunkgraph.reactors.model.ReactionModel;
import dev.thunkgraph.reactors.plan.Member;
import dev.thunkgraph.reactors.plan.Wire;
import dev.thunkgraph.reactors.state.CellEncoder;
import dev.thunkgraph.reactors.state.MutableValues;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One step, while it is recorded or may be reused. It runs the body or has the store answer for it,
 * and the body's context tells it of all that the body does.
 */
public final class RunningStep {
  /**
   * Of the steps that are too quick to be timed, one in so many is. A prime samples all the
   * reactions of a cycle.
   */
  private static final int SAMPLE = 61;

  /** A step that is not looked up may compare so many references of static or captured state. */
  private static final int CHEAP_CHECK = 256;

  final DefinedInstance instance;
  final ReactionModel reaction;
  private final Body<?> body;
  private final @Nullable StepPacker out;

  /** A bit for each of the first 64 variables. */
  private long read;

  private long written;

  /** For each later variable, a bit if it was read and the next if it was written. */
  private @Nullable BitSet laterVariables;

  /** The ports that have been given objects, which the body may fill in until it returns. */
  private @Nullable Set<Long> unsettled;

  /** Null unless they are to be stored, or the step is replayed. */
  @Nullable StepEffects effects;

  /** Whether the instance is outside any execution, so that what it sets goes nowhere. */
  boolean isDetached;

  private int requestedMode = ModeModel.NONE;
  private boolean requestsStop;
  private Ending ending = Ending.RETURNED;

  RunningStep(DefinedInstance instance, ReactionModel reaction, Body<?> body) {
    this.instance = instance;
    this.reaction = reaction;
    this.body = body;
    StepRecorder recorder = instance.run.recorder;
    this.out = recorder == null ? null : recorder.packer();
  }

  @SuppressWarnings("ReferenceEquality")
  boolean isLate() {
    return body != reaction.body();
  }

  void run(ClassProfile profile) throws Exception {
    ClassProfile.ReactionCost cost = profile.costs[reaction.index()];
    instance.steps++;
    try {
      if (cost.isTimed || instance.steps % SAMPLE == 0) {
        runTimed(profile, cost);
      } else {
        runUnstored(cost);
      }
    } catch (Throwable thrown) {
      ending = Ending.THREW;
      throw thrown;
    } finally {
      if (out != null) {
        record(out, profile);
      }
    }
  }

  private void runUnstored(ClassProfile.ReactionCost cost) throws Exception {
    runBody();
    if (cost.unsettled != null && (cost.costOfCheck() > CHEAP_CHECK || !cost.isCurrent())) {
      noteUnrepeatable();
    }
  }

  void runBody() throws Exception {
    if (reaction.isMutation()) {
      instance.run.program.mutate(instance, reaction.declaration(), body, this);
    } else {
      instance.run.program.react(instance, reaction.declaration(), body, this);
    }
  }

  private void runTimed(ClassProfile profile, ClassProfile.ReactionCost cost) throws Exception {
    StepReuse reuse = instance.run.reuse;
    boolean looksUp = reuse != null && reuse.isWorthLookingUp(cost);
    long start = System.nanoTime();
    long bodyNanos = 0;
    if (reuse != null && looksUp) {
      bodyNanos = reuse.run(this, cost);
    } else {
      runUnstored(cost);
    }
    long nanos = System.nanoTime() - start;
    bodyNanos = looksUp ? bodyNanos : nanos;
    cost.note(bodyNanos, looksUp);
    if (out != null) {
      requireNonNull(instance.run.recorder)
          .timed(out, start, nanos, profile.isReplayable() ? bodyNanos : 0);
    }
  }

  public void noteRead(int variable) {
    if (variable < Long.SIZE) {
      read |= 1L << variable;
    } else {
      noteLater(2 * variable);
    }
  }

  public void noteWritten(int variable) {
    if (variable < Long.SIZE) {
      written |= 1L << variable;
    } else {
      noteLater(2 * variable + 1);
    }
  }

  private void noteLater(int bit) {
    if (laterVariables == null) {
      laterVariables = new BitSet();
    }
    laterVariables.set(bit);
  }

  boolean hasRead(int variable) {
    return variable < Long.SIZE
        ? (read >>> variable & 1) != 0
        : laterVariables != null && laterVariables.get(2 * variable);
  }

  boolean hasWritten(int variable) {
    return variable < Long.SIZE
        ? (written >>> variable & 1) != 0
        : laterVariables != null && laterVariables.get(2 * variable + 1);
  }

  /** Sets an output of the instance, or an input of a child. */
  public void write(long endpoint, Object value) {
    if (effects != null) {
      effects.write(endpoint, value);
      if (isDetached) {
        DetachedInstance.fill(instance, endpoint, value);
        return;
      }
    }
    instance.setEndpoint(endpoint, value);
    if (out != null && MutableValues.isScalar(value)) {
      recordPort(out, endpoint, CellEncoder.ofVariable(value));
    } else if (out != null) {
      unsettled = unsettled == null ? new LinkedHashSet<>(2) : unsettled;
      unsettled.add(endpoint);
    }
  }

  /** {@code ticks} is the delay beyond the action's own. */
  public void noteScheduled(int event, long ticks, Object payload) {
    if (effects != null) {
      effects.schedule(event, ticks, payload);
    }
  }

  public void noteTransition(int mode, boolean byReset) {
    requestedMode = mode;
    if (effects != null) {
      effects.enter(mode, byReset);
    }
  }

  public void noteStop() {
    requestsStop = true;
    if (effects != null) {
      effects.stop();
    }
  }

  void noteUnrepeatable() {
    ending = Ending.UNREPEATABLE;
  }

  void noteReused() {
    ending = Ending.REUSED;
    instance.reusedSteps++;
  }

  /** The step is a mutation that has left no trace. */
  public void noteRefused() {
    ending = Ending.REFUSED;
    written = 0;
    laterVariables = null;
    requestedMode = ModeModel.NONE;
    requestsStop = false;
  }

  private void recordPort(StepPacker to, long endpoint, @Nullable Object encoded) {
    int member = Wire.memberOf(endpoint);
    if (member == Member.SELF) {
      to.set(Wire.slotOf(endpoint), encoded);
    } else if (instance.valueAtEndpoint(endpoint) != null) {
      to.setInChild(
          requireNonNull(instance.children[member]).number, Wire.slotOf(endpoint), encoded);
    }
  }

  private void record(StepPacker to, ClassProfile profile) {
    for (long left = written; left != 0; left &= left - 1) {
      recordVariable(to, Long.numberOfTrailingZeros(left));
    }
    if (unsettled != null || laterVariables != null) {
      recordRest(to);
    }
    int signals = instance.signalsOf(reaction.mode());
    if (signals != 0
        || isLate()
        || ending != Ending.RETURNED
        || requestedMode != ModeModel.NONE
        || requestsStop) {
      to.details(signals, isLate(), ending, requestedMode, requestsStop);
    }
    to.reacted(instance.number, reaction.index(), read);
    if (reaction.isMutation() && profile.isReplayable()) {
      // A mutation is not replayed, so a replay goes on from what it has left.
      requireNonNull(instance.run.recorder).restateVariables(instance, to);
    }
  }

  private void recordVariable(StepPacker to, int variable) {
    to.set(instance.layout.slots + variable, CellEncoder.ofVariable(instance.variable(variable)));
  }

  private void recordRest(StepPacker to) {
    if (unsettled != null) {
      for (long endpoint : unsettled) {
        recordPort(to, endpoint, CellEncoder.ofMessage(instance.valueAtEndpoint(endpoint)));
      }
    }
    for (int variable = Long.SIZE; variable < instance.layout.type.variables.size(); variable++) {
      if (hasRead(variable)) {
        to.read(variable);
      }
      if (hasWritten(variable)) {
        recordVariable(to, variable);
      }
    }
  }
}
