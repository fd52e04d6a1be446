package dev.thunkgraph.commands.graphfile.syntax;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.Reader;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import org.yaml.snakeyaml.reader.UnicodeReader;

/**
 * Parses the bytes of a graph file as YAML or JSON, and holds the checks that both parsers share.
 */
public final class Documents {
  /** Far more than a graph file has use for, and far less than overflows a stack. */
  static final int MAX_DEPTH = 32;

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
