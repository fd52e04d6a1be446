package dev.thunkgraph.commands.graphfile.model;

import dev.thunkgraph.commands.files.RelativePaths;
import dev.thunkgraph.commands.graphfile.GraphFileException;
import dev.thunkgraph.commands.graphfile.syntax.DocumentName;
import dev.thunkgraph.commands.graphfile.syntax.DocumentNode;
import dev.thunkgraph.commands.graphfile.syntax.DocumentNode.Field;
import dev.thunkgraph.commands.graphfile.syntax.DocumentNode.Fields;
import dev.thunkgraph.commands.graphfile.syntax.DocumentNode.Items;
import dev.thunkgraph.commands.graphfile.syntax.DocumentNode.Text;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Expands {@code ${name}} and {@code ${map.key}} in a graph file, from its {@code vars} and from
 * the item of a sweep. A value is inserted once, and never searched for further variables. A
 * doubled dollar sign escapes the expansion.
 */
public final class Variables {
  static final List<String> OF_ITEM = List.of("item", "name", "stem", "dir");
  private static final String ITEM_KEY = "item.";
  private static final Pattern ITEM_USE =
      Pattern.compile("(?<!\\$)\\$\\{(?:(item|name|stem|dir)}|(item)\\.)");

  final DocumentName origin;
  private final Set<String> names;
  private final Function<String, @Nullable DocumentNode> values;
  private final Map<String, String> item;
  private final Map<String, Field> itemKeys;

  Variables(
      DocumentName origin, Set<String> names, Function<String, @Nullable DocumentNode> values) {
    this(origin, names, values, Map.of(), Map.of());
  }

  private Variables(
      DocumentName origin,
      Set<String> names,
      Function<String, @Nullable DocumentNode> values,
      Map<String, String> item,
      Map<String, Field> itemKeys) {
    this.origin = origin;
    this.names = names;
    this.values = values;
    this.item = item;
    this.itemKeys = itemKeys;
  }

  static boolean isName(String text) {
    return !text.isEmpty()
        && !Character.isDigit(text.charAt(0))
        && text.chars().allMatch(c -> c == '_' || Character.isLetterOrDigit(c));
  }

  /**
   * Whether what stands between braces is meant for the graph. A name with a dot is only if it
   * starts with a map or an item that has keys, since other programs have such variables too.
   */
  boolean isReference(String text) {
    int dot = text.indexOf('.');
    if (dot < 0) {
      return isName(text);
    }
    if (text.startsWith(ITEM_KEY) && !itemKeys.isEmpty()) {
      return true;
    }
    return values.apply(text) != null || values.apply(text.substring(0, dot)) instanceof Fields;
  }

  /** What a name such as {@code a.b} leads to through maps. */
  static @Nullable DocumentNode find(Map<String, Field> fields, String name) {
    int dot = name.indexOf('.');
    Field field = fields.get(dot < 0 ? name : name.substring(0, dot));
    if (field == null || dot < 0) {
      return field == null ? null : field.value();
    }
    return field.value() instanceof Fields map ? find(map.fields(), name.substring(dot + 1)) : null;
  }

  /** The names in the map that {@code name} would be in. */
  static List<String> namesBeside(String name, Map<String, Field> fields) {
    int dot = name.lastIndexOf('.');
    return dot >= 0 && find(fields, name.substring(0, dot)) instanceof Fields map
        ? map.fields().keySet().stream().map(key -> name.substring(0, dot + 1) + key).toList()
        : List.copyOf(fields.keySet());
  }

  /** With the variables of one item. For {@code a/b.csv}: a/b.csv, b.csv, b and a. */
  public Variables forItem(SweepItem of) {
    String value = of.text();
    if (value == null) {
      return new Variables(origin, names, values, Map.of("item", of.label()), of.keys());
    }
    String name = RelativePaths.name(value);
    String folder = RelativePaths.parent(value);
    int dot = name.lastIndexOf('.');
    return forItem(
        of, name, dot > 0 ? name.substring(0, dot) : name, folder.isEmpty() ? "." : folder);
  }

  public Variables forItem(SweepItem of, String name, String stem, String folder) {
    Map<String, String> parts =
        Map.of(
            "item", Objects.requireNonNull(of.text()), "name", name, "stem", stem, "dir", folder);
    return new Variables(origin, names, values, parts, of.keys());
  }

  /** The same, but a name that both {@code vars} and the item have is that of {@code vars}. */
  public Variables preferringVars() {
    if (Collections.disjoint(names, item.keySet())) {
      return this;
    }
    Map<String, String> rest = new HashMap<>(item);
    rest.keySet().removeAll(names);
    return new Variables(origin, names, values, rest, itemKeys);
  }

  /** Whether a text has a variable that only an item can give. */
  public boolean usesItem(Text text) {
    return text.text().contains("${")
        && ITEM_USE
            .matcher(text.text())
            .results()
            .anyMatch(use -> !names.contains(Objects.requireNonNullElse(use.group(1), "item")));
  }

  private @Nullable DocumentNode node(String name) {
    if (name.startsWith(ITEM_KEY) && !itemKeys.isEmpty()) {
      return find(itemKeys, name.substring(ITEM_KEY.length()));
    }
    return name.isEmpty() ? null : values.apply(name);
  }

  /** The words of a variable; null if there is none of that name. */
  @Nullable List<String> get(String name, int line) {
    String own = item.get(name);
    if (own != null && names.contains(name)) {
      throw origin.error(
          line, "${" + name + "} is set by both 'foreach' and 'vars': rename the one in 'vars'");
    }
    if (own != null) {
      return List.of(own);
    }
    DocumentNode value = node(name);
    if (value == null) {
      return null;
    }
    List<String> words = new ArrayList<>();
    for (DocumentNode word : flat(value)) {
      if (!(word instanceof Text text)) {
        String problem =
            value instanceof Fields
                ? "${%s} is a map: name one of its keys, as in ${%<s.KEY}"
                : "${%s} is a list of maps, which only 'foreach' and 'matrix' take";
        throw origin.error(line, problem.formatted(name));
      }
      words.add(text.text());
    }
    return words;
  }

  /** Whether {@code text} is just a variable that holds a list. */
  public boolean isList(String text) {
    return node(soleName(text)) instanceof Items;
  }

  /** Whether {@code text} is just a variable of {@code vars} that holds one text. */
  boolean isOwnText(String text) {
    return values.apply(soleName(text)) instanceof Text;
  }

  static String soleName(String text) {
    return text.startsWith("${") && text.endsWith("}") ? text.substring(2, text.length() - 1) : "";
  }

  /**
   * A text, list or map with its variables put in. In a list, a variable that holds a list gives
   * its items. A list that is written there stays one, of texts and maps only.
   *
   * @param done what has been expanded already, since aliases can share one node billions of times
   */
  DocumentNode expand(DocumentNode node, IdentityHashMap<DocumentNode, DocumentNode> done) {
    DocumentNode value = done.get(node);
    if (value != null) {
      return value;
    }
    if (node instanceof Text text) {
      DocumentNode whole = node(soleName(text.text()));
      value = whole == null || whole instanceof Text ? new Text(text(text), text.line()) : whole;
    } else if (node instanceof Fields map) {
      Map<String, Field> fields = new LinkedHashMap<>();
      map.fields()
          .forEach(
              (key, field) ->
                  fields.put(key, new Field(expand(field.value(), done), field.line())));
      value = new Fields(fields, node.line());
    } else {
      value = expandItems(node instanceof Items list ? list.items() : List.of(), node.line(), done);
    }
    done.put(node, value);
    return value;
  }

  /** The items of a list. Any other value stands for a list of one. */
  static List<DocumentNode> itemsOf(DocumentNode value) {
    return value instanceof Items list ? list.items() : List.of(value);
  }

  /** The items of an expanded value, where a list in a list counts as its items. */
  static List<DocumentNode> flat(DocumentNode value) {
    List<DocumentNode> leaves = new ArrayList<>();
    for (DocumentNode each : itemsOf(value)) {
      leaves.addAll(itemsOf(each));
    }
    return leaves;
  }

  private Items expandItems(
      List<DocumentNode> written, int line, IdentityHashMap<DocumentNode, DocumentNode> done) {
    List<DocumentNode> items = new ArrayList<>();
    long size = 0;
    for (DocumentNode each : written) {
      if (each instanceof DocumentNode.Absent) {
        throw origin.error(each.line(), "this list has an empty item");
      }
      DocumentNode value = expand(each, done);
      List<DocumentNode> leaves = flat(value);
      long length = 0;
      for (DocumentNode leaf : leaves) {
        length += leaf instanceof Text text ? Math.max(1, text.text().length()) : 1;
      }
      List<DocumentNode> added =
          each instanceof Items ? List.of(new Items(leaves, each.line())) : itemsOf(value);
      items.addAll(added);
      size += Math.max(length, added.size());
      origin.checkSize(size, line);
    }
    return new Items(items, line);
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
      if (escaped || !isReference(name)) {
        result.append("${");
        from = at + 2;
        continue;
      }
      if (!joining && node(name) instanceof Items) {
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
    if (item.isEmpty() && OF_ITEM.contains(name)) {
      return origin.error(
          line, "${" + name + "} has no value here: it comes from 'foreach' or 'matrix'");
    }
    if (itemKeys.containsKey(name)) {
      return origin.error(
          line, "there is no variable '%s': the item's is ${item.%<s}".formatted(name));
    }
    int dot = name.lastIndexOf('.');
    if (dot >= 0) {
      String map = name.substring(0, dot);
      Set<String> keys =
          map.equals("item") && !item.isEmpty()
              ? itemKeys.keySet()
              : node(map) instanceof Fields found ? found.fields().keySet() : Set.of();
      return origin.error(
          line,
          "${%s} has no key '%s': it has %s"
              .formatted(
                  map, name.substring(dot + 1), keys.isEmpty() ? "none" : String.join(", ", keys)));
    }
    List<String> known = new ArrayList<>(names);
    known.addAll(item.keySet());
    return origin.error(
        line,
        "there is no variable '%s'%s: set it in 'vars', or write $${%s} for the text ${%s}"
            .formatted(name, DocumentName.suggest(name, known), name, name));
  }
}
