package dev.thunkgraph.reactors.runtime;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import dev.thunkgraph.graph.steps.ReactorShape;
import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.code.Fingerprint;
import dev.thunkgraph.reactors.Lifecycle;
import dev.thunkgraph.reactors.model.ClassModel;
import dev.thunkgraph.reactors.model.EventModel;
import dev.thunkgraph.reactors.model.ParameterModel;
import dev.thunkgraph.reactors.model.PortModel;
import dev.thunkgraph.reactors.model.PortReference;
import dev.thunkgraph.reactors.model.ReactionModel;
import dev.thunkgraph.reactors.model.SignalBits;
import dev.thunkgraph.reactors.model.StateModel;
import dev.thunkgraph.reactors.plan.ClassLayout;
import dev.thunkgraph.reactors.runtime.ExecutableProgram.ReactionIdentity;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What one execution keeps for each class layout in order to record and reuse its steps: its shape,
 * the identities of its pure reactions, and what each reaction costs.
 */
public final class ClassProfile {
  /**
   * What is known of one reaction. Threads update it without a lock, since it only guides a choice.
   */
  static final class ReactionCost {
    /** Reading the clock twice adds a few percent to a step of this length. */
    private static final long WORTH_TIMING_NANOS = 2_500;

    private static final int FIRST_STEPS = 1000;

    /** Null unless the store may answer for it. */
    final @Nullable Hash identity;

    /** Null unless its code reads static or captured state that the program can change. */
    final @Nullable Fingerprint unsettled;

    private boolean hasChanged;

    /** Whether its next step is timed. Of its other steps, a sample is. */
    boolean isTimed = true;

    int timedSteps;
    long averageNanos;

    /** The {@link ValueWeight} of what it last took and gave. */
    long weight;

    ReactionCost(@Nullable ReactionIdentity identity) {
      this.identity = identity == null ? null : identity.hash();
      this.unsettled = identity == null || identity.code().isSettled() ? null : identity.code();
    }

    /** Whether its identity still stands for its code. Once it has not, that is not asked again. */
    boolean isCurrent() {
      if (unsettled != null && !hasChanged && !unsettled.isCurrent()) {
        hasChanged = true;
      }
      return !hasChanged;
    }

    /** Roughly how many references {@link #isCurrent} compares. */
    long costOfCheck() {
      return unsettled == null ? 0 : unsettled.costOfCheck();
    }

    void note(long nanos, boolean wasLookedUp) {
      averageNanos = timedSteps == 0 ? nanos : averageNanos + (nanos - averageNanos) / 4;
      timedSteps = Math.min(timedSteps + 1, FIRST_STEPS);
      isTimed = wasLookedUp || timedSteps < FIRST_STEPS || averageNanos >= WORTH_TIMING_NANOS;
    }
  }

  final int number;
  final ReactorShape shape;
  final ReactionCost[] costs;
  final boolean mayReuse;

  ClassProfile(int number, ClassLayout layout, ExecutableProgram program) {
    this.number = number;
    ClassModel type = layout.type;
    costs = new ReactionCost[type.reactions.size()];
    List<@Nullable ReactionIdentity> identities = program.identitiesOf(type);
    for (ReactionModel reaction : type.reactions) {
      costs[reaction.index()] =
          new ReactionCost(reaction.isMutation() ? null : identities.get(reaction.index()));
    }
    mayReuse = Arrays.stream(costs).anyMatch(cost -> cost.identity != null);
    List<String> modes = new ArrayList<>();
    type.modes.forEach(mode -> modes.add(mode.name()));
    shape =
        new ReactorShape(type.name, codeOf(identities), partsOf(layout), modes, reactionsOf(type));
  }

  /** See {@link ReactorShape#code}. */
  public static @Nullable Hash codeOf(List<@Nullable ReactionIdentity> identities) {
    return identities.isEmpty() || identities.contains(null)
        ? null
        : Digest.SHA256.hash(
            identities.stream()
                .map(each -> requireNonNull(each).hash())
                .toList()
                .toString()
                .getBytes(StandardCharsets.UTF_8));
  }

  boolean isReplayable() {
    return shape.code() != null;
  }

  /** The cells are the layout's slots, then its variables, then its parameters. */
  private static List<ReactorShape.Part> partsOf(ClassLayout layout) {
    List<ReactorShape.Part> parts = new ArrayList<>();
    ClassModel type = layout.type;
    for (PortModel port : type.inputs) {
      add(parts, port.name(), ReactorShape.Role.INPUT, layout.widths[port.id()]);
    }
    for (PortModel port : type.outputs) {
      add(parts, port.name(), ReactorShape.Role.OUTPUT, layout.widths[port.id()]);
    }
    for (EventModel event : type.events) {
      add(
          parts,
          event.name(),
          event instanceof EventModel.OfTimer ? ReactorShape.Role.TIMER : ReactorShape.Role.ACTION,
          1);
    }
    for (StateModel variable : type.variables) {
      add(parts, variable.name(), ReactorShape.Role.VARIABLE, 1);
    }
    for (ParameterModel parameter : type.parameters) {
      add(parts, parameter.name(), ReactorShape.Role.PARAMETER, 1);
    }
    return parts;
  }

  private static void add(
      List<ReactorShape.Part> parts, String name, ReactorShape.Role role, int width) {
    ReactorShape.Part last = parts.isEmpty() ? null : parts.get(parts.size() - 1);
    if (width > 0) {
      parts.add(
          new ReactorShape.Part(name, role, last == null ? 0 : last.first() + last.width(), width));
    }
  }

  /** The handlers of its watchdogs come after its reactions. */
  private static List<ReactorShape.ReactionShape> reactionsOf(ClassModel type) {
    Map<Integer, String> names = new HashMap<>();
    for (PortReference port : type.namedPorts) {
      names.put(port.id(), port.declaration().name());
    }
    for (EventModel event : type.events) {
      names.put(event.id(), event.name());
    }
    List<ReactorShape.ReactionShape> reactions = new ArrayList<>();
    for (ReactionModel reaction : type.reactions) {
      List<String> reads = new ArrayList<>();
      for (ReactionModel.Use use : Iterables.concat(reaction.triggers(), reaction.sources())) {
        reads.add(requireNonNull(names.get(use.id())));
      }
      for (Lifecycle signal : Lifecycle.values()) {
        if ((reaction.signals() & SignalBits.of(signal)) != 0) {
          reads.add(signal.name().toLowerCase(Locale.ROOT));
        }
      }
      reactions.add(
          new ReactorShape.ReactionShape(reaction.toString(), reaction.isMutation(), reads));
    }
    for (EventModel event : type.events) {
      if (event instanceof EventModel.OfAction action && action.handler() != null) {
        reactions.add(new ReactorShape.ReactionShape(handlerName(event), false, List.of()));
      }
    }
    return reactions;
  }

  private static String handlerName(EventModel watchdog) {
    return "handler of " + watchdog.name();
  }

  /** The place of a watchdog's handler among the reactions of the shape. */
  int handlerOf(EventModel watchdog) {
    return shape
        .reactions()
        .indexOf(new ReactorShape.ReactionShape(handlerName(watchdog), false, List.of()));
  }
}
