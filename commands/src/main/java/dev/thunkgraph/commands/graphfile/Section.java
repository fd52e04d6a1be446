package dev.thunkgraph.commands.graphfile;

import dev.thunkgraph.commands.graphfile.Node.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A map of a document, read by key. A value of the wrong shape is an error with its line. */
final class Section {
  private final Map<String, Node.Field> fields;
  private final Origin origin;

  /** A key with no value is an empty section. */
  Section(@Nullable Node node, String what, Origin origin) {
    this.origin = origin;
    if (node == null || node instanceof Node.Absent) {
      fields = Map.of();
    } else if (node instanceof Node.Fields map) {
      fields = map.fields();
    } else {
      throw origin.error(node.line(), what + " must be a map of 'key: value'");
    }
  }

  Map<String, Node.Field> fields() {
    return fields;
  }

  /** Refuses any key but {@code known}. */
  Section only(List<String> known, String what) {
    for (Map.Entry<String, Node.Field> field : fields.entrySet()) {
      String key = field.getKey();
      if (!known.contains(key)) {
        throw origin.error(
            field.getValue().line(),
            "unknown key '%s'%s; %s may have %s"
                .formatted(key, Origin.suggest(key, known), what, String.join(", ", known)));
      }
    }
    return this;
  }

  @Nullable Node node(String key) {
    Node.Field field = fields.get(key);
    return field == null || field.value() instanceof Node.Absent ? null : field.value();
  }

  Section section(String key) {
    return new Section(node(key), "'" + key + "'", origin);
  }

  @Nullable Text text(String key) {
    Node node = node(key);
    return node == null ? null : text(node, key);
  }

  /** A list, in which one text counts as a list of one, and an inner list as its items. */
  List<Text> list(String key) {
    Node node = node(key);
    if (!(node instanceof Node.Items list)) {
      return node == null ? List.of() : List.of(text(node, key));
    }
    List<Text> texts = new ArrayList<>(list.items().size());
    for (Node item : list.items()) {
      for (Node inner : item instanceof Node.Items nested ? nested.items() : List.of(item)) {
        texts.add(text(inner, key));
      }
      origin.checkSize(texts.size(), list.line());
    }
    return texts;
  }

  /** Each key with its text, which is empty for a key with no value. */
  Map<String, Text> texts() {
    Map<String, Text> texts = new LinkedHashMap<>();
    fields.forEach(
        (key, field) -> {
          Text text = text(key);
          texts.put(key, text == null ? new Text("", field.line()) : text);
        });
    return texts;
  }

  private Text text(Node node, String key) {
    if (node instanceof Text text) {
      return text;
    }
    String found =
        node instanceof Node.Fields
            ? "a map (put quotes around text that has ': ' or starts with '{')"
            : node instanceof Node.Items ? "a list" : "an empty item";
    throw origin.error(node.line(), "'" + key + "' needs text here, but has " + found);
  }
}
