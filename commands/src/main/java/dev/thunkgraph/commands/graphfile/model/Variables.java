package dev.thunkgraph.commands.graphfile.model;

import dev.thunkgraph.commands.files.RelativePaths;
import dev.thunkgraph.commands.graphfile.GraphFileException;
import dev.thunkgraph.commands.graphfile.syntax.DocumentMap;
import dev.thunkgraph.commands.graphfile.syntax.DocumentName;
import dev.thunkgraph.commands.graphfile.syntax.DocumentNode;
import dev.thunkgraph.commands.graphfile.syntax.DocumentNode.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Expands {@code ${name}} in a graph file, from its {@code vars} and from the item of a foreach. A
 * value is inserted once, and never searched for further variables. A doubled dollar sign escapes
 * the expansion.
 */
public final class Variables {
  static final List<String> OF_ITEM = List.of("item", "name", "stem", "dir");

  final DocumentName origin;
  private final Map<String, List<String>> values;
  private final Set<String> lists;
  private final Map<String, String> item;

  private Variables(
      DocumentName origin,
      Map<String, List<String>> values,
      Set<String> lists,
      Map<String, String> item) {
    this.origin = origin;
    this.values = values;
    this.lists = lists;
    this.item = item;
  }

  /** Reads {@code vars}, where each may use those above it. */
  static Variables read(DocumentMap vars, DocumentName origin) {
    Variables variables = new Variables(origin, new HashMap<>(), new HashSet<>(), Map.of());
    for (Map.Entry<String, DocumentNode.Field> field : vars.fields().entrySet()) {
      String name = field.getKey();
      int line = field.getValue().line();
      if (!isName(name)) {
        throw origin.error(
            line, "'" + name + "' cannot name a variable: use letters, digits and _");
      }
      List<String> value = variables.words(vars.list(name));
      origin.checkSize(value.stream().mapToLong(String::length).sum(), line);
      if (!(vars.node(name) instanceof Text text) || variables.isList(text.text())) {
        variables.lists.add(name);
      }
      variables.values.put(name, value);
    }
    return variables;
  }

  static boolean isName(String text) {
    return !text.isEmpty()
        && !Character.isDigit(text.charAt(0))
        && text.chars().allMatch(c -> c == '_' || Character.isLetterOrDigit(c));
  }

  /** With the variables of one item. For {@code a/b.csv}: a/b.csv, b.csv, b and a. */
  public Variables forItem(String value) {
    String name = RelativePaths.name(value);
    String folder = RelativePaths.parent(value);
    int dot = name.lastIndexOf('.');
    return forItem(
        value, name, dot > 0 ? name.substring(0, dot) : name, folder.isEmpty() ? "." : folder);
  }

  public Variables forItem(String value, String name, String stem, String folder) {
    return new Variables(
        origin, values, lists, Map.of("item", value, "name", name, "stem", stem, "dir", folder));
  }

  @Nullable List<String> get(String name, int line) {
    String own = item.get(name);
    if (own != null && values.containsKey(name)) {
      throw origin.error(
          line, "${" + name + "} is set by both 'foreach' and 'vars': rename the one in 'vars'");
    }
    return own != null ? List.of(own) : values.get(name);
  }

  /** Whether {@code text} is just a variable that holds a list. */
  public boolean isList(String text) {
    return lists.contains(soleName(text));
  }

  /** Whether {@code text} is just a variable of {@code vars} that holds one text. */
  boolean isOwnText(String text) {
    return values.containsKey(soleName(text)) && !isList(text);
  }

  private static String soleName(String text) {
    return text.startsWith("${") && text.endsWith("}") ? text.substring(2, text.length() - 1) : "";
  }

  /**
   * Each text with its variables put in. One that is just a list gives all of that list's items.
   */
  public List<Text> expand(List<Text> texts) {
    List<Text> expanded = new ArrayList<>(texts.size());
    for (Text text : texts) {
      String written = text.text();
      if (!written.contains("${")) {
        expanded.add(text);
      } else if (isList(written)) {
        for (String word : require(soleName(written), text.line())) {
          expanded.add(new Text(word, text.line()));
        }
        origin.checkSize(expanded.size(), text.line());
      } else {
        expanded.add(new Text(text(text), text.line()));
      }
    }
    return expanded;
  }

  public List<String> words(List<Text> texts) {
    List<String> words = new ArrayList<>(texts.size());
    for (Text text : expand(texts)) {
      words.add(text.text());
    }
    return words;
  }

  /** One text with its variables put in. */
  public String text(Text template) {
    return substitute(template, false);
  }

  /** As {@link #text}, where a list's items may stand with spaces between them. */
  public String joined(Text template) {
    return substitute(template, true);
  }

  private String substitute(Text template, boolean joining) {
    String text = template.text();
    StringBuilder result = new StringBuilder();
    int from = 0;
    for (int at; (at = text.indexOf("${", from)) >= 0; ) {
      int end = text.indexOf('}', at);
      String name = end < 0 ? "" : text.substring(at + 2, end);
      boolean escaped = at > from && text.charAt(at - 1) == '$';
      result.append(text, from, escaped ? at - 1 : at);
      if (escaped || !isName(name)) {
        result.append("${");
        from = at + 2;
        continue;
      }
      if (lists.contains(name) && !joining) {
        throw origin.error(
            template.line(), "${" + name + "} is a list, so it must be a whole item of a list");
      }
      result.append(String.join(" ", require(name, template.line())));
      origin.checkSize(result.length(), template.line());
      from = end + 1;
    }
    return result.append(text, from, text.length()).toString();
  }

  private List<String> require(String name, int line) {
    List<String> value = get(name, line);
    if (value == null) {
      throw unknown(name, line);
    }
    return value;
  }

  GraphFileException unknown(String name, int line) {
    if (OF_ITEM.contains(name)) {
      return origin.error(line, "${" + name + "} has no value here: it comes from 'foreach'");
    }
    List<String> known = new ArrayList<>(values.keySet());
    known.addAll(item.keySet());
    return origin.error(
        line,
        "there is no variable '%s'%s: set it in 'vars', or write $${%s} for the text ${%s}"
            .formatted(name, DocumentName.suggest(name, known), name, name));
  }
}
