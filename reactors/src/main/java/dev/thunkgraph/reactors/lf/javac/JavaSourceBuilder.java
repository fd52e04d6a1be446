package dev.thunkgraph.reactors.lf.javac;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.reactors.lf.syntax.JavaText;
import dev.thunkgraph.reactors.lf.syntax.SourcePosition;
import dev.thunkgraph.reactors.lf.syntax.SourceText;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Builds the source of one {@link GeneratedClass}, and records which ranges it copies from {@code
 * .lf} files. No position gets into the text, so moving a body does not recompile it.
 */
public final class JavaSourceBuilder {
  /** The package of all generated classes. */
  public static final String PACKAGE = "lf";

  /** What the qualified names of the API's classes start with. */
  public static final String API = "dev.thunkgraph.reactors.";

  /** What those of the base classes for generated code start with. */
  public static final String BODY = API + "lf.body.";

  /** A placeholder as long as the hash that replaces it, so that no offset changes. */
  private static final String BLANKS = "0".repeat(16);

  /** A placeholder for the name of the class, which is a hash of its finished text. */
  public final String self;

  private final String label;
  private final SourcePosition home;
  private final StringBuilder text = new StringBuilder();
  private final List<GeneratedClass.Copy> copies = new ArrayList<>();
  private final Map<String, String> hints = new HashMap<>();

  /**
   * Starts an empty class.
   *
   * @param label what the name of the class starts with
   * @param home where an error is reported that lies outside all copied text
   */
  public JavaSourceBuilder(String label, SourcePosition home) {
    this.label = label;
    this.self = label + "_" + BLANKS;
    this.home = home;
  }

  /** Appends a line that is made from a template, as by {@link String#format}. */
  public JavaSourceBuilder line(String template, Object... parts) {
    text.append(String.format(Locale.ROOT, template, parts)).append('\n');
    return this;
  }

  /** Appends the user's Java on lines of its own. */
  public JavaSourceBuilder copy(SourceText java) {
    return copy(java, Map.of());
  }

  /** As {@link #copy(SourceText)}, but replaces some words, such as type variables, by types. */
  public JavaSourceBuilder copy(SourceText java, Map<String, JavaType> types) {
    String masked = types.isEmpty() ? "" : JavaText.mask(java.text());
    Cursor cursor = new Cursor(java);
    JavaText.forEachWord(
        masked,
        (start, end) -> {
          JavaType type = types.get(masked.substring(start, end));
          if (type != null && JavaText.neighbour(masked, start - 1, -1) != '.') {
            // Only in a type argument or a method reference can these follow a type.
            boolean needsClass = ">,:".indexOf(JavaText.neighbour(masked, end, 1)) >= 0;
            cursor.copyTo(start);
            text.append((needsClass || type.isVoid() ? type.boxed() : type).source());
            cursor.skipTo(end);
          }
        });
    cursor.copyTo(java.text().length());
    text.append('\n');
    return this;
  }

  private final class Cursor {
    private final String java;
    private int offset;
    private SourcePosition place;

    Cursor(SourceText excerpt) {
      java = excerpt.text();
      place = excerpt.place();
    }

    void copyTo(int end) {
      copies.add(new GeneratedClass.Copy(text.length(), end - offset, place));
      text.append(java, offset, end);
      skipTo(end);
    }

    void skipTo(int end) {
      place = place.after(java, offset, end);
      offset = end;
    }
  }

  /**
   * Sets the message to show if the compiler cannot resolve a name. The name of a member starts
   * with a dot.
   */
  public void hint(String name, String message) {
    hints.putIfAbsent(name, message);
  }

  /**
   * The whole class, named after its content. It imports only the members of preambles that it
   * mentions, and has only the type variables that it mentions.
   */
  public GeneratedClass finish(
      JavaScope namespace, Collection<String> variables, String superclass) {
    Set<String> words = JavaText.words(text.toString());
    JavaSourceBuilder whole = new JavaSourceBuilder(label, home);
    whole.line("package %s; import java.time.*; import java.util.*;", PACKAGE);
    namespace.imports().forEach(whole::copy);
    for (String word : words) {
      namespace
          .ownersOf(word)
          .forEach(it -> whole.line("import static %s.%s.%s;", PACKAGE, it.name(), word));
    }
    String used = variables.stream().filter(words::contains).collect(joining(", "));
    whole.line(
        "public final class %s%s extends %s {",
        self, used.isEmpty() ? "" : "<" + used + ">", superclass);
    int shift = whole.text.length();
    List<GeneratedClass.Copy> imports = List.copyOf(whole.copies);
    List<GeneratedClass.Copy> members = copies.stream().map(copy -> copy.shifted(shift)).toList();
    String source = whole.text.append(text).append("}\n").toString();
    String name =
        label
            + "_"
            + Digest.SHA256.hash(source.getBytes(UTF_8)).toString().substring(0, BLANKS.length());
    return new GeneratedClass(
        name,
        source.replace(self, name),
        home,
        Stream.concat(imports.stream(), members.stream()).toList(),
        hints);
  }
}
