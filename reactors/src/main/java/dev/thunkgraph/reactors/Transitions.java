package dev.thunkgraph.reactors;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The start of a tag for an instance that has modes, or that starts, resets or shuts down. */
final class Transitions {
  private Transitions() {}

  static void begin(PlannedInstance instance, PortOrder order) {
    int signals = instance.signals;
    Modes modes = instance.modes;
    boolean isAwake = (signals & Signals.DORMANT) == 0;
    if (modes != null && isAwake && (signals & Signals.RESET) != 0) {
      modes.reset(instance.layout.type.initialMode, instance.now, instance.run.microstep);
    }
    instance.choosePlan(order);
    if (isAwake) {
      if ((signals & Signals.OPENING) != 0) {
        open(instance, Mode.NONE, signals & Signals.OPENING);
      }
      if (modes != null && modes.isEntering) {
        enter(instance, modes);
      }
      instance.fireDue(instance.timetable, instance.now);
      if (modes != null) {
        instance.fireDue(modes.active(), instance.now - modes.active().lag);
      }
    }
    if ((signals & Signals.SHUTDOWN) != 0) {
      shutDownChildren(instance);
    }
    if (signals != 0 || (modes != null && modes.signals != 0)) {
      for (Reaction<?> reaction : instance.layout.reactions) {
        if ((instance.signalsOf(reaction.mode) & reaction.signals) != 0) {
          instance.agenda.add(instance.plan.reactions[reaction.index].key);
        }
      }
    }
  }

  private static void enter(PlannedInstance instance, Modes modes) {
    for (Mode mode : instance.layout.type.modes) {
      boolean isAbandoned = mode.index == modes.left && !mode.isResumed;
      if (isAbandoned || modes.regions[mode.index].needsReset) {
        dropRecursiveChildren(instance, mode.index);
      }
    }
    modes.signals = modes.enter();
    if (modes.signals != 0) {
      open(instance, modes.current, modes.signals);
    }
  }

  private static void dropRecursiveChildren(PlannedInstance instance, int mode) {
    for (Member member : instance.layout.recursiveMembersIn(mode)) {
      instance.removeChild(member);
    }
  }

  /** Starts or resets what a mode declares, or what the class does outside its modes. */
  private static void open(PlannedInstance instance, int mode, int signals) {
    ReactorClass type = instance.layout.type;
    if ((signals & Signals.RESET) != 0) {
      instance.timetable.clear(mode, type);
    }
    for (int i = 0; i < type.variables.size(); i++) {
      State<?> state = type.variables.get(i);
      if (state.mode == mode && (state.resets || (signals & Signals.STARTUP) != 0)) {
        instance.setVariable(i, state.initialValue(instance.parameters));
      }
    }
    long now = instance.timeIn(mode);
    for (int i = 0; i < type.events.size(); i++) {
      if (type.events.get(i) instanceof Timer timer && timer.mode == mode) {
        long offset = timer.offset.ticks(instance.parameters);
        if (offset == 0) {
          instance.fire(i, true, now);
        } else {
          instance.schedule(instance.lines[i], Ticks.sum(now, offset), true);
        }
      }
    }
    Structure structure = instance.structure;
    List<? extends @Nullable Member> members =
        mode == Mode.NONE && structure != null
            ? structure.members
            : instance.layout.membersIn(mode);
    for (Member member : members) {
      if (member != null && member.mode == mode && (structure == null || structure.has(member))) {
        Instance child = instance.children[member.index];
        signal(
            instance,
            child != null ? child : instantiate(instance, member),
            signals & Signals.RESET);
      }
    }
  }

  private static Instance instantiate(PlannedInstance parent, Member member) {
    Child declaration = requireNonNull(member.declaration);
    return parent.addChild(
        member, Arguments.of(declaration, member.bankIndex, parent.parameters, parameter -> true));
  }

  private static void shutDownChildren(PlannedInstance instance) {
    for (Instance child : instance.children) {
      if (child == null) {
        continue;
      }
      if (instance.plan.seats[child.member.index] != null) {
        signal(instance, child, instance.signals & Signals.ENDING);
      } else {
        instance.shutDownUnseated(child);
      }
    }
  }

  /** Has a child begin this tag with some signals. */
  static void signal(PlannedInstance parent, Instance child, int signals) {
    child.signals |= signals;
    parent.agenda.add(parent.plan.seats[child.member.index].start.key);
  }
}
