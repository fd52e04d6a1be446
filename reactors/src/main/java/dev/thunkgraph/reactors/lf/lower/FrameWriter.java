package dev.thunkgraph.reactors.lf.lower;

import static dev.thunkgraph.reactors.lf.javac.JavaSourceBuilder.API;
import static dev.thunkgraph.reactors.lf.javac.JavaSourceBuilder.BODY;

import dev.thunkgraph.reactors.lf.javac.JavaScope;
import dev.thunkgraph.reactors.lf.javac.JavaSourceBuilder;
import dev.thunkgraph.reactors.lf.javac.JavaType;
import dev.thunkgraph.reactors.lf.syntax.SourcePosition;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Writes the fields, constructors and entry method of the generated class around a body. The class
 * has a field for each name that the body uses. Each run gets a new object: state is read into its
 * fields before the body, and written back after. One further object, with those fields blank,
 * holds the declarations and creates the others, so that a body needs only one class.
 */
final class FrameWriter {

  final JavaSourceBuilder source;
  private final boolean isMutation;
  private final Map<String, String> with = new LinkedHashMap<>();
  private final List<String> kinds = new ArrayList<>();
  private final List<String> initialisers = new ArrayList<>();
  private final List<String> before = new ArrayList<>();
  private final List<String> after = new ArrayList<>();
  private final List<String> blanks = new ArrayList<>();

  FrameWriter(JavaSourceBuilder source, boolean isMutation) {
    this.source = source;
    this.isMutation = isMutation;
  }

  /** The type of {@code $c}. */
  String context() {
    return API + (isMutation ? "Mutation" : "Context");
  }

  /**
   * The Java expression for a declaration. {@code kind} is its class in the API, such as {@code
   * Port}.
   */
  String declaration(String name, String kind) {
    return with.computeIfAbsent(
        name,
        unused -> {
          kinds.add(API + kind);
          return "$b.$" + (kinds.size() - 1);
        });
  }

  /** Adds a field. Its value may use {@code $c} and any {@link #declaration}. */
  void constant(String type, String name, String value) {
    source.line("final %s %s;", type, name);
    initialisers.add("this." + name + " = " + value + ";");
    String blank =
        type.equals("boolean") ? "false" : JavaType.plain(type).isPrimitive() ? "0" : "null";
    blanks.add("this." + name + " = " + blank + ";");
  }

  void state(JavaType type, String name) {
    String state = declaration(name, "State");
    String value =
        type.isPrimitive() ? "$c.get(" + state + ")" : "$c.find(" + state + ").orElse(null)";
    source.line("%s %s;", type.source(), name);
    initialisers.add("this." + name + " = (" + type.boxed().source() + ") " + value + ";");
    String store = "$c.set(" + state + ", this." + name + ");";
    // A comparison would take -0.0 for 0.0.
    if (type.is("double") || type.is("float")) {
      after.add(store);
    } else {
      before.add(type.source() + " $was" + name + " = this." + name + ";");
      after.add("if (this." + name + " != $was" + name + ") " + store);
    }
  }

  /**
   * Adds the constructors, and the methods that call {@code $body}. The caller writes {@code $body}
   * itself.
   */
  void writeEntry(SourcePosition place) {
    source.line(
        "%s(%s $c, %1$s $b) { super($c); %s }",
        source.self, context(), String.join(" ", initialisers));
    source.line(
        "void $once(%s $c, %s $b) throws java.lang.Exception { %s $body(); %s }",
        context(), source.self, String.join(" ", before), String.join(" ", after));
    StringBuilder assignments = new StringBuilder(String.join(" ", blanks));
    for (int i = 0; i < kinds.size(); i++) {
      source.line("%s $%d;", kinds.get(i), i);
      assignments.append(" this.$" + i + " = (" + kinds.get(i) + ") $" + i + ";");
    }
    String parameters = GeneratedMethod.parameters(kinds.size(), place);
    source.line("%s(%s) { super(null); %s }", source.self, parameters, assignments);
    source.line(
        "public static %sBody %s(%s) { return new %s(%s).$asBody(); }",
        API,
        GeneratedMethod.METHOD,
        parameters,
        source.self,
        GeneratedMethod.arguments(kinds.size()));
    source.line(
        "protected void $run(%sContext $c) throws java.lang.Exception { new %s((%s) $c, this).$once((%3$s) $c, this); }",
        API, source.self, context());
  }

  GeneratedMethod finish(JavaScope namespace, List<String> variables) {
    String superclass = BODY + (isMutation ? "MutationFrame" : "Frame");
    return new GeneratedMethod(
        source.finish(namespace, variables, superclass), List.copyOf(with.keySet()));
  }
}
