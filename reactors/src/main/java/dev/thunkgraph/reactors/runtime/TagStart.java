package dev.thunkgraph.reactors.runtime;

import static java.util.Objects.requireNonNull;

import dev.thunkgraph.reactors.PortOrder;
import dev.thunkgraph.reactors.model.ChildModel;
import dev.thunkgraph.reactors.model.ClassModel;
import dev.thunkgraph.reactors.model.EventModel;
import dev.thunkgraph.reactors.model.ModeModel;
import dev.thunkgraph.reactors.model.ReactionModel;
import dev.thunkgraph.reactors.model.SignalBits;
import dev.thunkgraph.reactors.model.StateModel;
import dev.thunkgraph.reactors.plan.InstanceStructure;
import dev.thunkgraph.reactors.plan.Member;
import dev.thunkgraph.reactors.time.Ticks;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Begins a tag for an instance that has modes or lifecycle signals: enters a mode, initialises or
 * resets state, timers and children, and triggers the startup, reset and shutdown reactions.
 */
final class TagStart {
  private TagStart() {}

  static void begin(DefinedInstance instance, PortOrder order) {
    int signals = instance.signals;
    ModeStates modes = instance.modes;
    boolean isAwake = (signals & SignalBits.DORMANT) == 0;
    if (modes != null && isAwake && (signals & SignalBits.RESET) != 0) {
      modes.reset(instance.layout.type.initialMode, instance.now, instance.run.microstep);
      instance.noteSwitched(true);
    }
    instance.choosePlan(order);
    if (isAwake) {
      if ((signals & SignalBits.STARTUP_OR_RESET) != 0) {
        startScope(instance, ModeModel.NONE, signals & SignalBits.STARTUP_OR_RESET);
      }
      if (modes != null && modes.isEntering) {
        enter(instance, modes);
      }
      instance.fireDue(instance.events, instance.now);
      if (modes != null) {
        instance.fireDue(modes.active(), instance.now - modes.active().lag);
      }
    }
    if ((signals & SignalBits.SHUTDOWN) != 0) {
      shutDownChildren(instance);
    }
    if (signals != 0 || (modes != null && modes.signals != 0)) {
      for (ReactionModel reaction : instance.layout.reactions) {
        if ((instance.signalsOf(reaction.mode()) & reaction.signals()) != 0) {
          instance.ready.add(instance.plan.reactions[reaction.index()].key);
        }
      }
    }
  }

  private static void enter(DefinedInstance instance, ModeStates modes) {
    for (ModeModel mode : instance.layout.type.modes) {
      boolean isAbandoned = mode.index() == modes.left && !mode.isResumed();
      if (isAbandoned || modes.queues[mode.index()].needsReset) {
        dropRecursiveChildren(instance, mode.index());
      }
    }
    modes.signals = modes.enter();
    if (modes.signals != 0) {
      startScope(instance, modes.current, modes.signals);
    }
  }

  private static void dropRecursiveChildren(DefinedInstance instance, int mode) {
    for (Member member : instance.layout.recursiveMembersIn(mode)) {
      instance.removeChild(member);
    }
  }

  /** Starts or resets what a mode declares, or what the class does outside its modes. */
  private static void startScope(DefinedInstance instance, int mode, int signals) {
    ClassModel type = instance.layout.type;
    if ((signals & SignalBits.RESET) != 0) {
      instance.events.clear(mode, type);
    }
    for (int i = 0; i < type.variables.size(); i++) {
      StateModel state = type.variables.get(i);
      if (state.mode() == mode && (state.resets() || (signals & SignalBits.STARTUP) != 0)) {
        Function<Object[], Object> initial = state.initial();
        instance.setVariable(i, initial == null ? null : initial.apply(instance.parameters));
        if (instance.run.recorder != null) {
          instance.run.recorder.initialised(instance, i);
        }
      }
    }
    long now = instance.timeIn(mode);
    for (int i = 0; i < type.events.size(); i++) {
      if (type.events.get(i) instanceof EventModel.OfTimer timer && timer.mode() == mode) {
        long offset = timer.offset().ticks(instance.parameters);
        if (offset == 0) {
          instance.fire(i, true, now);
        } else {
          instance.schedule(instance.eventSources[i], Ticks.sum(now, offset), true);
        }
      }
    }
    InstanceStructure structure = instance.structure;
    List<? extends @Nullable Member> members =
        mode == ModeModel.NONE && structure != null
            ? structure.members
            : instance.layout.membersIn(mode);
    for (Member member : members) {
      if (member != null && member.mode == mode && (structure == null || structure.has(member))) {
        Instance child = instance.children[member.index];
        signal(
            instance,
            child != null ? child : instantiate(instance, member),
            signals & SignalBits.RESET);
      }
    }
  }

  private static Instance instantiate(DefinedInstance parent, Member member) {
    ChildModel declaration = requireNonNull(member.declaration);
    return parent.addChild(
        member, declaration.arguments().evaluate(parent.parameters, member.bankIndex, false));
  }

  private static void shutDownChildren(DefinedInstance instance) {
    for (Instance child : instance.children) {
      if (child == null) {
        continue;
      }
      if (instance.plan.children[child.member.index] != null) {
        signal(instance, child, instance.signals & SignalBits.DORMANT_SHUTDOWN);
      } else {
        instance.shutDownDetached(child);
      }
    }
  }

  /** Makes a child ready to begin this tag, with some signals. */
  static void signal(DefinedInstance parent, Instance child, int signals) {
    child.signals |= signals;
    parent.ready.add(parent.plan.children[child.member.index].start.key);
  }
}
