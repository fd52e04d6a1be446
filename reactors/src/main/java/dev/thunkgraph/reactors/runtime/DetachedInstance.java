package dev.thunkgraph.reactors.runtime;

import dev.thunkgraph.graph.Content;
import dev.thunkgraph.graph.live.LiveGraph;
import dev.thunkgraph.reactors.ProgramException;
import dev.thunkgraph.reactors.Tag;
import dev.thunkgraph.reactors.model.ClassModel;
import dev.thunkgraph.reactors.model.ModeModel;
import dev.thunkgraph.reactors.model.ReactionModel;
import dev.thunkgraph.reactors.plan.Member;
import dev.thunkgraph.reactors.plan.Wire;
import dev.thunkgraph.reactors.printing.PrintCapture;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * An instance outside any execution, on which single steps of pure reactions are run again. Whoever
 * replays a step sets its variables and the ports that are present. What it sets goes nowhere, and
 * what it prints is dropped.
 */
public final class DetachedInstance {
  private static final Object[] NO_PARAMETERS = {};

  private final DefinedInstance instance;

  public DetachedInstance(
      RunState run, ClassModel type, String path, int bankIndex, Object[] parameters) {
    Member member =
        new Member(Member.SELF, path, run.program.layouts().of(type, parameters), null, bankIndex);
    instance = new DefinedInstance(run, null, member, parameters);
  }

  /** The state that the detached instances of a program share. */
  public static RunState newRun(ExecutableProgram program, Content content) {
    RunState run =
        new RunState(
            program,
            LiveGraph.detached(content),
            content,
            thunk -> {
              throw new ProgramException("a replay cannot apply an operator");
            },
            () -> {
              throw new ProgramException("a replay cannot consult physical time");
            },
            () -> {});
    // Children are then native, and as they never begin a tag, they only hold the values of their
    // ports.
    run.topLevelFactory =
        host -> {
          throw new ProgramException("a replay runs no child");
        };
    return run;
  }

  /**
   * The endpoint of a channel or event of its own, for a null {@code child}, or of a declared
   * child. Empty for any other.
   */
  public OptionalLong endpoint(@Nullable String child, int slot) {
    Member member = child == null ? null : instance.layout.member(child);
    return child != null && member == null
        ? OptionalLong.empty()
        : OptionalLong.of(Wire.endpoint(member == null ? Member.SELF : member.index, slot));
  }

  public void fill(long endpoint, Object value) {
    fill(instance, endpoint, value);
  }

  static void fill(DefinedInstance instance, long endpoint, Object value) {
    int index = Wire.memberOf(endpoint);
    Instance holder = index == Member.SELF ? instance : instance.children[index];
    if (holder == null) {
      holder = instance.addChild(instance.layout.members.get(index), NO_PARAMETERS);
    }
    holder.fill(Wire.slotOf(endpoint), value);
  }

  public @Nullable Object valueAt(long endpoint) {
    return instance.valueAtEndpoint(endpoint);
  }

  public @Nullable Object variable(int index) {
    return instance.variable(index);
  }

  public void setVariable(int index, @Nullable Object value) {
    instance.setVariable(index, value);
  }

  /** Makes all ports and events absent. */
  public void clear() {
    instance.forEach(Instance::clearTag);
  }

  /** Runs the body or the handler of a reaction, and returns the payloads that it has scheduled. */
  @SuppressWarnings("try")
  public List<Object> run(Tag tag, int index, int signals, boolean isLate) throws Exception {
    ReactionModel reaction = instance.layout.reactions[index];
    instance.run.time = tag.time();
    instance.run.microstep = tag.microstep();
    instance.signals = signals;
    if (instance.modes != null && reaction.mode() != ModeModel.NONE) {
      instance.modes.setCurrent(reaction.mode());
      instance.modes.signals = signals;
    }
    StepEffects effects = new StepEffects();
    RunningStep step =
        new RunningStep(instance, reaction, isLate ? reaction.handler() : reaction.body());
    step.effects = effects;
    step.isDetached = true;
    try (PrintCapture silence = new PrintCapture(true)) {
      step.runBody();
    }
    return effects.payloads();
  }
}
