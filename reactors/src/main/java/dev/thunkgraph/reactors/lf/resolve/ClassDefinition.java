package dev.thunkgraph.reactors.lf.resolve;

import static java.util.Objects.requireNonNull;

import dev.thunkgraph.reactors.lf.javac.JavaScope;
import dev.thunkgraph.reactors.lf.javac.JavaType;
import dev.thunkgraph.reactors.lf.syntax.LfLimits;
import dev.thunkgraph.reactors.lf.syntax.SourcePosition;
import dev.thunkgraph.reactors.lf.syntax.SourceText;
import dev.thunkgraph.reactors.lf.syntax.Syntax;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A reactor class as a {@code .lf} file defines it, possibly generic, with the reactor classes and
 * Java names that are in its scope. It creates and caches its {@link Specialisation}s.
 */
public final class ClassDefinition implements ClassTemplate {
  public final Syntax.Reactor syntax;

  /** The classes that its file declares or imports. */
  private final Map<String, ClassTemplate> classes;

  public final JavaScope namespace;

  /** What its own preambles and those of its bases add to the scope of a subclass. */
  final JavaScope inherited;

  /** How many classes there are in its longest chain of {@code extends}. */
  final int depth;

  /** The resolved form of each type that is written in it, by its text. */
  final Map<String, JavaType> types = new HashMap<>();

  private final SpecialisationCounter counter;
  private final Map<List<JavaType>, Specialisation> specialisations = new LinkedHashMap<>();

  ClassDefinition(
      Syntax.Reactor syntax,
      Map<String, ClassTemplate> classes,
      JavaScope inherited,
      JavaScope namespace,
      int depth,
      SpecialisationCounter counter) {
    this.syntax = syntax;
    this.classes = classes;
    this.inherited = inherited;
    this.namespace = namespace;
    this.depth = depth;
    this.counter = counter;
  }

  static ClassTemplate find(Map<String, ClassTemplate> classes, SourceText name) {
    ClassTemplate found = classes.get(name.text());
    if (found == null) {
      throw name.error("there is no reactor class " + name + ": declare it, or import it");
    }
    return found;
  }

  ClassTemplate find(SourceText name) {
    return find(classes, name);
  }

  public boolean knowsClass(String name) {
    return classes.containsKey(name);
  }

  JavaType typeOf(SourceText type) {
    JavaType resolved = types.get(type.text());
    return resolved != null ? resolved : requireNonNull(JavaType.wellKnown(type.text().strip()));
  }

  @Override
  public Specialisation specialise(List<JavaType> arguments, SourcePosition usedAt) {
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
    if (arguments.stream().anyMatch(argument -> argument.size() > LfLimits.TYPE_SIZE)) {
      throw usedAt.error(
          "a type argument of "
              + syntax.name()
              + " grows beyond "
              + LfLimits.TYPE_SIZE
              + " names: recursion must keep to the same types");
    }
    Specialisation known = specialisations.get(arguments);
    if (known == null) {
      counter.addClass(usedAt);
      known = new Specialisation(this, arguments);
      counter.addMembers(known.size(), usedAt);
      specialisations.put(arguments, known);
    }
    return known;
  }
}
