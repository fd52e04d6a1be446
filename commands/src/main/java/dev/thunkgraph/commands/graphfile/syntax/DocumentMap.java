package dev.thunkgraph.commands.graphfile.syntax;

import dev.thunkgraph.commands.graphfile.syntax.DocumentNode.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A map in a parsed document, with typed access by key. A value of the wrong shape gives an error
 * that names its line.
 */
public final class DocumentMap {
  private final Map<String, DocumentNode.Field> fields;
  private final DocumentName origin;

  /** A key with no value is an empty section. */
  public DocumentMap(@Nullable DocumentNode node, String what, DocumentName origin) {
    this.origin = origin;
    if (node == null || node instanceof DocumentNode.Absent) {
      fields = Map.of();
    } else if (node instanceof DocumentNode.Fields map) {
      fields = map.fields();
    } else {
      throw origin.error(node.line(), what + " must be a map of 'key: value'");
    }
  }

  public static DocumentMap of(Map<String, DocumentNode.Field> fields, DocumentName origin) {
    return new DocumentMap(new DocumentNode.Fields(fields, 1), "", origin);
  }

  public Map<String, DocumentNode.Field> fields() {
    return fields;
  }

  /** Refuses any key but {@code known}. */
  public DocumentMap only(List<String> known, String what) {
    for (Map.Entry<String, DocumentNode.Field> field : fields.entrySet()) {
      String key = field.getKey();
      if (!known.contains(key)) {
        throw origin.error(
            field.getValue().line(),
            "unknown key '%s'%s; %s may have %s"
                .formatted(key, DocumentName.suggest(key, known), what, String.join(", ", known)));
      }
    }
    return this;
  }

  public @Nullable DocumentNode node(String key) {
    DocumentNode.Field field = fields.get(key);
    return field == null || field.value() instanceof DocumentNode.Absent ? null : field.value();
  }

  public DocumentMap section(String key) {
    return new DocumentMap(node(key), "'" + key + "'", origin);
  }

  public @Nullable Text text(String key) {
    DocumentNode node = node(key);
    return node == null ? null : text(node, key);
  }

  /** A list, in which one text counts as a list of one, and an inner list as its items. */
  public List<Text> list(String key) {
    DocumentNode node = node(key);
    if (!(node instanceof DocumentNode.Items list)) {
      return node == null ? List.of() : List.of(text(node, key));
    }
    List<Text> texts = new ArrayList<>(list.items().size());
    for (DocumentNode item : list.items()) {
      for (DocumentNode inner :
          item instanceof DocumentNode.Items nested ? nested.items() : List.of(item)) {
        texts.add(text(inner, key));
      }
      origin.checkSize(texts.size(), list.line());
    }
    return texts;
  }

  /** Each key with its text, which is empty for a key with no value. */
  public Map<String, Text> texts() {
    Map<String, Text> texts = new LinkedHashMap<>();
    fields.forEach(
        (key, field) -> {
          Text text = text(key);
          texts.put(key, text == null ? new Text("", field.line()) : text);
        });
    return texts;
  }

  private Text text(DocumentNode node, String key) {
    if (node instanceof Text text) {
      return text;
    }
    String found =
        node instanceof DocumentNode.Fields
            ? "a map (put quotes around text that has ': ' or starts with '{')"
            : node instanceof DocumentNode.Items ? "a list" : "an empty item";
    throw origin.error(node.line(), "'" + key + "' needs text here, but has " + found);
  }
}
