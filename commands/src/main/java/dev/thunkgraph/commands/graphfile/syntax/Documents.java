package dev.thunkgraph.commands.graphfile.syntax;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.Reader;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.yaml.snakeyaml.reader.UnicodeReader;

/**
 * Parses the bytes of a graph file as YAML or JSON, and holds the checks that both parsers share.
 */
public final class Documents {
  /** Far more than a graph file has use for, and far less than overflows a stack. */
  public static final int MAX_DEPTH = 32;

  private Documents() {}

  public static DocumentNode read(byte[] bytes, DocumentName origin) {
    StringWriter text = new StringWriter(bytes.length);
    try (Reader reader = new UnicodeReader(new ByteArrayInputStream(bytes))) {
      reader.transferTo(text);
    } catch (IOException e) {
      throw origin.error(lineOfBadByte(bytes), "this is not UTF-8 text: save the file as UTF-8");
    }
    return origin.isJson()
        ? JsonDocument.read(text.toString(), origin)
        : YamlDocument.read(text.toString(), origin);
  }

  /** The same document, with {@code offset} added to the number of each line. */
  public static DocumentNode renumbered(DocumentNode document, int offset) {
    return renumbered(document, offset, new IdentityHashMap<>());
  }

  /** What an alias shares stays shared, since a few lines of aliases can stand for billions. */
  private static DocumentNode renumbered(
      DocumentNode node, int offset, IdentityHashMap<DocumentNode, DocumentNode> done) {
    DocumentNode copy = done.get(node);
    if (copy != null) {
      return copy;
    }
    int line = node.line() + offset;
    if (node instanceof DocumentNode.Items list) {
      copy =
          new DocumentNode.Items(
              list.items().stream().map(item -> renumbered(item, offset, done)).toList(), line);
    } else if (node instanceof DocumentNode.Fields map) {
      Map<String, DocumentNode.Field> fields = new LinkedHashMap<>();
      map.fields()
          .forEach(
              (key, field) ->
                  fields.put(
                      key,
                      new DocumentNode.Field(
                          renumbered(field.value(), offset, done), field.line() + offset)));
      copy = new DocumentNode.Fields(fields, line);
    } else {
      copy =
          node instanceof DocumentNode.Text text
              ? new DocumentNode.Text(text.text(), line)
              : new DocumentNode.Absent(line);
    }
    done.put(node, copy);
    return copy;
  }

  static void put(
      Map<String, DocumentNode.Field> fields,
      String key,
      DocumentNode.Field field,
      DocumentName origin) {
    DocumentNode.Field earlier = fields.put(key, field);
    if (earlier != null) {
      throw origin.error(
          field.line(), "duplicate name '" + key + "': it is on line " + earlier.line() + " too");
    }
  }

  static void checkDepth(int depth, int line, DocumentName origin) {
    if (depth > MAX_DEPTH) {
      throw origin.error(line, "lists and maps nest more than " + MAX_DEPTH + " deep");
    }
  }

  private static int lineOfBadByte(byte[] bytes) {
    String text = new String(bytes, StandardCharsets.UTF_8);
    return (int) text.substring(0, text.indexOf('\uFFFD') + 1).lines().count();
  }
}
