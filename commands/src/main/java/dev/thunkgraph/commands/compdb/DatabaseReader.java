package dev.thunkgraph.commands.compdb;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import dev.thunkgraph.commands.graphfile.syntax.JsonErrors;
import dev.thunkgraph.commands.shell.ShellWords;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Reads a {@code compile_commands.json}. */
final class DatabaseReader {
  private final Path file;
  private final JsonParser parser;

  private DatabaseReader(Path file, JsonParser parser) {
    this.file = file;
    this.parser = parser;
  }

  static List<Compilation> read(Path file) throws IOException {
    JsonFactory factory =
        JsonFactory.builder()
            .enable(JsonReadFeature.ALLOW_TRAILING_COMMA, JsonReadFeature.ALLOW_JAVA_COMMENTS)
            .build();
    try (JsonParser parser = factory.createParser(Files.newInputStream(file))) {
      DatabaseReader reader = new DatabaseReader(file, parser);
      try {
        return reader.entries();
      } catch (JsonProcessingException e) {
        throw reader.error(JsonErrors.describe(e));
      }
    }
  }

  private List<Compilation> entries() throws IOException {
    List<Compilation> entries = new ArrayList<>();
    if (parser.nextToken() != JsonToken.START_ARRAY) {
      throw error("a compilation database is a JSON list");
    }
    while (parser.nextToken() == JsonToken.START_OBJECT) {
      entries.add(entry());
    }
    if (parser.currentToken() != JsonToken.END_ARRAY || parser.nextToken() != null) {
      throw error("a compilation database is one list of objects");
    }
    if (entries.isEmpty()) {
      throw error("the database has no entries");
    }
    return entries;
  }

  private Compilation entry() throws IOException {
    int line = parser.currentLocation().getLineNr();
    Map<String, String> fields = new HashMap<>();
    List<String> arguments = new ArrayList<>();
    while (parser.nextToken() == JsonToken.FIELD_NAME) {
      String key = parser.currentName();
      if (parser.nextToken() == JsonToken.VALUE_STRING) {
        fields.put(key, parser.getText());
      } else if (key.equals("arguments") && parser.isExpectedStartArrayToken()) {
        while (parser.nextToken() == JsonToken.VALUE_STRING) {
          arguments.add(parser.getText());
        }
        if (parser.currentToken() != JsonToken.END_ARRAY) {
          throw error("\"arguments\" must be a list of strings");
        }
      } else {
        parser.skipChildren();
      }
    }
    try {
      if (arguments.isEmpty()) {
        arguments = ShellWords.split(require(fields, "command"));
      }
      if (arguments.stream().anyMatch(word -> word.indexOf('\0') >= 0)) {
        throw error("this entry has a NUL character");
      }
      Path directory = file.toAbsolutePath().resolveSibling(require(fields, "directory"));
      return Compilation.of(
          line,
          directory.normalize(),
          require(fields, "file"),
          fields.getOrDefault("output", ""),
          arguments);
    } catch (IllegalArgumentException e) {
      throw error("in this entry, " + e.getMessage());
    }
  }

  private String require(Map<String, String> fields, String key) {
    String value = fields.get(key);
    if (value == null || value.isBlank()) {
      throw error("this entry has no \"" + key + "\"");
    }
    return value;
  }

  private ImportException error(String message) {
    return new ImportException(file + ":" + parser.currentLocation().getLineNr() + ": " + message);
  }
}
