package dev.thunkgraph.reactors;

import com.google.common.base.CharMatcher;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The definition of a kind of reactor. It takes declarations, on one thread, until a {@link
 * Program} is made of it.
 *
 * <pre>{@code
 * ReactorClass doubler = new ReactorClass("Doubler");
 * Port<Long> in = doubler.input("in", Long.class);
 * Port<Long> out = doubler.output("out", Long.class);
 * doubler.reaction(in).writes(out).runs(r -> r.set(out, 2 * r.get(in)));
 * }</pre>
 *
 * <p>A declaration that cannot be right throws a {@link ProgramException}.
 */
public final class ReactorClass extends Scope {
  private static final Expression<Integer> ONE = Expression.of(1);
  private static final Set<String> RESERVED = Set.of("startup", "reset", "shutdown");

  final String name;

  /** Each named element and mode. */
  final Map<String, Object> names = new HashMap<>();

  /** By id, less 1. */
  final List<Element> elements = new ArrayList<>();

  final List<Parameter<?>> parameters = new ArrayList<>();
  final List<Port<?>> inputs = new ArrayList<>();
  final List<Port<?>> outputs = new ArrayList<>();
  final List<State<?>> variables = new ArrayList<>();

  /** Its timers and actions. */
  final List<Element> events = new ArrayList<>();

  final List<Child> children = new ArrayList<>();
  final List<Connection> connections = new ArrayList<>();
  final List<Reaction<?>> reactions = new ArrayList<>();
  final List<Mode> modes = new ArrayList<>();

  /** The inputs that each output is declared to depend on. */
  final Map<Port<?>, List<Port<?>>> dependencies = new LinkedHashMap<>();

  int initialMode = Mode.NONE;
  Reactor.@Nullable Factory factory;
  @Nullable String version;
  boolean isPure;
  boolean hasWatchdogs;

  /** What the messages of its errors start with. */
  String place = "";

  private volatile boolean isSealed;

  public ReactorClass(String name) {
    if (name.isBlank() || CharMatcher.javaIsoControl().matchesAnyOf(name)) {
      throw new ProgramException("a reactor class needs a name on one line");
    }
    this.name = name;
  }

  public String name() {
    return name;
  }

  /** A parameter that each instance must be given. */
  public <T> Parameter<T> parameter(String name, Class<? super T> type) {
    return addParameter(name, type, null);
  }

  public <T> Parameter<T> parameter(String name, Class<? super T> type, T byDefault) {
    return parameterFrom(name, type, Expression.of(byDefault));
  }

  /** The default may use the parameters before it. */
  public <T> Parameter<T> parameterFrom(
      String name, Class<? super T> type, Expression<? extends T> byDefault) {
    checkVariables(byDefault, "the default of " + name, false);
    return addParameter(name, type, byDefault);
  }

  private <T> Parameter<T> addParameter(
      String name, Class<?> type, @Nullable Expression<?> byDefault) {
    Parameter<T> parameter = declare(new Parameter<>(this, name, nextId(), type, byDefault));
    parameters.add(parameter);
    return parameter;
  }

  public <T> Port<T> input(String name, Class<? super T> type) {
    return input(name, type, ONE);
  }

  public <T> Port<T> input(String name, Class<? super T> type, Expression<?> width) {
    return addPort(name, type, true, width);
  }

  public <T> Port<T> output(String name, Class<? super T> type) {
    return output(name, type, ONE);
  }

  public <T> Port<T> output(String name, Class<? super T> type, Expression<?> width) {
    return addPort(name, type, false, width);
  }

  private <T> Port<T> addPort(String name, Class<?> type, boolean isInput, Expression<?> width) {
    checkVariables(width, "the width of " + name, false);
    Port<T> port = declare(new Port<>(this, name, nextId(), type, isInput, width));
    (isInput ? inputs : outputs).add(port);
    return port;
  }

  /** The mode that each instance starts in. */
  public Mode initialMode(String name) {
    if (initialMode != Mode.NONE) {
      throw error("both " + modes.get(initialMode) + " and " + name + " are initial modes");
    }
    Mode mode = mode(name);
    initialMode = mode.index;
    return mode;
  }

  public Mode mode(String name) {
    Mode mode = new Mode(this, name, modes.size());
    claim(name, mode);
    modes.add(mode);
    return mode;
  }

  /**
   * Adds to its causality interface: {@code output} may depend on these inputs within a tag. That
   * is how a class makes room for its mutations, and all that is known of a native one.
   */
  public ReactorClass dependsOn(Port<?> output, Port<?>... inputs) {
    checkOpen();
    if (!outputs.contains(output) || !this.inputs.containsAll(List.of(inputs))) {
      throw error(output + " must be an output of its own, and " + List.of(inputs) + " its inputs");
    }
    dependencies.computeIfAbsent(output, port -> new ArrayList<>()).addAll(List.of(inputs));
    return this;
  }

  /** Makes it native: it has only parameters and ports, and instances implement the ABI. */
  public ReactorClass implementedBy(Reactor.Factory factory) {
    checkOpen();
    this.factory = factory;
    return this;
  }

  /** As {@link #implementedBy(Reactor.Factory)}, by a static method that takes the host. */
  public ReactorClass implementedBy(Method factory) {
    return implementedBy(StaticMethods.factory(factory));
  }

  /** Says where it is declared, such as {@code Ping.lf:3:1}, for the messages of errors. */
  public ReactorClass at(String place) {
    this.place = place + ": ";
    return this;
  }

  /**
   * Makes it a mere interface: parameters, ports and {@link #dependsOn}. A program that has it can
   * be checked, but not run.
   */
  public ReactorClass external() {
    return implementedBy(new External(name));
  }

  private record External(String name) implements Reactor.Factory {
    @Override
    public Reactor instantiate(Reactor.Host host) {
      throw new ProgramException(name + " is external: only its interface is known");
    }
  }

  /** Declares all of its reactions {@linkplain Reaction#pure pure}, or its native code. */
  public ReactorClass pure() {
    checkOpen();
    isPure = true;
    return this;
  }

  /** Stands in for the fingerprints of its code, as an operator's version does. */
  public ReactorClass version(String version) {
    checkOpen();
    this.version = version;
    return this;
  }

  /** The parameter, port, state, timer, action, child or mode of this name. */
  public Optional<Object> find(String name) {
    return Optional.ofNullable(names.get(name));
  }

  public List<Port<?>> inputs() {
    return List.copyOf(inputs);
  }

  public List<Port<?>> outputs() {
    return List.copyOf(outputs);
  }

  @Override
  ReactorClass owner() {
    return this;
  }

  @Override
  int modeIndex() {
    return Mode.NONE;
  }

  int nextId() {
    return elements.size() + 1;
  }

  <E extends Element> E declare(E element) {
    claim(element.name, element);
    return number(element);
  }

  <E extends Element> E number(E element) {
    elements.add(element);
    return element;
  }

  private void claim(String name, Object declared) {
    checkOpen();
    checkName(name);
    if (RESERVED.contains(name) || names.putIfAbsent(name, declared) != null) {
      throw error("the name " + name + " is taken");
    }
  }

  void checkName(String name) {
    boolean isValid = !name.isEmpty();
    for (int i = 0; i < name.length(); i++) {
      char c = name.charAt(i);
      isValid &= Character.isLetterOrDigit(c) || c == '_' || c == '$';
    }
    if (!isValid) {
      throw error("'" + name + "' is not a name: use letters, digits and _");
    }
  }

  TimeExpression span(Expression<?> expression, String place) {
    checkVariables(expression, place, false);
    return new TimeExpression(expression, name + ": " + place);
  }

  void checkVariables(Expression<?> expression, String place, boolean isArgument) {
    checkOpen();
    Formula.forEachVariable(
        expression,
        variable -> {
          if (variable instanceof Parameter<?> parameter && parameter.owner != this) {
            throw error(place + " uses " + parameter + ", a parameter of " + parameter.owner);
          }
          if (variable == Formula.BANK_INDEX && !isArgument) {
            throw error(place + " uses the bank index: pass that to a parameter");
          }
        });
  }

  void checkVisible(Element element, int mode, Object user) {
    if (element.owner != this) {
      throw error(user + " uses " + element + " of " + element.owner + ", which is not its own");
    }
    if (element.mode != Mode.NONE && element.mode != mode) {
      throw error(user + " uses " + element + " from outside mode " + modes.get(element.mode));
    }
  }

  void checkOpen() {
    if (isSealed) {
      throw error("it is part of a program, so it cannot change");
    }
  }

  boolean isSealed() {
    return isSealed;
  }

  synchronized void seal() {
    if (isSealed) {
      return;
    }
    if (!modes.isEmpty() && initialMode == Mode.NONE) {
      throw error("none of its modes " + modes + " is the initial one");
    }
    int ownParts = variables.size() + events.size() + children.size() + modes.size();
    if (factory != null && ownParts + connections.size() + reactions.size() > 0) {
      throw error("a native reactor declares only parameters and ports");
    }
    reactions.forEach(Reaction::seal);
    for (Element event : events) {
      if (event instanceof Action<?> action) {
        action.seal();
      }
    }
    isSealed = true;
  }

  /** The classes that its mutations may create, each once. */
  List<ReactorClass> created() {
    Set<ReactorClass> created = new LinkedHashSet<>();
    reactions.forEach(reaction -> created.addAll(reaction.creates));
    return List.copyOf(created);
  }

  ProgramException error(String problem) {
    return new ProgramException(place + name + ": " + problem);
  }

  @Override
  public String toString() {
    return name;
  }
}
