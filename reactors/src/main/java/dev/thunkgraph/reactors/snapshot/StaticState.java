package dev.thunkgraph.reactors.snapshot;

import dev.thunkgraph.reactors.ProgramException;
import dev.thunkgraph.reactors.runtime.ExecutableProgram;
import dev.thunkgraph.reactors.state.MutableValues;
import dev.thunkgraph.reactors.state.SavedVariable;
import dev.thunkgraph.reactors.state.StaticVariables;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The part of a checkpoint that belongs to no instance. The static variables of {@code .lf} files
 * are saved. Of what other Java code captures or keeps in static fields, only a change is noted.
 *
 * <p>A checkpoint is taken even if some of this cannot be saved, so that no run fails over a
 * checkpoint that nobody wants. It is then refused when it is resumed.
 */
public final class StaticState {
  private static final String ADVICE =
      ". Keep such data as values and collections in a reactor's state, or mark the field @NotInput if no result depends on it";

  private final ExecutableProgram program;
  private final boolean isHosted;
  final StaticVariables variables;
  private boolean hasWarned;

  /**
   * @param isHosted whether the run is one of several that share the variables, each with its own
   *     snapshots
   */
  public StaticState(ExecutableProgram program, boolean isHosted) {
    this.program = program;
    this.isHosted = isHosted;
    this.variables = new StaticVariables(program.generatedLoaders(), program.classFinder());
  }

  /** Does some work while the static variables have this run's values. */
  public void inTurn(Runnable work) {
    try {
      variables.inTurn(work);
    } catch (StaticVariables.NotRestoredException e) {
      throw new ProgramException(e.getMessage() + ADVICE, e);
    }
  }

  SnapshotFormat.Statics save(MutableValues freezer) {
    List<SavedVariable> saved = variables.save(freezer);
    return new SnapshotFormat.Statics(
        isHosted
            ? saved.stream().filter(SavedVariable::hasChanged).map(StaticState::lost).toList()
            : saved,
        program.changedState());
  }

  private static SavedVariable lost(SavedVariable it) {
    return new SavedVariable(
        it.owner(), it.name(), it.initial(), Optional.empty(), "a federate has changed it");
  }

  private static Optional<String> whyLost(SnapshotFormat.Statics saved) {
    return saved.variables().stream()
        .filter(variable -> !variable.whyLost().isEmpty())
        .map(variable -> variable.title() + " cannot be restored: " + variable.whyLost() + ADVICE)
        .findFirst();
  }

  /** Says once for each run that a checkpoint will be refused. */
  void warnIfLost(SnapshotFormat.Statics saved) {
    Optional<String> reason = hasWarned ? Optional.empty() : whyLost(saved);
    if (reason.isPresent()) {
      hasWarned = true;
      System.err.println("thunkgraph: this checkpoint cannot be resumed, because " + reason.get());
    }
  }

  /**
   * Refuses a checkpoint that lacks some state, and initialises the classes that it had.
   *
   * @param onChange is told of each variable that has another initial value now
   */
  void check(SnapshotFormat.Statics saved, Consumer<String> onChange) {
    whyLost(saved)
        .ifPresent(
            reason -> {
              throw new ProgramException(reason);
            });
    Map<String, String> now = program.changedState();
    Stream.concat(saved.changed().keySet().stream(), now.keySet().stream())
        .filter(part -> !Objects.equals(saved.changed().get(part), now.get(part)))
        .findFirst()
        .ifPresent(
            part -> {
              throw new ProgramException(
                  part + " has changed while the program ran, and no checkpoint holds it" + ADVICE);
            });
    for (SavedVariable variable : saved.variables()) {
      if (attempt(() -> variables.startsDifferently(variable)) && !variable.hasChanged()) {
        onChange.accept(variable.title() + " has another initial value than at the checkpoint");
      }
    }
  }

  void beginRestore() {
    if (!isHosted) {
      variables.beginRestore();
    }
  }

  void restore(SnapshotFormat.Statics saved) {
    if (!isHosted) {
      var unused =
          attempt(
              () -> {
                variables.restore(saved.variables());
                return true;
              });
    }
  }

  Object valueOf(SnapshotFormat.HeldBy holder) {
    return attempt(() -> variables.valueOf(holder.owner(), holder.name()))
        .orElseThrow(
            () ->
                new ProgramException(
                    "the static variable "
                        + holder.name()
                        + ", whose object a reactor holds, is gone"));
  }

  private static <T> T attempt(Supplier<T> work) {
    try {
      return work.get();
    } catch (StaticVariables.NotRestoredException e) {
      throw new ProgramException(e.getMessage() + ADVICE, e);
    }
  }
}
