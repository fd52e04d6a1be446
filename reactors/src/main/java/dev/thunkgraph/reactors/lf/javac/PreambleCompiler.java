package dev.thunkgraph.reactors.lf.javac;

import com.sun.source.tree.BlockTree;
import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.ModifiersTree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.SourcePositions;
import com.sun.source.util.Trees;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator2;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.reactors.lf.syntax.JavaText;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import javax.lang.model.element.Modifier;
import org.jspecify.annotations.Nullable;

/**
 * The operator that compiles a {@code preamble} of a {@code .lf} file to a class. It first makes
 * each member static and non-private, so that bodies can import it.
 */
public final class PreambleCompiler {
  public record Result(List<Javac.Problem> problems, Tree classes, Set<String> members) {}

  /** Its second argument tells whether the preamble stands in a reactor. */
  public static final Operator2<Javac.Job, Boolean, Result> OPERATOR =
      Operator.of("compile preamble", PreambleCompiler::compile)
          .version(CompilerVersion.CURRENT)
          .auxiliary();

  private static final String STATIC = "static ";
  private static final String PRIVATE = "private";

  private final StringBuilder source;
  private final boolean isInReactor;
  private final Set<String> members = new HashSet<>();
  private final TreeSet<Integer> insertions = new TreeSet<>();

  private PreambleCompiler(String source, boolean isInReactor) {
    this.source = new StringBuilder(source);
    this.isInReactor = isInReactor;
  }

  private static Result compile(Javac.Job job, Boolean isInReactor) throws IOException {
    PreambleCompiler preamble = new PreambleCompiler(job.source(), isInReactor);
    try (Javac javac = new Javac(List.of(job))) {
      javac.attempt(() -> preamble.scanMembers(javac));
      if (!javac.problems.isEmpty()) {
        return new Result(javac.problems, javac.classesOf(job), Set.of());
      }
    }
    try (Javac javac =
        new Javac(
            List.of(
                new Javac.Job(job.name(), preamble.rewritten(), job.needs(), job.classPath())))) {
      javac.attempt(javac.task::generate);
      return new Result(
          javac.problems.stream().map(preamble::inOriginal).toList(),
          javac.classesOf(job),
          preamble.members);
    }
  }

  private void scanMembers(Javac javac) throws IOException {
    CompilationUnitTree unit = javac.parse();
    if (!javac.problems.isEmpty()) {
      return;
    }
    SourcePositions positions = Trees.instance(javac.task).getSourcePositions();
    for (com.sun.source.tree.Tree member : ((ClassTree) unit.getTypeDecls().get(0)).getMembers()) {
      int start = (int) positions.getStartPosition(unit, member);
      ModifiersTree modifiers = note(member);
      Set<Modifier> flags = modifiers == null ? Set.of() : modifiers.getFlags();
      boolean isStatic =
          flags.contains(Modifier.STATIC)
              || (member instanceof BlockTree block && block.isStatic());
      if (!isStatic && isInReactor && member instanceof VariableTree) {
        String message =
            "all instances share a variable of a preamble: declare it static, or as state";
        javac.problems.add(new Javac.Problem(start, "", message));
      } else if (!isStatic) {
        insertions.add(start);
      }
      if (flags.contains(Modifier.PRIVATE)) {
        int end = (int) positions.getEndPosition(unit, modifiers);
        int word = JavaText.mask(source.substring(start, end)).lastIndexOf(PRIVATE);
        if (word >= 0) {
          source.replace(
              start + word, start + word + PRIVATE.length(), " ".repeat(PRIVATE.length()));
        }
      }
    }
  }

  /** Notes the name of a member, and gives its modifiers. A block has neither. */
  private @Nullable ModifiersTree note(com.sun.source.tree.Tree member) {
    if (member instanceof ClassTree type) {
      members.add(type.getSimpleName().toString());
      return type.getModifiers();
    }
    if (member instanceof MethodTree method) {
      members.add(method.getName().toString());
      return method.getModifiers();
    }
    if (member instanceof VariableTree field) {
      members.add(field.getName().toString());
      return field.getModifiers();
    }
    return null;
  }

  private String rewritten() {
    StringBuilder whole = new StringBuilder();
    int copied = 0;
    for (int offset : insertions) {
      whole.append(source, copied, offset).append(STATIC);
      copied = offset;
    }
    return whole.append(source, copied, source.length()).toString();
  }

  private Javac.Problem inOriginal(Javac.Problem problem) {
    int offset = problem.offset();
    for (int insertion : insertions) {
      offset = offset > insertion ? Math.max(insertion, offset - STATIC.length()) : offset;
    }
    return new Javac.Problem(offset, problem.code(), problem.message());
  }
}
