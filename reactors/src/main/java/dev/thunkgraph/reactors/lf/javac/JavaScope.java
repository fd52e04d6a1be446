package dev.thunkgraph.reactors.lf.javac;

import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.reactors.lf.syntax.SourceText;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The names that Java code at some place in a {@code .lf} file can use unqualified: imported
 * classes, and the members of preambles.
 *
 * @param imports the statements that import Java classes
 * @param own the preambles of its reactor, its bases and its file, nearest first
 * @param imported the preambles of the files that its file imports
 */
public record JavaScope(List<SourceText> imports, List<Preamble> own, List<Preamble> imported) {
  /**
   * A compiled preamble.
   *
   * @param name its class, within the package of generated code
   * @param classes its class files, and those of all that it uses
   */
  public record Preamble(String name, Set<String> members, List<Tree> classes) {}

  /** A scope that searches this one first, and then the other. */
  public JavaScope then(JavaScope other) {
    return new JavaScope(
        join(imports, other.imports), join(own, other.own), join(imported, other.imported));
  }

  private static <T> List<T> join(List<T> first, List<T> second) {
    Set<T> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    return Stream.concat(first.stream(), second.stream()).filter(seen::add).toList();
  }

  /** The preambles that a name may come from. With more than one, the compiler has to choose. */
  public List<Preamble> ownersOf(String word) {
    for (Preamble preamble : own) {
      if (preamble.members.contains(word)) {
        return List.of(preamble);
      }
    }
    List<Preamble> owners = imported.stream().filter(it -> it.members.contains(word)).toList();
    boolean isHidden =
        !owners.isEmpty() && imports.stream().anyMatch(it -> it.text().endsWith("." + word + ";"));
    return isHidden ? List.of() : owners;
  }
}
