package dev.thunkgraph.reactors.lf.resolve;

import static java.util.stream.Collectors.joining;

import dev.thunkgraph.reactors.ProgramException;
import dev.thunkgraph.reactors.lf.javac.JavaType;
import dev.thunkgraph.reactors.lf.syntax.SourceText;
import dev.thunkgraph.reactors.lf.syntax.Syntax;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A {@link ClassDefinition} with its type arguments applied and the members of its base classes
 * merged in, such as {@code Buffer<int>}.
 */
public final class Specialisation implements ReactorType {
  /** A member, with the class that declares it. Its names and types are resolved in that class. */
  public record Part(Syntax.Member member, @Nullable String mode, Specialisation owner) {}

  public final ClassDefinition definition;
  public final List<JavaType> arguments;
  public final Map<String, JavaType> bindings = new LinkedHashMap<>();

  /** Each base once, before what extends it, and last this class. */
  private final Set<Specialisation> ancestors = new LinkedHashSet<>();

  /** Its members that have a name, except methods. */
  public final Map<String, Part> named = new LinkedHashMap<>();

  public final Map<String, List<Part>> methods = new LinkedHashMap<>();

  /** Its connections and reactions. */
  public final List<Part> unnamed = new ArrayList<>();

  private final Map<String, Parameter> parameters = new LinkedHashMap<>();
  private final Map<String, Port> ports = new LinkedHashMap<>();

  Specialisation(ClassDefinition definition, List<JavaType> arguments) {
    this.definition = definition;
    this.arguments = arguments;
    for (int i = 0; i < arguments.size(); i++) {
      bindings.put(definition.syntax.variables().get(i), arguments.get(i));
    }
    for (Syntax.Use base : definition.syntax.bases()) {
      ancestors.addAll(((Specialisation) use(base)).ancestors);
    }
    for (Specialisation base : ancestors) {
      if (base.definition.syntax.implementation() != null
          && definition.syntax.implementation() == null) {
        throw definition
            .syntax
            .name()
            .error(
                name() + " extends the native class " + base.name() + ", so it needs @native too");
      }
    }
    ancestors.add(this);
    for (Specialisation owner : ancestors) {
      owner.definition.syntax.members().forEach(it -> add(new Part(it.member(), it.mode(), owner)));
    }
  }

  private void add(Part part) {
    if (!(part.member instanceof Syntax.Named member)) {
      unnamed.add(part);
      return;
    }
    String name = member.name().text();
    if (member instanceof Syntax.Method) {
      List<Part> overloads = methods.computeIfAbsent(name, unused -> new ArrayList<>());
      if (!overloads.isEmpty() && overloads.get(0).owner != part.owner) {
        throw taken(member, overloads.get(0));
      }
      overloads.add(part);
      return;
    }
    Part earlier = named.get(name);
    if (earlier != null && member instanceof Syntax.Parameter it && it.isImplicit()) {
      return;
    }
    if (earlier != null && !overridesDefault(part, earlier)) {
      throw taken(member, earlier);
    }
    named.put(name, part);
    if (member instanceof Syntax.Parameter it) {
      parameters.put(name, new Parameter(part.owner.valueType(it.type()), it.byDefault() == null));
    } else if (member instanceof Syntax.Port it) {
      ports.put(name, new Port(part.owner.typeOf(it.type()), it.isInput(), it.width() != null));
    }
  }

  private static boolean overridesDefault(Part part, Part earlier) {
    return part.member instanceof Syntax.Parameter now
        && earlier.member instanceof Syntax.Parameter before
        && part.owner != earlier.owner
        && part.owner.typeOf(now.type()).equals(earlier.owner.typeOf(before.type()));
  }

  private ProgramException taken(Syntax.Named member, Part earlier) {
    SourceText name = member.name();
    return name.error(
        title()
            + " already has a member "
            + name
            + ", from "
            + ((Syntax.Named) earlier.member).name().place());
  }

  /** How many bases and members it has. */
  int size() {
    return ancestors.size() + named.size() + methods.size() + unnamed.size();
  }

  /** The name that it is declared under. */
  public String name() {
    return definition.syntax.name().text();
  }

  @Override
  public String title() {
    return arguments.isEmpty()
        ? name()
        : arguments.stream().map(JavaType::toString).collect(joining(", ", name() + "<", ">"));
  }

  @Override
  public Map<String, Parameter> parameters() {
    return parameters;
  }

  @Override
  public Map<String, Port> ports() {
    return ports;
  }

  /** Resolves a type that is written in its own definition. */
  public JavaType typeOf(SourceText type) {
    return definition.typeOf(type).substitute(bindings);
  }

  /** As {@link #typeOf}, for something that must hold a value. */
  public JavaType valueType(SourceText type) {
    if (definition.typeOf(type).isVoid()) {
      throw type.error("only a port, an action or the result of a method can be void");
    }
    JavaType given = typeOf(type);
    return given.isVoid() ? given.boxed() : given;
  }

  /** Resolves a reactor class that its own definition names. */
  public ReactorType use(Syntax.Use use) {
    List<JavaType> given = use.typeArguments().stream().map(this::typeOf).toList();
    return definition.find(use.name()).specialise(given, use.name().place());
  }

  /**
   * The same class with a type variable for each argument that Java's generics could stand for.
   * Primitives and arrays stay, since the same text would mean something else with a variable.
   */
  public Specialisation generalised() {
    List<JavaType> general = new ArrayList<>();
    bindings.forEach(
        (name, type) ->
            general.add(
                type.isPrimitive() || type.dimensions() > 0 ? type : JavaType.variable(name)));
    return definition.specialise(general, definition.syntax.name().place());
  }

  /** The type variables that {@link #generalised} has left open. */
  public List<String> variables() {
    return arguments.stream().filter(type -> type.binary().isEmpty()).map(JavaType::name).toList();
  }

  public Part find(SourceText name) {
    Part part = named.get(name.text());
    if (part == null) {
      throw name.error(name() + " declares nothing named " + name);
    }
    return part;
  }

  /** The class of a child, or null if the name is that of something else. */
  @Nullable ReactorType classOfChild(SourceText name) {
    Part part = find(name);
    return part.member instanceof Syntax.Child child ? part.owner.use(child.type()) : null;
  }

  /** A port of its own or of a child. */
  public Port port(Syntax.Reference reference) {
    ReactorType child = classOfChild(reference.name());
    SourceText name = reference.port();
    if (name == null) {
      Port own = ports.get(reference.name().text());
      if (own == null) {
        throw reference.name().error(reference + " is not a port");
      }
      return own;
    }
    if (child == null) {
      throw reference.name().error(reference.name() + " is not a child, so it has no ports");
    }
    Port port = child.ports().get(name.text());
    if (port == null) {
      throw name.error(child.title() + " has no port " + name + ", only " + child.ports().keySet());
    }
    return port;
  }
}
