package dev.thunkgraph.commands.graphfile.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thunkgraph.commands.graphfile.syntax.DocumentName;
import dev.thunkgraph.commands.graphfile.syntax.DocumentNode;
import dev.thunkgraph.commands.graphfile.syntax.DocumentNode.Field;
import dev.thunkgraph.commands.graphfile.syntax.DocumentNode.Fields;
import dev.thunkgraph.commands.graphfile.syntax.DocumentNode.Items;
import dev.thunkgraph.commands.graphfile.syntax.DocumentNode.Text;
import dev.thunkgraph.commands.graphfile.syntax.Documents;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Works out the values of {@code vars}, which may use each other, and of which the command line may
 * replace any.
 */
final class VariableReader {
  /** Far more than a graph file has use for, and far less than overflows a stack. */
  private static final int MAX_DEPTH = 200;

  private final DocumentName origin;
  private final Map<String, Field> written;
  private final Variables variables;
  private final IdentityHashMap<DocumentNode, DocumentNode> values = new IdentityHashMap<>();
  private final Set<String> unfinished = new LinkedHashSet<>();

  private VariableReader(Map<String, Field> written, DocumentName origin) {
    this.origin = origin;
    this.written = written;
    this.variables = new Variables(origin, written.keySet(), this::find);
  }

  static Variables read(
      Map<String, Field> written, Map<String, List<String>> given, DocumentName origin) {
    VariableReader reader = new VariableReader(replace(written, given, true, origin), origin);
    Map<String, Field> values = new HashMap<>();
    written.forEach(
        (name, field) -> {
          if (!Variables.isName(name)) {
            throw origin.error(
                field.line(), "'" + name + "' cannot name a variable: use letters, digits and _");
          }
          values.put(name, new Field(Objects.requireNonNull(reader.find(name)), field.line()));
        });
    return new Variables(origin, values.keySet(), name -> Variables.find(values, name));
  }

  /** For when more variables may follow: only those that are used are worked out. */
  static Variables partial(
      Map<String, Field> written, Map<String, List<String>> given, DocumentName origin) {
    return new VariableReader(replace(written, given, false, origin), origin).variables;
  }

  private @Nullable DocumentNode find(String name) {
    DocumentNode node = Variables.find(written, name);
    if (node != null) {
      return valueOf(name, node);
    }
    // What is before the dot may be the name of another map.
    int dot = name.lastIndexOf('.');
    String parent = name.substring(0, Math.max(0, dot));
    return dot >= 0
            && !(Variables.find(written, parent) instanceof Fields)
            && find(parent) instanceof Fields map
        ? Variables.find(map.fields(), name.substring(dot + 1))
        : null;
  }

  private DocumentNode valueOf(String name, DocumentNode node) {
    DocumentNode value = values.get(node);
    if (value == null) {
      if (!unfinished.add(name)) {
        throw origin.error(
            node.line(),
            "a variable cannot use itself: " + String.join(" -> ", unfinished) + " -> " + name);
      }
      if (unfinished.size() > MAX_DEPTH) {
        throw origin.error(
            node.line(), "variables use each other more than " + MAX_DEPTH + " deep");
      }
      value = variables.expand(node, values);
      unfinished.remove(name);
    }
    return value;
  }

  private static Map<String, Field> replace(
      Map<String, Field> written,
      Map<String, List<String>> given,
      boolean mustExist,
      DocumentName origin) {
    Map<String, Field> all = written;
    for (Map.Entry<String, List<String>> setting : new TreeMap<>(given).entrySet()) {
      String name = setting.getKey();
      DocumentNode old = Variables.find(written, name);
      if (old != null) {
        all = with(all, name, valueGiven(name, setting.getValue(), old, written, origin));
      } else if (mustExist) {
        throw origin.error(
            "--var %s: 'vars' has no such variable%s"
                .formatted(name, DocumentName.suggest(name, Variables.namesBeside(name, written))));
      }
    }
    return all;
  }

  /** A list takes each value, or all of one that is written as a list. A text takes the last. */
  private static DocumentNode valueGiven(
      String name,
      List<String> texts,
      DocumentNode old,
      Map<String, Field> written,
      DocumentName origin) {
    if (old instanceof Fields) {
      throw origin.error(
          "--var %s: it is a map, so set one of its keys, as %<s.KEY=VALUE".formatted(name));
    }
    boolean isList =
        old instanceof Text text
            ? Variables.find(written, Variables.soleName(text.text())) instanceof Items
            : old instanceof Items || texts.size() > 1;
    if (!isList) {
      return literal(texts.get(texts.size() - 1), old.line());
    }
    List<DocumentNode> items = new ArrayList<>();
    for (String text : texts) {
      if (text.startsWith("[")) {
        byte[] list = escape(text).replace('\n', ' ').getBytes(UTF_8);
        DocumentNode read = Documents.read(list, new DocumentName("--var " + name + "=", false));
        items.addAll(Variables.itemsOf(Documents.renumbered(read, old.line() - 1)));
      } else {
        items.add(literal(text, old.line()));
      }
    }
    return new Items(items, old.line());
  }

  private static Text literal(String text, int line) {
    return new Text(escape(text), line);
  }

  private static String escape(String text) {
    return text.replace("${", "$${");
  }

  /** A copy in which a name that exists has another value. */
  private static Map<String, Field> with(
      Map<String, Field> fields, String name, DocumentNode value) {
    int dot = name.indexOf('.');
    String key = dot < 0 ? name : name.substring(0, dot);
    Field old = Objects.requireNonNull(fields.get(key));
    Map<String, Field> copy = new LinkedHashMap<>(fields);
    DocumentNode next =
        dot < 0
            ? value
            : new Fields(
                with(((Fields) old.value()).fields(), name.substring(dot + 1), value), old.line());
    copy.put(key, new Field(next, old.line()));
    return copy;
  }
}
