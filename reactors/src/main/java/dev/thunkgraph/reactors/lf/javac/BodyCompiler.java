package dev.thunkgraph.reactors.lf.javac;

import com.google.common.collect.Maps;
import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.NewClassTree;
import com.sun.source.util.TreePath;
import com.sun.source.util.TreePathScanner;
import com.sun.source.util.Trees;
import dev.thunkgraph.hashing.Tree;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import javax.lang.model.element.Element;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import org.jspecify.annotations.Nullable;

/**
 * Compiles the generated classes of reaction bodies and values with {@link Javac}, one at a time or
 * many in one run.
 */
public final class BodyCompiler {
  public record Result(List<Javac.Problem> problems, Tree classes) {}

  private BodyCompiler() {}

  static Result compile(Javac.Job job) throws IOException {
    List<Javac.Job> parts = withAccessors(job);
    try (Javac javac = new Javac(parts)) {
      generate(javac);
      return new Result(javac.problems, javac.classesOf(parts));
    }
  }

  /**
   * Compiles several jobs in one run. The result is empty if any has an error, since that stops
   * them all.
   */
  static Map<Javac.Job, Result> compileTogether(List<Javac.Job> jobs) throws IOException {
    Map<Javac.Job, List<Javac.Job>> parts = Maps.toMap(jobs, BodyCompiler::withAccessors);
    try (Javac javac =
        new Javac(parts.values().stream().flatMap(List::stream).distinct().toList())) {
      generate(javac);
      return javac.problems.isEmpty()
          ? Map.copyOf(
              Maps.transformValues(parts, its -> new Result(List.of(), javac.classesOf(its))))
          : Map.of();
    }
  }

  private static List<Javac.Job> withAccessors(Javac.Job job) {
    List<Javac.Job> parts = new ArrayList<>(List.of(job));
    for (AccessorClass accessor : AccessorClass.namedIn(job.source())) {
      parts.add(new Javac.Job(accessor.name(), accessor.source(), job.needs(), job.classPath()));
    }
    return parts;
  }

  private static void generate(Javac javac) throws IOException {
    List<CompilationUnitTree> parsed = new ArrayList<>();
    javac.attempt(() -> javac.task.parse().forEach(parsed::add));
    javac.attempt(javac.task::analyze);
    for (CompilationUnitTree unit : parsed) {
      if (unit.getTypeDecls().stream()
          .anyMatch(it -> it instanceof ClassTree type && !type.getTypeParameters().isEmpty())) {
        javac.attempt(() -> new Overloads(javac).scan(unit, null));
      }
    }
    javac.attempt(javac.task::generate);
  }

  /**
   * Finds overloaded calls that might resolve to another method once a type variable is replaced. A
   * body with such a call must be compiled for each specialisation. The JDK's overloads, such as
   * those of {@code println}, are taken to agree.
   */
  private static final class Overloads extends TreePathScanner<@Nullable Void, @Nullable Void> {
    /** The JDK, the runtime, and what is generated around a body. */
    private static final Pattern TRUSTED =
        Pattern.compile("java\\..*|dev\\.thunkgraph\\.reactors\\..*|.*\\$.*");

    private final Javac javac;
    private final Trees trees;

    Overloads(Javac javac) {
      this.javac = javac;
      this.trees = Trees.instance(javac.task);
    }

    @Override
    public @Nullable Void visitMethodInvocation(MethodInvocationTree call, @Nullable Void unused) {
      check(call.getArguments());
      return super.visitMethodInvocation(call, null);
    }

    @Override
    public @Nullable Void visitNewClass(NewClassTree call, @Nullable Void unused) {
      check(call.getArguments());
      return super.visitNewClass(call, null);
    }

    private void check(List<? extends ExpressionTree> arguments) {
      Element method = trees.getElement(getCurrentPath());
      if (method != null
          && method.getEnclosingElement() instanceof TypeElement owner
          && !TRUSTED.matcher(owner.getQualifiedName()).matches()
          && arguments.stream().anyMatch(this::isOfAVariable)
          && javac.task.getElements().getAllMembers(owner).stream()
              .anyMatch(
                  other ->
                      !other.equals(method)
                          && other.getSimpleName().equals(method.getSimpleName()))) {
        javac.problems.add(new Javac.Problem(-1, "", method + " is overloaded"));
      }
    }

    private boolean isOfAVariable(ExpressionTree argument) {
      TypeMirror type = trees.getTypeMirror(new TreePath(getCurrentPath(), argument));
      return type != null && type.getKind() == TypeKind.TYPEVAR;
    }
  }
}
