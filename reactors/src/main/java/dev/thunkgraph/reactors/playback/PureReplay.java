package dev.thunkgraph.reactors.playback;

import static java.util.Objects.requireNonNull;

import dev.thunkgraph.graph.Content;
import dev.thunkgraph.graph.Rewrite;
import dev.thunkgraph.graph.steps.CellValue;
import dev.thunkgraph.graph.steps.ReactorShape;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.reactors.model.ClassModel;
import dev.thunkgraph.reactors.runtime.ClassProfile;
import dev.thunkgraph.reactors.runtime.DetachedInstance;
import dev.thunkgraph.reactors.runtime.ExecutableProgram;
import dev.thunkgraph.reactors.runtime.RunState;
import dev.thunkgraph.reactors.state.MutableValues;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds values that the record lacks by running the steps of pure reactors again, as a {@link
 * Playback} comes to them. It runs a step only if it gave such a value, the program still has its
 * code, and all that it saw is known.
 */
final class PureReplay {
  private final ExecutableProgram program;
  private final RunState run;
  private final Function<String, Optional<Class<?>>> classes;
  private final Map<Hash, Optional<ClassModel>> types = new HashMap<>();
  private final Map<PlayedInstance, Optional<DetachedInstance>> instances = new HashMap<>();

  /** A value that a step needs is neither recorded nor replayed. */
  private static final class Unknown extends Exception {
    private static final long serialVersionUID = 1;

    Unknown() {
      super(null, null, false, false);
    }
  }

  PureReplay(ExecutableProgram program, Content content) {
    this.program = program;
    this.run = DetachedInstance.newRun(program, content);
    this.classes = program.classFinder();
  }

  void accept(Played played) {
    if (played instanceof PlayedStep step
        && step.instance.shape.code() != null
        && (Stream.concat(step.set.stream(), step.scheduled.stream())
                .anyMatch(Assignment::isUnrecorded)
            || hasMutablePayload(step))
        && !replay(step)) {
      // Another variable may hold an object that the step has changed.
      for (int cell = step.instance.firstVariable; cell < step.instance.firstParameter; cell++) {
        Assignment variable = step.instance.cells[cell];
        if (variable != null && variable.isUnrecorded()) {
          variable.object = null;
        }
      }
    }
  }

  /** The step may change a variable through it. */
  private static boolean hasMutablePayload(PlayedStep step) {
    return step.inputs(true).stream()
        .anyMatch(input -> input.isAction() && input.value.form() != CellValue.Form.IMMUTABLE);
  }

  private boolean replay(PlayedStep step) {
    Rewrite.Reacted.Ending ending = step.rewrite.ending();
    boolean isRepeatable =
        !step.reaction().isMutation()
            && (ending == Rewrite.Reacted.Ending.RETURNED
                || ending == Rewrite.Reacted.Ending.REUSED);
    DetachedInstance instance =
        isRepeatable ? instances.computeIfAbsent(step.instance, this::detach).orElse(null) : null;
    if (instance == null) {
      return false;
    }
    try {
      prepare(step, instance);
      List<Object> payloads =
          instance.run(
              step.tag, step.rewrite.reaction(), step.rewrite.signals(), step.rewrite.isLate());
      for (int i = 0; i < step.scheduled.size(); i++) {
        step.scheduled.get(i).object = payloads.get(i);
      }
      for (Assignment made : step.set) {
        made.object =
            made.instance == step.instance && made.cell >= step.instance.firstVariable
                ? instance.variable(made.cell - step.instance.firstVariable)
                : instance.valueAt(endpointOf(made, step, instance));
      }
      return true;
    } catch (Exception cannotBeReplayed) {
      return false;
    }
  }

  private void prepare(PlayedStep step, DetachedInstance instance) throws Unknown {
    instance.clear();
    for (Assignment input : step.inputs(true)) {
      instance.fill(endpointOf(input, step, instance), requireNonNull(objectOf(input)));
    }
    step.rewrite.variablesRead().stream().forEach(index -> instance.setVariable(index, null));
    for (Assignment variable : step.variables) {
      instance.setVariable(variable.cell - step.instance.firstVariable, objectOf(variable));
    }
  }

  private static long endpointOf(Assignment port, PlayedStep step, DetachedInstance instance)
      throws Unknown {
    return instance
        .endpoint(port.instance == step.instance ? null : port.instance.name, port.cell)
        .orElseThrow(Unknown::new);
  }

  /** Null for a cell with no value. */
  private @Nullable Object objectOf(Assignment assignment) throws Unknown {
    if (assignment.isAction()
        && assignment.cause instanceof Assignment scheduled
        && scheduled.object != null) {
      // Unlike the recorded copy, it is the object that a variable may hold too.
      return scheduled.object;
    }
    Assignment holder = assignment.holder();
    Value value = holder.value.value();
    if (holder.object == null && value != null) {
      holder.object =
          MutableValues.thaw(value.bind(classes).orElseThrow(Unknown::new).get(), classes);
    }
    if (holder.object == null && holder.value.form() != CellValue.Form.EMPTY) {
      throw new Unknown();
    }
    return holder.object;
  }

  private Optional<DetachedInstance> detach(PlayedInstance played) {
    Optional<ClassModel> type =
        types.computeIfAbsent(requireNonNull(played.shape.code()), code -> find(played.shape));
    if (type.isEmpty()) {
      return Optional.empty();
    }
    try {
      Object[] parameters = new Object[played.cells.length - played.firstParameter];
      for (int i = 0; i < parameters.length; i++) {
        parameters[i] =
            requireNonNull(objectOf(requireNonNull(played.cells[played.firstParameter + i])));
      }
      return Optional.of(
          new DetachedInstance(run, type.get(), played.path(), played.bankIndex, parameters));
    } catch (Unknown | IllegalArgumentException unknown) {
      return Optional.empty();
    }
  }

  private Optional<ClassModel> find(ReactorShape shape) {
    return program.classes().stream()
        .filter(type -> type.name.equals(shape.name()))
        .filter(
            type -> Objects.equals(ClassProfile.codeOf(program.identitiesOf(type)), shape.code()))
        .findFirst();
  }
}
