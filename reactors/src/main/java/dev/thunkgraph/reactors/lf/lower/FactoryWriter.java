package dev.thunkgraph.reactors.lf.lower;

import dev.thunkgraph.reactors.lf.javac.JavaSourceBuilder;
import dev.thunkgraph.reactors.lf.javac.JavaType;
import dev.thunkgraph.reactors.lf.resolve.ReactorType;
import dev.thunkgraph.reactors.lf.resolve.Specialisation;
import dev.thunkgraph.reactors.lf.syntax.JavaText;
import dev.thunkgraph.reactors.lf.syntax.SourceText;
import java.util.List;

/** Generates the Java class around the expression of {@code @native}. */
final class FactoryWriter {
  private FactoryWriter() {}

  /** The expression sees the instance's parameters, and its {@code host}. */
  static GeneratedMethod write(Specialisation owner, SourceText expression) {
    JavaSourceBuilder source = new JavaSourceBuilder(owner.name() + "_native", expression.place());
    String signature = "%1$sReactor %2$s(%1$sReactor.Host $host) throws java.lang.Exception {";
    source.line("public static " + signature, JavaSourceBuilder.API, GeneratedMethod.METHOD);
    source.line("return new %s().$create($host); }", source.self);
    source.line("private " + signature, JavaSourceBuilder.API, "$create");
    for (String word : JavaText.words(expression.text())) {
      ReactorType.Parameter parameter = owner.parameters().get(word);
      if (parameter != null) {
        JavaType type = parameter.type();
        source.line(
            "final %s %s = (%s) $host.parameters().get(\"%2$s\");",
            type.source(), word, type.boxed().source());
      } else if (word.equals("host")) {
        source.line("final %sReactor.Host host = $host;", JavaSourceBuilder.API);
      }
    }
    source.line("return").copy(expression, owner.bindings).line("; }");
    return new GeneratedMethod(
        source.finish(owner.definition.namespace, owner.variables(), "java.lang.Object"),
        List.of());
  }
}
