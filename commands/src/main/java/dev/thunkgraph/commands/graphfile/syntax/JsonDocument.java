package dev.thunkgraph.commands.graphfile.syntax;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads JSON as people write it, with comments and trailing commas. */
final class JsonDocument {
  private static final JsonFactory FACTORY =
      JsonFactory.builder()
          .enable(JsonReadFeature.ALLOW_JAVA_COMMENTS, JsonReadFeature.ALLOW_YAML_COMMENTS)
          .enable(JsonReadFeature.ALLOW_TRAILING_COMMA)
          .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
          .build();

  private final JsonParser parser;
  private final DocumentName origin;

  private JsonDocument(JsonParser parser, DocumentName origin) {
    this.parser = parser;
    this.origin = origin;
  }

  static DocumentNode read(String text, DocumentName origin) {
    try (JsonParser parser = FACTORY.createParser(text)) {
      return new JsonDocument(parser, origin).document();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private DocumentNode document() throws IOException {
    try {
      DocumentNode root = parser.nextToken() == null ? new DocumentNode.Absent(1) : node(0);
      if (parser.nextToken() != null) {
        throw origin.error(line(), "there is more after the end of the graph");
      }
      return root;
    } catch (JsonProcessingException e) {
      throw origin.error(parser.currentLocation().getLineNr(), JsonErrors.describe(e));
    }
  }

  private DocumentNode node(int depth) throws IOException {
    int line = line();
    Documents.checkDepth(depth, line, origin);
    return switch (parser.currentToken()) {
      case START_OBJECT -> {
        Map<String, DocumentNode.Field> fields = new LinkedHashMap<>();
        while (parser.nextToken() != JsonToken.END_OBJECT) {
          String key = parser.currentName();
          int keyLine = line();
          parser.nextToken();
          Documents.put(fields, key, new DocumentNode.Field(node(depth + 1), keyLine), origin);
        }
        yield new DocumentNode.Fields(fields, line);
      }
      case START_ARRAY -> {
        List<DocumentNode> items = new ArrayList<>();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
          items.add(node(depth + 1));
        }
        yield new DocumentNode.Items(items, line);
      }
      case VALUE_NULL -> new DocumentNode.Absent(line);
      default -> new DocumentNode.Text(parser.getText(), line);
    };
  }

  private int line() {
    return parser.currentTokenLocation().getLineNr();
  }
}
