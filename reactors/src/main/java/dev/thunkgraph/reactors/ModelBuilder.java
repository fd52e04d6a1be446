package dev.thunkgraph.reactors;

import static java.util.Objects.requireNonNull;

import dev.thunkgraph.reactors.model.ChildModel;
import dev.thunkgraph.reactors.model.ClassModel;
import dev.thunkgraph.reactors.model.ConnectionModel;
import dev.thunkgraph.reactors.model.Delay;
import dev.thunkgraph.reactors.model.EventModel;
import dev.thunkgraph.reactors.model.ModeModel;
import dev.thunkgraph.reactors.model.ParameterModel;
import dev.thunkgraph.reactors.model.PortModel;
import dev.thunkgraph.reactors.model.PortReference;
import dev.thunkgraph.reactors.model.ReactionModel;
import dev.thunkgraph.reactors.model.SignalBits;
import dev.thunkgraph.reactors.model.StateModel;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Translates the sealed classes of a program into {@link ClassModel}s. Planning and running read
 * only those, so the declaration classes need no public accessors.
 */
final class ModelBuilder {
  private final ReachableClasses classes;
  private final Map<ReactorClass, ClassModel> models = new HashMap<>();

  private ModelBuilder(ReachableClasses classes) {
    this.classes = classes;
  }

  static Map<ReactorClass, ClassModel> build(ReachableClasses classes) {
    ModelBuilder builder = new ModelBuilder(classes);
    // Classes may contain each other, so all models exist before any is filled in.
    for (ReactorClass type : classes.all) {
      builder.models.put(
          type, new ClassModel(type, type.place, type.factory, type.initialMode, type.nextId()));
    }
    for (ReactorClass type : classes.all) {
      builder.fill(builder.modelOf(type), type);
    }
    return builder.models;
  }

  private ClassModel modelOf(ReactorClass type) {
    return requireNonNull(models.get(type));
  }

  private void fill(ClassModel model, ReactorClass type) {
    for (Element element : type.elements) {
      add(element, model);
    }
    for (Connection connection : type.connections) {
      model.connections.add(connection(connection));
    }
    for (Reaction<?> reaction : type.reactions) {
      model.reactions.add(reaction(reaction));
    }
    for (Mode mode : type.modes) {
      model.modes.add(new ModeModel(mode.name, mode.index, mode.isResumed));
    }
    for (Map.Entry<Port<?>, List<Port<?>>> declared : type.dependencies.entrySet()) {
      List<Integer> inputs = declared.getValue().stream().map(input -> input.id).toList();
      model.dependencies.add(new ClassModel.Dependency(declared.getKey().id, inputs));
    }
    for (ReactorClass created : type.created()) {
      model.created.add(modelOf(created));
    }
  }

  private void add(Element element, ClassModel model) {
    if (element instanceof Parameter<?> it) {
      model.parameters.add(
          new ParameterModel(it.name, it.index, it.type, classes.isStructural(it)));
    } else if (element instanceof Port<?> it) {
      addPort(it, model);
    } else if (element instanceof State<?> it) {
      model.variables.add(
          new StateModel(
              it.name,
              it.index,
              it.mode,
              it.type,
              it.resets,
              it.initial == null ? null : it::initialValue));
    } else if (element instanceof Timer it) {
      model.events.add(
          new EventModel.OfTimer(it.id, it.name, it.mode, delay(it.offset), delay(it.period)));
    } else if (element instanceof Action<?> it) {
      model.events.add(
          new EventModel.OfAction(
              it.id,
              it.name,
              it.mode,
              delay(it.delay),
              delayOrNull(it.spacing),
              it.policy,
              it.type,
              it.handler));
    } else {
      model.children.put(element.name, child((Child) element, model));
    }
  }

  private static void addPort(Port<?> port, ClassModel model) {
    model.namedPorts.add(reference(port));
    if (port.child == null) {
      PortModel own =
          new PortModel(
              port.id,
              port.name,
              port.isInput,
              port.type,
              width(port, port.width),
              value -> port.checked(value, port.type));
      (port.isInput ? model.inputs : model.outputs).add(own);
      model.portsByName.put(port.name, own);
    }
  }

  private ChildModel child(Child child, ClassModel owner) {
    boolean isRecursive =
        child.mode != Mode.NONE
            && child.mode != owner.initialMode
            && classes.reaches(child.type, child.owner);
    return new ChildModel(
        child.id,
        child.name,
        child.mode,
        owner,
        modelOf(child.type),
        child.width == null ? null : width(child, child.width),
        isRecursive,
        (parentParameters, bankIndex, onlyStructural) ->
            ParameterValues.of(
                child,
                bankIndex,
                parentParameters,
                parameter -> !onlyStructural || classes.isStructural(parameter)));
  }

  private static Function<Object[], Object> width(Element of, Expression<?> width) {
    return parameters ->
        Formula.evaluate(width, parameters, 0, () -> of.owner + ": the width of " + of);
  }

  private static ReactionModel reaction(Reaction<?> reaction) {
    int signals = 0;
    for (Trigger trigger : reaction.triggers) {
      signals |= trigger instanceof Lifecycle lifecycle ? SignalBits.of(lifecycle) : 0;
    }
    return new ReactionModel(
        reaction,
        reaction.index,
        reaction.mode,
        reaction.planMode(),
        reaction.isMutation,
        signals,
        uses(reaction.triggers),
        uses(reaction.sources),
        uses(reaction.effects),
        reaction.bodyToRun(),
        delayOrNull(reaction.deadline),
        reaction.handlerToRun());
  }

  private static List<ReactionModel.Use> uses(List<?> declared) {
    List<ReactionModel.Use> uses = new ArrayList<>(declared.size());
    for (Object each : declared) {
      if (each instanceof Element element) {
        uses.add(new ReactionModel.Use(element.id, element.mode, element instanceof Port));
      }
    }
    return uses;
  }

  static ConnectionModel connection(Connection connection) {
    return new ConnectionModel(
        connection,
        connection.mode,
        references(connection.from),
        references(connection.to),
        connection.delay == null ? null : new Delay(connection.delay::ticks, connection.isPhysical),
        connection.repeats,
        connection.place == null ? connection.owner.place : connection.place);
  }

  private static List<PortReference> references(List<Port<?>> ports) {
    List<PortReference> references = new ArrayList<>(ports.size());
    for (Port<?> port : ports) {
      references.add(reference(port));
    }
    return references;
  }

  static PortReference reference(Port<?> port) {
    int childId = port.child == null ? Element.UNDECLARED : port.child.id;
    return new PortReference(
        port, port.whole.id, childId, port.declared.id, port.channel, port.isInterleaved);
  }

  private static Delay delay(TimeExpression span) {
    return new Delay(span::ticks, false);
  }

  private static @Nullable Delay delayOrNull(@Nullable TimeExpression span) {
    return span == null ? null : delay(span);
  }
}
