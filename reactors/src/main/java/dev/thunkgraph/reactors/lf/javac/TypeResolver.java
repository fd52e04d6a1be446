package dev.thunkgraph.reactors.lf.javac;

import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator1;
import dev.thunkgraph.reactors.lf.syntax.SourceText;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import javax.lang.model.element.Element;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.ArrayType;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.type.WildcardType;
import javax.lang.model.util.ElementFilter;
import javax.lang.model.util.Elements;

/**
 * The operator that resolves the Java types written in a {@code .lf} file. It compiles a class with
 * one method for each type, and reads the type of the method's parameter.
 */
public final class TypeResolver {
  public record Result(List<Javac.Problem> problems, List<JavaType> types) {}

  public static final Operator1<Javac.Job, Result> OPERATOR =
      Operator.of("resolve types", TypeResolver::resolve)
          .version(CompilerVersion.CURRENT)
          .auxiliary();

  private TypeResolver() {}

  /** Adds the method for one type to the class. */
  public static void ask(
      JavaSourceBuilder source, int number, List<String> variables, SourceText type) {
    source.line(
        "%s void t%d(",
        variables.isEmpty() ? "" : "<" + String.join(", ", variables) + ">", number);
    source.copy(type, Map.of("time", JavaType.TIME)).line("$) {}");
  }

  private static Result resolve(Javac.Job job) throws IOException {
    List<JavaType> types = new ArrayList<>();
    try (Javac javac = new Javac(List.of(job))) {
      javac.attempt(javac::parse);
      javac.attempt(
          () -> {
            Element top = javac.task.analyze().iterator().next();
            for (ExecutableElement method : ElementFilter.methodsIn(top.getEnclosedElements())) {
              if (javac.problems.isEmpty()) {
                types.add(
                    convert(method.getParameters().get(0).asType(), javac.task.getElements()));
              }
            }
          });
      return new Result(javac.problems, types);
    }
  }

  private static JavaType convert(TypeMirror type, Elements elements) {
    if (type.getKind() == TypeKind.ARRAY) {
      JavaType component = convert(((ArrayType) type).getComponentType(), elements);
      return component.withDimensions(component.dimensions() + 1);
    }
    if (type.getKind() == TypeKind.DECLARED) {
      DeclaredType declared = (DeclaredType) type;
      TypeElement element = (TypeElement) declared.asElement();
      return new JavaType(
          element.getQualifiedName().toString(),
          elements.getBinaryName(element).toString(),
          declared.getTypeArguments().stream().map(it -> convert(it, elements)).toList(),
          0);
    }
    if (type instanceof WildcardType wildcard) {
      boolean isUpper = wildcard.getExtendsBound() != null;
      TypeMirror bound = isUpper ? wildcard.getExtendsBound() : wildcard.getSuperBound();
      return bound == null
          ? JavaType.variable("?")
          : new JavaType(
              isUpper ? "? extends" : "? super", "", List.of(convert(bound, elements)), 0);
    }
    return type.getKind().isPrimitive()
        ? JavaType.plain(type.getKind().name().toLowerCase(Locale.ROOT))
        : JavaType.variable(type.toString());
  }
}
