package dev.thunkgraph.reactors.lf;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A reactor class in source, with the names that it can use. */
final class Definition implements Template {
  final Syntax.Reactor syntax;

  /** The classes that its file declares or imports. */
  private final Map<String, Template> classes;

  final Namespace namespace;

  /** What its own preamble and those of its bases add to the namespace of a subclass. */
  final Namespace inherited;

  /** How many classes there are in its longest chain of {@code extends}. */
  final int depth;

  /** What each type that is written in it means, by its text. */
  final Map<String, JavaType> types = new HashMap<>();

  private final Census census;
  private final Map<List<JavaType>, Specialisation> specialisations = new LinkedHashMap<>();

  Definition(
      Syntax.Reactor syntax,
      Map<String, Template> classes,
      Namespace inherited,
      Namespace namespace,
      int depth,
      Census census) {
    this.syntax = syntax;
    this.classes = classes;
    this.inherited = inherited;
    this.namespace = namespace;
    this.depth = depth;
    this.census = census;
  }

  static Template find(Map<String, Template> classes, Excerpt name) {
    Template found = classes.get(name.text());
    if (found == null) {
      throw name.error("there is no reactor class " + name + ": declare it, or import it");
    }
    return found;
  }

  Template find(Excerpt name) {
    return find(classes, name);
  }

  boolean knowsClass(String name) {
    return classes.containsKey(name);
  }

  JavaType typeOf(Excerpt type) {
    JavaType resolved = types.get(type.text());
    return resolved != null ? resolved : requireNonNull(JavaType.wellKnown(type.text().strip()));
  }

  @Override
  public Specialisation specialise(List<JavaType> arguments, Place usedAt) {
    int expected = syntax.variables().size();
    if (arguments.size() != expected) {
      throw usedAt.error(
          syntax.name()
              + " takes "
              + expected
              + (expected == 1 ? " type argument" : " type arguments")
              + ", not "
              + arguments.size());
    }
    if (arguments.stream().anyMatch(argument -> argument.size() > Limits.TYPE_SIZE)) {
      throw usedAt.error(
          "a type argument of "
              + syntax.name()
              + " grows beyond "
              + Limits.TYPE_SIZE
              + " names: recursion must keep to the same types");
    }
    Specialisation known = specialisations.get(arguments);
    if (known == null) {
      census.addClass(usedAt);
      known = new Specialisation(this, arguments);
      census.addMembers(known.size(), usedAt);
      specialisations.put(arguments, known);
    }
    return known;
  }
}
