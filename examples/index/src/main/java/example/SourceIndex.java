package example;

import com.github.javaparser.JavaParser;
import com.github.javaparser.ParserConfiguration;
import com.github.javaparser.ParserConfiguration.LanguageLevel;
import com.github.javaparser.ast.CompilationUnit;
import com.github.javaparser.ast.body.BodyDeclaration;
import com.github.javaparser.ast.body.TypeDeclaration;
import com.github.javaparser.ast.expr.SimpleName;
import com.github.javaparser.ast.nodeTypes.NodeWithSimpleName;
import dev.thunkgraph.graph.Asking;
import dev.thunkgraph.graph.Content;
import dev.thunkgraph.graph.Context;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator1;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.strategies.Engine;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Finds where a type or a method is declared in a folder of Java sources, as a language server
 * does. It then adds a declaration in an unsaved buffer, and asks again.
 *
 * <pre>mvn -q compile exec:exec -Dsources=src -Dfind=parse</pre>
 */
public final class SourceIndex {
  static {
    Value.addCodec(SyntaxCodec.class);
  }

  record Declaration(String name, int line) {}

  /** The path is of a file, or of a folder with {@code /} after it, or empty for the whole tree. */
  record Query(String path, String name) {}

  // JavaParser's nodes can read a configuration that belongs to the thread, which would leave these
  // two uncached. This program never sets one, and vouches for that.
  static final Operator1<Blob, CompilationUnit> PARSE =
      Operator.of("parse", (Blob file) -> parse(Content.current().readText(file))).pure();

  static final Operator1<CompilationUnit, List<Declaration>> DECLARATIONS =
      Operator.of("declarations", SourceIndex::declarations).pure();

  static final Asking<Query, List<String>> FIND = Operator.asking("find", SourceIndex::search);

  private SourceIndex() {}

  /** A file that is being typed may not parse. It then declares nothing. */
  public static CompilationUnit parse(String text) {
    return new JavaParser(new ParserConfiguration().setLanguageLevel(LanguageLevel.JAVA_21))
        .parse(text)
        .getResult()
        .orElseGet(CompilationUnit::new);
  }

  static List<Declaration> declarations(CompilationUnit unit) {
    List<Declaration> found = new ArrayList<>();
    addAll(unit.getTypes(), found);
    return found;
  }

  private static void addAll(List<? extends BodyDeclaration<?>> members, List<Declaration> found) {
    for (BodyDeclaration<?> member : members) {
      if (member instanceof NodeWithSimpleName<?> named
          && !member.isConstructorDeclaration()
          && !member.isCompactConstructorDeclaration()) {
        SimpleName name = named.getName();
        found.add(new Declaration(name.getIdentifier(), name.getBegin().orElseThrow().line));
      }
      if (member instanceof TypeDeclaration<?> type) {
        addAll(type.getMembers(), found);
      }
    }
  }

  static List<String> search(Context context, Query query) {
    if (query.path.endsWith(".java")) {
      Blob file = context.file(query.path).orElseThrow();
      return context.get(DECLARATIONS.apply(PARSE.call(file))).stream()
          .filter(declaration -> declaration.name.equals(query.name))
          .map(declaration -> query.path + ":" + declaration.line)
          .toList();
    }
    List<Query> parts =
        context.list(query.path).orElseThrow().stream()
            .filter(name -> name.endsWith("/") || name.endsWith(".java"))
            .map(name -> new Query(query.path + name, query.name))
            .toList();
    return context.getAll(FIND, parts).stream().flatMap(List::stream).toList();
  }

  /** Each place in the sources that declares the name, as a path and a line. */
  public static Thunk<List<String>> find(Tree sources, String name) {
    return FIND.call(sources, new Query("", name));
  }

  public static void main(String[] args) {
    String name = args[1];
    try (Engine engine = Engine.open(Path.of(".thunk"))) {
      Tree saved = engine.snapshot(Path.of(args[0]));
      System.out.println(
          engine.force(find(saved, name)) + ", " + engine.stats().executed() + " executed");
      String buffer = "class Draft {\n  void " + name + "() {}\n}\n";
      Tree edited = engine.content().edit(saved).putText("Draft.java", buffer).build();
      System.out.println(
          engine.force(find(edited, name)) + ", " + engine.stats().executed() + " executed");
    }
  }
}
