package dev.thunkgraph.reactors.runtime;

import static java.util.Objects.requireNonNull;

import dev.thunkgraph.reactors.printing.PrintCapture;
import dev.thunkgraph.reactors.state.MutableValues;
import dev.thunkgraph.reactors.state.ValueWeight;
import dev.thunkgraph.reactors.time.Ticks;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * All that one step of a pure reaction did, as data that the store can keep and a later step can
 * apply in the place of the body. An effect is a list: its kind, its numbers, and then any value.
 */
final class StepEffects {
  private static final String WRITE = "write";
  private static final String SCHEDULE = "schedule";
  private static final String ENTER = "enter";
  private static final String STOP = "stop";
  private static final String PRINT = "print";
  private static final String READ = "read";
  private static final String SET = "set";

  /** A variable's object was changed in place. */
  private static final String CHANGE = "change";

  private record Effect(String kind, long subject, long number, @Nullable Object value) {}

  private final List<Effect> effects = new ArrayList<>();

  void write(long endpoint, Object value) {
    effects.add(new Effect(WRITE, endpoint, 0, value));
  }

  void schedule(int event, long ticks, Object payload) {
    effects.add(new Effect(SCHEDULE, event, ticks, payload));
  }

  void enter(int mode, boolean byReset) {
    effects.add(new Effect(ENTER, mode, 0, byReset));
  }

  void stop() {
    effects.add(new Effect(STOP, 0, 0, true));
  }

  void print(PrintCapture.Printed printed) {
    effects.add(new Effect(PRINT, printed.isError() ? 1 : 0, 0, printed.content()));
  }

  void read(int variable) {
    effects.add(new Effect(READ, variable, 0, true));
  }

  void set(int variable, @Nullable Object value, boolean isInPlace) {
    effects.add(new Effect(isInPlace ? CHANGE : SET, variable, 0, value));
  }

  /** The payloads that it scheduled, in order. */
  List<Object> payloads() {
    return effects.stream()
        .filter(effect -> effect.kind.equals(SCHEDULE))
        .map(effect -> requireNonNull(effect.value))
        .toList();
  }

  /** Whether its values are within the limit of {@code weight}. */
  boolean addTo(ValueWeight weight) {
    return effects.stream().allMatch(effect -> weight.add(effect.value));
  }

  /**
   * The form that the store keeps.
   *
   * @throws IllegalArgumentException if one of its values could not be brought back
   */
  List<List<Object>> freeze() {
    List<List<Object>> frozen = new ArrayList<>();
    for (Effect effect : effects) {
      frozen.add(
          List.of(
              effect.kind,
              effect.subject,
              effect.number,
              new MutableValues().freeze(effect.value, new HashMap<>())));
    }
    return frozen;
  }

  /**
   * Undoes {@link #freeze}.
   *
   * @throws IllegalArgumentException if a class is gone or has changed
   */
  static StepEffects thaw(List<?> frozen, Function<String, Optional<Class<?>>> classes) {
    StepEffects thawed = new StepEffects();
    for (Object each : frozen) {
      List<?> effect = (List<?>) each;
      Object value =
          effect.get(3) == MutableValues.Nothing.NULL
              ? null
              : MutableValues.thaw(effect.get(3), classes);
      thawed.effects.add(
          new Effect((String) effect.get(0), (Long) effect.get(1), (Long) effect.get(2), value));
    }
    return thawed;
  }

  void applyTo(RunningStep step) {
    DefinedInstance instance = step.instance;
    for (Effect effect : effects) {
      int index = (int) effect.subject;
      switch (effect.kind) {
        case WRITE -> step.write(effect.subject, requireNonNull(effect.value));
        case SCHEDULE -> {
          EventSource action = instance.eventSources[index];
          long due =
              Ticks.sum(instance.timeIn(action.mode), Ticks.sum(action.delay, effect.number));
          instance.scheduleAction(action, due, requireNonNull(effect.value));
        }
        case ENTER -> {
          instance.requestMode(index, Boolean.TRUE.equals(effect.value));
          step.noteTransition(index, Boolean.TRUE.equals(effect.value));
        }
        case STOP -> {
          instance.run.requestStop();
          step.noteStop();
        }
        case PRINT -> new PrintCapture.Printed(index == 1, requireNonNull(effect.value)).print();
        case READ -> step.noteRead(index);
        case SET -> {
          instance.setVariable(index, effect.value);
          step.noteWritten(index);
        }
        default -> instance.setVariable(index, effect.value);
      }
    }
  }
}
