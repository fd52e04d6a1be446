package dev.thunkgraph.reactors.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import dev.thunkgraph.reactors.ProgramException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A parsed JSON value with its file, line and column, so that every error message can name them.
 */
final class LocatedJson {
  /** An error whose message already starts with a position. */
  private static final class Placed extends ProgramException {
    Placed(String message) {
      super(message);
    }
  }

  private static final int MOST_NESTING = 200;

  private final String file;
  final int line;
  final int column;

  /** A map or list of nodes, a string, a number or a boolean. */
  private final Object value;

  LocatedJson(String file, int line, int column, Object value) {
    this.file = file;
    this.line = line;
    this.column = column;
    this.value = value;
  }

  private LocatedJson(String file, JsonLocation location, Object value) {
    this(file, location.getLineNr(), location.getColumnNr(), value);
  }

  static LocatedJson parse(String file, byte[] json) {
    try (JsonParser parser = new JsonFactory().createParser(json)) {
      parser.enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION);
      if (parser.nextToken() == null) {
        throw new ProgramException(file + ": the file is empty");
      }
      LocatedJson root = read(file, parser);
      if (parser.nextToken() != null) {
        throw new LocatedJson(file, parser.currentTokenLocation(), "")
            .error("more follows the program");
      }
      return root;
    } catch (JsonProcessingException e) {
      String problem =
          e.getOriginalMessage()
              .split(" \\((for|start marker|since|not recognized)|: (was expecting|enable `)", 2)[
              0];
      throw new ProgramException(placeOf(file, e.getLocation()) + ": not JSON: " + problem, e);
    } catch (IOException e) {
      throw new ProgramException(file + ": not JSON: " + e.getMessage(), e);
    }
  }

  private static LocatedJson read(String file, JsonParser parser) throws IOException {
    JsonLocation start = parser.currentTokenLocation();
    JsonToken token = parser.currentToken();
    if (parser.getParsingContext().getNestingDepth() > MOST_NESTING) {
      throw new LocatedJson(file, start, "")
          .error("brackets may nest only " + MOST_NESTING + " deep");
    }
    if (token == JsonToken.START_OBJECT) {
      Map<String, LocatedJson> members = new LinkedHashMap<>();
      for (String key; (key = parser.nextFieldName()) != null; ) {
        parser.nextToken();
        members.put(key, read(file, parser));
      }
      return new LocatedJson(file, start, members);
    }
    if (token == JsonToken.START_ARRAY) {
      List<LocatedJson> items = new ArrayList<>();
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        items.add(read(file, parser));
      }
      return new LocatedJson(file, start, items);
    }
    if (token == JsonToken.VALUE_NULL) {
      throw new LocatedJson(file, start, "").error("null is not a value: leave the key out");
    }
    if (token.isNumeric()) {
      return new LocatedJson(file, start, parser.getNumberValue());
    }
    return new LocatedJson(
        file, start, token.isBoolean() ? parser.getBooleanValue() : parser.getText());
  }

  private static String placeOf(String file, @Nullable JsonLocation location) {
    return location == null
        ? file
        : file + ":" + location.getLineNr() + ":" + location.getColumnNr();
  }

  /**
   * Its position for messages. An object's {@code at} key overrides that, so that a generator can
   * name its own source.
   */
  String place() {
    LocatedJson at = isObject() ? members().get("at") : null;
    return at != null && at.value instanceof String text ? text : file + ":" + line + ":" + column;
  }

  ProgramException error(String problem) {
    return new Placed(place() + ": " + problem);
  }

  /** Runs a declaration, and adds this value's position to any error that it throws. */
  <T> T declare(Supplier<T> declaration) {
    try {
      return declaration.get();
    } catch (Placed placed) {
      throw placed;
    } catch (IllegalArgumentException e) {
      ProgramException placed = error(String.valueOf(e.getMessage()));
      placed.initCause(e);
      throw placed;
    }
  }

  boolean isObject() {
    return value instanceof Map;
  }

  boolean isList() {
    return value instanceof List;
  }

  boolean isText() {
    return value instanceof String;
  }

  @SuppressWarnings("unchecked")
  Map<String, LocatedJson> members() {
    if (!isObject()) {
      throw error("an object is expected here");
    }
    return (Map<String, LocatedJson>) value;
  }

  /** Refuses any key but these, and {@code at}. */
  LocatedJson allow(List<String> keys) {
    for (String key : members().keySet()) {
      if (!key.equals("at") && !keys.contains(key)) {
        throw get(key).error("unknown key '" + key + "': expected one of " + keys);
      }
    }
    return this;
  }

  LocatedJson allow(String... keys) {
    return allow(Arrays.asList(keys));
  }

  Optional<LocatedJson> find(String key) {
    return Optional.ofNullable(members().get(key));
  }

  LocatedJson get(String key) {
    LocatedJson member = members().get(key);
    if (member == null) {
      throw error("'" + key + "' is missing");
    }
    return member;
  }

  Map<String, LocatedJson> members(String key) {
    LocatedJson member = members().get(key);
    return member == null ? Map.of() : member.members();
  }

  /** The items of a list. A string alone stands for a list of one. */
  @SuppressWarnings("unchecked")
  List<LocatedJson> items() {
    if (!isList() && !isText()) {
      throw error("a list is expected here");
    }
    return isText() ? List.of(this) : (List<LocatedJson>) value;
  }

  List<LocatedJson> items(String key) {
    LocatedJson member = members().get(key);
    return member == null ? List.of() : member.items();
  }

  String text() {
    if (!(value instanceof String text)) {
      throw error("a string is expected here");
    }
    return text;
  }

  boolean flag(String key) {
    LocatedJson flag = members().get(key);
    if (flag != null && !(flag.value instanceof Boolean)) {
      throw flag.error("'" + key + "' must be true or false");
    }
    return flag != null && (Boolean) flag.value;
  }

  /** A string, number or boolean, or a list of such. */
  Object literal() {
    if (isObject()) {
      throw error("a list may hold only strings, numbers, booleans and lists");
    }
    return isList() ? items().stream().map(LocatedJson::literal).toList() : value;
  }
}
