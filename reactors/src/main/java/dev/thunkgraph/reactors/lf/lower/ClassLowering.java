package dev.thunkgraph.reactors.lf.lower;

import static java.util.Objects.requireNonNull;

import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.reactors.lf.javac.JavaType;
import dev.thunkgraph.reactors.lf.object.ClassVersions;
import dev.thunkgraph.reactors.lf.object.JsonMaps;
import dev.thunkgraph.reactors.lf.resolve.ReactionUses;
import dev.thunkgraph.reactors.lf.resolve.ReactorType;
import dev.thunkgraph.reactors.lf.resolve.Specialisation;
import dev.thunkgraph.reactors.lf.syntax.JavaText;
import dev.thunkgraph.reactors.lf.syntax.ReactorSyntaxReader;
import dev.thunkgraph.reactors.lf.syntax.SourcePosition;
import dev.thunkgraph.reactors.lf.syntax.SourceText;
import dev.thunkgraph.reactors.lf.syntax.Syntax;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Translates one {@link Specialisation} to a reactor class in the JSON form, and requests the Java
 * for its bodies and values.
 */
final class ClassLowering {
  private final Specialisation type;
  private final MethodRequests methods;
  private final ValueLowering values;
  private final ProgramLowering program;
  private final Map<String, Object> lowered;

  /** The generated classes that it uses, whose names hold the hashes of their sources. */
  private final List<String> code = new ArrayList<>();

  ClassLowering(Specialisation type, MethodRequests methods, ProgramLowering program) {
    this.type = type;
    this.methods = methods;
    this.values = new ValueLowering(methods, method -> code.add(method.unit().name));
    this.program = program;
    this.lowered = at(type.definition.syntax.name().place());
  }

  private static Map<String, Object> at(SourcePosition place) {
    return JsonMaps.object("at", place.toString());
  }

  /** The class as JSON. The names of its bodies are filled in once those have been compiled. */
  Map<String, Object> lower() {
    type.named.values().forEach(this::declare);
    for (Specialisation.Part part : type.unnamed) {
      if (part.member() instanceof Syntax.Connection connection) {
        JsonMaps.list(scopeOf(part), "connections").add(connection(connection, part.owner()));
      } else {
        JsonMaps.list(lowered, "reactions").add(reaction((Syntax.Reaction) part.member(), part));
      }
    }
    Syntax.Native implementation = type.definition.syntax.implementation();
    if (implementation != null) {
      implement(implementation);
    }
    if (!type.methods.isEmpty()) {
      methods.add(type, type.definition, BodyWriter::methods, null);
    }
    return lowered;
  }

  private void implement(Syntax.Native implementation) {
    JsonMaps.flag(lowered, "pure", implementation.isPure());
    methods.add(
        type,
        implementation,
        view -> FactoryWriter.write(view, implementation.factory()),
        method -> {
          lowered.put("native", method.member());
          code.add(method.unit().name);
        });
    List<String> inputs =
        type.ports().keySet().stream()
            .filter(name -> requireNonNull(type.ports().get(name)).isInput())
            .toList();
    for (Specialisation.Part part : type.named.values()) {
      if (part.member() instanceof Syntax.Port port && !port.isInput()) {
        List<SourceText> given = port.dependsOn();
        for (SourceText input : given == null ? List.<SourceText>of() : given) {
          if (!inputs.contains(input.text())) {
            throw input.error(type.name() + " has no input " + input + ", only " + inputs);
          }
        }
        JsonMaps.member(lowered, "dependsOn")
            .put(
                port.name().text(),
                given == null ? inputs : given.stream().map(SourceText::text).toList());
      }
    }
  }

  /**
   * Sets the class's version: the declared one, or that of its generated code once that has been
   * compiled.
   */
  void setVersion(Tree classPath) {
    String declared = type.definition.syntax.version();
    lowered.put("version", declared != null ? declared : ClassVersions.of(code, classPath));
  }

  private Map<String, Object> scopeOf(Specialisation.Part part) {
    return part.mode() == null
        ? lowered
        : JsonMaps.member(JsonMaps.member(lowered, "modes"), part.mode());
  }

  private void declare(Specialisation.Part part) {
    SourceText name = ((Syntax.Named) part.member()).name();
    Map<String, Object> json = at(name.place());
    JsonMaps.member(scopeOf(part), describe(part, name.text(), json)).put(name.text(), json);
  }

  /** Fills in the JSON of a member, and returns the key that members of its kind stand under. */
  private String describe(Specialisation.Part part, String name, Map<String, Object> json) {
    Syntax.Member member = part.member();
    Specialisation owner = part.owner();
    if (member instanceof Syntax.Parameter it) {
      json.put("type", owner.valueType(it.type()).erased());
      if (it.byDefault() != null) {
        json.put(
            "default",
            values.lower(
                owner,
                it.byDefault(),
                new ValueLowering.Target(name, in -> in.valueType(it.type()), name, false)));
      }
      return "parameters";
    }
    if (member instanceof Syntax.Port it) {
      json.put("type", owner.typeOf(it.type()).erased());
      if (it.width() != null) {
        json.put("width", values.width(owner, it.width(), name));
      }
      return it.isInput() ? "inputs" : "outputs";
    }
    if (member instanceof Syntax.State it) {
      state(it, owner, json);
      return "state";
    }
    if (member instanceof Syntax.Timer it) {
      times(it.times(), List.of("offset", "period"), owner, name, json);
      return "timers";
    }
    if (member instanceof Syntax.Action it) {
      json.put("type", owner.typeOf(it.type()).erased());
      JsonMaps.flag(json, "physical", it.isPhysical());
      times(it.times(), List.of("delay", "spacing"), owner, name, json);
      if (it.policy() != null) {
        json.put("policy", it.policy());
      }
      return "actions";
    }
    if (member instanceof Syntax.Watchdog it) {
      watchdog(it, part, json);
      return "actions";
    }
    if (member instanceof Syntax.Child it) {
      child(it, owner, json);
      return "children";
    }
    JsonMaps.flag(json, "initial", ((Syntax.Mode) member).isInitial());
    return "modes";
  }

  private void watchdog(
      Syntax.Watchdog watchdog, Specialisation.Part part, Map<String, Object> json) {
    String name = watchdog.name().text();
    json.put("type", "void");
    json.put("delay", values.time(part.owner(), watchdog.timeout(), name));
    Syntax.Reaction handler = watchdog.handler();
    Map<String, Object> lowered = JsonMaps.member(json, "watchdog");
    JsonMaps.unlessEmpty(lowered, "effects", effectsOf(new ReactionUses(part.owner(), handler)));
    if (!JavaText.isBlank(handler.body().text())) {
      body(part, handler, handler.body(), name, Map.of(), lowered);
    }
  }

  private static List<String> effectsOf(ReactionUses uses) {
    List<String> effects = new ArrayList<>(uses.effects);
    uses.transitions.forEach((mode, kind) -> effects.add(kind + "(" + mode + ")"));
    return effects;
  }

  private void times(
      List<Syntax.Value> times,
      List<String> keys,
      Specialisation owner,
      String name,
      Map<String, Object> json) {
    for (int i = 0; i < times.size(); i++) {
      json.put(keys.get(i), values.time(owner, times.get(i), name));
    }
  }

  /** With no initial value it starts as a Java field does, but a time starts at 0. */
  private void state(Syntax.State state, Specialisation owner, Map<String, Object> json) {
    JavaType valueType = owner.valueType(state.type());
    json.put("type", valueType.erased());
    Syntax.Value initial = state.initial();
    if (initial == null && (valueType.isPrimitive() || valueType.equals(JavaType.TIME))) {
      initial = new Syntax.Literal(valueType.is("boolean") ? "false" : "0", state.name().place());
    }
    if (initial != null && (valueType.isPrimitive() || !ValueLowering.isNull(initial))) {
      json.put(
          "initial",
          values.lower(
              owner,
              initial,
              ValueLowering.Target.of(state.name().text(), in -> in.valueType(state.type()))));
    }
    JsonMaps.flag(json, "reset", state.resets());
  }

  private void child(Syntax.Child child, Specialisation owner, Map<String, Object> json) {
    ReactorType inner = owner.use(child.type());
    json.put("class", program.nameOf(inner, child.name().place()));
    if (child.width() != null) {
      json.put("width", values.width(owner, child.width(), child.name().text()));
    }
    Map<String, Object> arguments = new LinkedHashMap<>();
    for (Syntax.Argument argument : child.arguments()) {
      String name = argument.name().text();
      if (!inner.parameters().containsKey(name)) {
        throw argument
            .name()
            .error(
                inner.title()
                    + " has no parameter "
                    + name
                    + ", only "
                    + inner.parameters().keySet());
      }
      ValueLowering.Target target =
          new ValueLowering.Target(
              name,
              in -> requireNonNull(in.use(child.type()).parameters().get(name)).type(),
              null,
              child.width() != null);
      if (arguments.put(name, values.lower(owner, argument.value(), target)) != null) {
        throw argument.name().error("the argument " + name + " is given twice");
      }
    }
    inner
        .parameters()
        .forEach(
            (name, parameter) -> {
              if (name.equals(ReactorSyntaxReader.BANK_INDEX) && child.width() != null) {
                arguments.putIfAbsent(name, JsonMaps.object("bankIndex", true));
              } else if (parameter.isRequired() && !arguments.containsKey(name)) {
                throw child
                    .name()
                    .error(
                        "the parameter "
                            + name
                            + " of "
                            + inner.title()
                            + " has no default, so it needs an argument");
              }
            });
    if (!arguments.isEmpty()) {
      json.put("arguments", arguments);
    }
  }

  private Map<String, Object> connection(Syntax.Connection connection, Specialisation owner) {
    Map<String, Object> json = at(connection.place());
    json.put("from", ends(connection.from(), owner));
    json.put("to", ends(connection.to(), owner));
    checkTypeArguments(connection, owner);
    if (connection.delay() != null) {
      json.put("after", values.time(owner, connection.delay(), "after"));
    }
    JsonMaps.flag(json, "repeat", connection.repeats());
    JsonMaps.flag(json, "physical", connection.isPhysical());
    return json;
  }

  private static List<String> ends(List<Syntax.Reference> ends, Specialisation owner) {
    ends.forEach(owner::port);
    return ends.stream()
        .map(end -> end.wrapper() == null ? end.toString() : "interleaved(" + end + ")")
        .toList();
  }

  /**
   * Checks that connected ports have the same type arguments, since the runtime checks only their
   * erasures. It can do so only where widths do not decide which ports meet.
   */
  private static void checkTypeArguments(Syntax.Connection connection, Specialisation owner) {
    List<Syntax.Reference> from = connection.from();
    List<Syntax.Reference> to = connection.to();
    boolean isPlain =
        Stream.concat(from.stream(), to.stream()).noneMatch(end -> hasWidth(end, owner));
    if (from.size() == 1 || to.size() == 1 || (isPlain && from.size() == to.size())) {
      for (int i = 0; i < Math.max(from.size(), to.size()); i++) {
        Syntax.Reference source = from.get(i % from.size());
        Syntax.Reference target = to.get(i % to.size());
        JavaType sent = owner.port(source).type();
        JavaType taken = owner.port(target).type();
        boolean areComparable =
            sent.name().equals(taken.name())
                && !taken.arguments().isEmpty()
                && !taken.source().contains("?");
        if (areComparable && !sent.arguments().isEmpty() && !sent.equals(taken)) {
          throw connection
              .place()
              .error(
                  source
                      + " carries "
                      + sent
                      + ", but is connected to "
                      + target
                      + ", which takes "
                      + taken);
        }
      }
    }
  }

  private static boolean hasWidth(Syntax.Reference end, Specialisation owner) {
    return owner.port(end).isMultiport()
        || (owner.find(end.name()).member() instanceof Syntax.Child child && child.width() != null);
  }

  private Map<String, Object> reaction(Syntax.Reaction reaction, Specialisation.Part part) {
    ReactionUses uses = new ReactionUses(part.owner(), reaction);
    Map<String, String> creates = new LinkedHashMap<>();
    uses.creates.forEach(
        (name, created) -> creates.put(name, program.nameOf(created, reaction.label().place())));
    Map<String, Object> json = at(reaction.label().place());
    if (part.mode() != null) {
      json.put("mode", part.mode());
    }
    JsonMaps.flag(json, "mutation", reaction.isMutation());
    JsonMaps.flag(json, "pure", reaction.isPure());
    json.put("triggers", List.copyOf(uses.triggers));
    JsonMaps.unlessEmpty(json, "sources", uses.sources);
    JsonMaps.unlessEmpty(json, "effects", effectsOf(uses));
    JsonMaps.unlessEmpty(json, "creates", creates.values());
    String label = reaction.label().text();
    if (!JavaText.isBlank(reaction.body().text())) {
      body(part, reaction, reaction.body(), label, creates, json);
    }
    Syntax.Deadline deadline = reaction.deadline();
    if (deadline != null) {
      Map<String, Object> handler = JsonMaps.member(json, "deadline");
      handler.put("within", values.time(part.owner(), deadline.within(), "deadline"));
      body(part, reaction, deadline.handler(), label + "_deadline", creates, handler);
    }
    return json;
  }

  private void body(
      Specialisation.Part part,
      Syntax.Reaction reaction,
      SourceText body,
      String label,
      Map<String, String> creates,
      Map<String, Object> json) {
    methods.add(
        part.owner(),
        body,
        view -> BodyWriter.reaction(view, reaction, part.mode(), body, label),
        method -> {
          json.put("body", method.member());
          JsonMaps.unlessEmpty(
              json,
              "with",
              method.with().stream().map(name -> creates.getOrDefault(name, name)).toList());
          code.add(method.unit().name);
        });
  }
}
