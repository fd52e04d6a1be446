package dev.thunkgraph.reactors.json;

import static java.util.Objects.requireNonNullElse;

import dev.thunkgraph.reactors.Action;
import dev.thunkgraph.reactors.Child;
import dev.thunkgraph.reactors.Connection;
import dev.thunkgraph.reactors.Expression;
import dev.thunkgraph.reactors.Parameter;
import dev.thunkgraph.reactors.Port;
import dev.thunkgraph.reactors.ProgramException;
import dev.thunkgraph.reactors.ReactorClass;
import dev.thunkgraph.reactors.Scope;
import dev.thunkgraph.reactors.State;
import dev.thunkgraph.reactors.time.Ticks;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Declares one reactor class from its JSON, in two passes: first its parameters and ports, which
 * other classes refer to, and then the rest.
 */
final class ClassJsonReader {
  private static final List<String> OF_A_MODE =
      List.of("initial", "state", "timers", "actions", "children", "connections");
  private static final List<String> OF_A_CLASS =
      List.of(
          "parameters",
          "inputs",
          "outputs",
          "state",
          "timers",
          "actions",
          "children",
          "connections",
          "modes",
          "reactions",
          "dependsOn",
          "native",
          "external",
          "pure",
          "version");

  private static final Pattern PORT =
      Pattern.compile("(?:interleaved\\(([^()\\[]*)\\)|([^()\\[]*))(?:\\[(\\d{1,9})])?");

  final ReactorClass type;
  final JavaNames java;
  private final LocatedJson node;
  private final Map<String, ReactorClass> classes;

  ClassJsonReader(
      String name, LocatedJson node, Map<String, ReactorClass> classes, JavaNames java) {
    this.type = node.declare(() -> new ReactorClass(name));
    this.node = node.allow(OF_A_CLASS);
    this.classes = classes;
    this.java = java;
  }

  void readInterface() {
    node.members("parameters").forEach((name, it) -> it.declare(() -> parameter(name, it)));
    node.members("inputs").forEach((name, it) -> it.declare(() -> port(name, it, true)));
    node.members("outputs").forEach((name, it) -> it.declare(() -> port(name, it, false)));
    node.members("dependsOn")
        .forEach(
            (output, inputs) -> {
              Port<?>[] ports = ports(inputs).toArray(new Port<?>[0]);
              inputs.declare(() -> type.dependsOn(port(output, inputs), ports));
            });
  }

  void readContents() {
    Map<Scope, LocatedJson> scopes = new LinkedHashMap<>();
    scopes.put(type, node);
    node.members("modes")
        .forEach(
            (name, it) -> {
              boolean isInitial = it.allow(OF_A_MODE).flag("initial");
              scopes.put(
                  it.declare(() -> isInitial ? type.initialMode(name) : type.mode(name)), it);
            });
    scopes.forEach(this::readScope);
    scopes.forEach(
        (scope, of) ->
            of.items("connections").forEach(it -> it.declare(() -> connection(scope, it))));
    for (LocatedJson reaction : node.items("reactions")) {
      reaction.declare(() -> new ReactionJsonReader(this, reaction).read());
    }
    for (LocatedJson scope : scopes.values()) {
      scope
          .members("actions")
          .forEach(
              (name, it) -> {
                if (has(it, "watchdog")) {
                  it.declare(
                      () ->
                          new ReactionJsonReader(this, it.get("watchdog"))
                              .readHandler((Action<?>) named(name)));
                }
              });
    }
    node.find("native").ifPresent(it -> it.declare(() -> type.implementedBy(java.method(it))));
    node.find("version").ifPresent(it -> type.version(it.text()));
    if (node.flag("external")) {
      type.external();
    }
    if (node.flag("pure")) {
      type.pure();
    }
    type.at(node.place());
  }

  private void readScope(Scope scope, LocatedJson of) {
    of.members("state").forEach((name, it) -> it.declare(() -> state(scope, name, it)));
    of.members("timers")
        .forEach(
            (name, it) -> {
              it.allow("offset", "period");
              it.declare(() -> scope.timer(name, time(it, "offset"), time(it, "period")));
            });
    of.members("actions").forEach((name, it) -> it.declare(() -> action(scope, name, it)));
    of.members("children").forEach((name, it) -> it.declare(() -> child(scope, name, it)));
  }

  /** A declaration with nothing but a type may be just that type. */
  private Class<Object> typeOf(LocatedJson declaration, String... otherKeys) {
    if (declaration.isText()) {
      return java.type(declaration);
    }
    List<String> keys = new ArrayList<>(List.of(otherKeys));
    keys.add(0, "type");
    return java.type(declaration.allow(keys).get("type"));
  }

  private static boolean has(LocatedJson declaration, String key) {
    return declaration.isObject() && declaration.find(key).isPresent();
  }

  private Parameter<?> parameter(String name, LocatedJson it) {
    Class<Object> valueType = typeOf(it, "default");
    return has(it, "default")
        ? type.parameterFrom(name, valueType, expression(it.get("default")))
        : type.parameter(name, valueType);
  }

  private Port<?> port(String name, LocatedJson it, boolean isInput) {
    Class<Object> valueType = typeOf(it, "width");
    Expression<?> width = has(it, "width") ? expression(it.get("width")) : Expression.of(1);
    return isInput ? type.input(name, valueType, width) : type.output(name, valueType, width);
  }

  private State<?> state(Scope scope, String name, LocatedJson it) {
    Class<Object> valueType = typeOf(it, "initial", "reset");
    State<Object> state =
        has(it, "initial")
            ? scope.stateFrom(name, valueType, expression(it.get("initial")))
            : scope.state(name, valueType);
    return it.isObject() && it.flag("reset") ? state.resets() : state;
  }

  private Action<?> action(Scope scope, String name, LocatedJson it) {
    Class<Object> valueType = typeOf(it, "physical", "delay", "spacing", "policy", "watchdog");
    if (it.isText()) {
      return scope.action(name, valueType);
    }
    Action<Object> action =
        it.flag("physical") ? scope.physicalAction(name, valueType) : scope.action(name, valueType);
    action.delay(time(it, "delay"));
    if (has(it, "spacing") || has(it, "policy")) {
      action.spacing(
          time(it.get("spacing")),
          it.find("policy").map(ClassJsonReader::policy).orElse(Action.Policy.DEFER));
    }
    return action;
  }

  private static Action.Policy policy(LocatedJson name) {
    for (Action.Policy policy : Action.Policy.values()) {
      if (policy.name().toLowerCase(Locale.ROOT).equals(name.text())) {
        return policy;
      }
    }
    throw name.error("the policy must be defer, drop, replace or update");
  }

  private Child child(Scope scope, String name, LocatedJson it) {
    if (it.isText()) {
      return scope.child(name, reactor(it));
    }
    ReactorClass inner = reactor(it.allow("class", "width", "arguments").get("class"));
    Child child =
        has(it, "width")
            ? scope.bank(name, inner, expression(it.get("width")))
            : scope.child(name, inner);
    it.members("arguments")
        .forEach(
            (key, value) -> {
              if (!(inner.find(key).orElse(key) instanceof Parameter<?> parameter)) {
                throw it.error(
                    type + ": " + name + " is a " + inner + ", which has no parameter " + key);
              }
              child.with(parameter, expression(value));
            });
    return child;
  }

  private Connection connection(Scope scope, LocatedJson it) {
    it.allow("from", "to", "after", "repeat", "physical");
    Connection connection = scope.connect(ports(it.get("from")), ports(it.get("to")));
    it.find("after").ifPresent(after -> connection.after(time(after)));
    if (it.flag("physical")) {
      connection.physical();
    }
    return (it.flag("repeat") ? connection.repeated() : connection).at(it.place());
  }

  ReactorClass reactor(LocatedJson name) {
    ReactorClass found = classes.get(name.text());
    if (found == null) {
      throw name.error(type + ": there is no reactor class " + name.text());
    }
    return found;
  }

  private List<Port<?>> ports(LocatedJson names) {
    List<Port<?>> ports = new ArrayList<>();
    names.items().forEach(name -> ports.add(port(name.text(), name)));
    return ports;
  }

  /**
   * Such as {@code in}, {@code child.out}, {@code bank.out[3]} or {@code interleaved(bank.out)}.
   */
  private Port<?> port(String name, LocatedJson place) {
    if (name.indexOf('(') < 0 && name.indexOf('[') < 0 && named(name) instanceof Port<?> plain) {
      return plain;
    }
    Matcher parts = PORT.matcher(name);
    if (!parts.matches()
        || !(named(requireNonNullElse(parts.group(1), parts.group(2))) instanceof Port<?> whole)) {
      throw place.error(type + ": " + name + " is not a port");
    }
    Port<?> port = parts.group(1) != null ? whole.interleaved() : whole;
    return parts.group(3) != null ? port.channel(Integer.parseInt(parts.group(3))) : port;
  }

  /** What the class declares under a name, a port of a child, or else a reactor class. */
  Object named(String name) {
    int dot = name.indexOf('.');
    if (dot > 0 && type.find(name.substring(0, dot)).orElse(name) instanceof Child child) {
      return child.port(name.substring(dot + 1), Object.class);
    }
    Object found = type.find(name).orElse(classes.get(name));
    if (found == null) {
      throw new ProgramException(type + ": it declares nothing named " + name);
    }
    return found;
  }

  private Expression<?> time(LocatedJson owner, String key) {
    return has(owner, key) ? time(owner.get(key)) : Expression.of(0L);
  }

  /** An expression in which a string is a time. */
  Expression<?> time(LocatedJson time) {
    return time.isText() ? Expression.of(Ticks.parseValue(time.text())) : expression(time);
  }

  private Expression<?> expression(LocatedJson it) {
    if (!it.isObject()) {
      return Expression.of(it.literal());
    }
    if (has(it, "parameter")) {
      LocatedJson name = it.allow("parameter").get("parameter");
      if (!(type.find(name.text()).orElse(name) instanceof Parameter<?> parameter)) {
        throw new ProgramException(
            type + ": it has no parameter " + name.text() + " at this point");
      }
      return parameter;
    }
    if (has(it, "time")) {
      return Expression.of(Duration.ofNanos(Ticks.parseValue(it.allow("time").get("time").text())));
    }
    if (has(it, "call")) {
      List<Expression<?>> operands = new ArrayList<>();
      it.allow("call", "with").items("with").forEach(operand -> operands.add(expression(operand)));
      return Expression.call(java.method(it.get("call")), operands, it.place());
    }
    if (!it.allow("parameter", "time", "call", "bankIndex").flag("bankIndex")) {
      throw it.error("an expression has one of parameter, time, call and bankIndex");
    }
    return Expression.bankIndex();
  }
}
