package dev.thunkgraph.reactors.lf.object;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads, builds and writes JSON as plain maps, lists, strings, numbers and booleans. A value of an
 * unexpected type causes a runtime exception.
 */
public final class JsonMaps {
  private JsonMaps() {}

  /** A mutable object with these alternating keys and values. */
  public static Map<String, Object> object(Object... members) {
    Map<String, Object> object = new LinkedHashMap<>();
    for (int i = 0; i < members.length; i += 2) {
      object.put((String) members[i], members[i + 1]);
    }
    return object;
  }

  @SuppressWarnings("unchecked")
  public static Map<String, Object> asObject(@Nullable Object value) {
    return value == null ? Map.of() : (Map<String, Object>) value;
  }

  @SuppressWarnings("unchecked")
  public static List<Object> asList(@Nullable Object value) {
    return value == null ? List.of() : (List<Object>) value;
  }

  public static String text(Map<String, Object> object, String key) {
    return (String) requireNonNull(object.get(key), key);
  }

  /** The object under a key, made if need be. */
  public static Map<String, Object> member(Map<String, Object> owner, String key) {
    return asObject(owner.computeIfAbsent(key, unused -> object()));
  }

  /** The list under a key, made if need be. */
  public static List<Object> list(Map<String, Object> owner, String key) {
    return asList(owner.computeIfAbsent(key, unused -> new ArrayList<>()));
  }

  public static void flag(Map<String, Object> owner, String key, boolean isSet) {
    if (isSet) {
      owner.put(key, true);
    }
  }

  public static void unlessEmpty(Map<String, Object> owner, String key, Collection<String> items) {
    if (!items.isEmpty()) {
      owner.put(key, List.copyOf(items));
    }
  }

  public static byte[] write(Map<String, Object> object) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (JsonGenerator json = new JsonFactory().createGenerator(bytes)) {
      write(object, json.useDefaultPrettyPrinter());
      json.writeRaw('\n');
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  private static void write(Object value, JsonGenerator json) throws IOException {
    if (value instanceof Map) {
      json.writeStartObject();
      for (Map.Entry<String, Object> member : asObject(value).entrySet()) {
        json.writeFieldName(member.getKey());
        write(member.getValue(), json);
      }
      json.writeEndObject();
    } else if (value instanceof Collection<?> items) {
      json.writeStartArray();
      for (Object item : items) {
        write(item, json);
      }
      json.writeEndArray();
    } else {
      json.writeObject(value);
    }
  }

  public static Map<String, Object> read(byte[] bytes) {
    try (JsonParser json = new JsonFactory().createParser(bytes)) {
      json.nextToken();
      return asObject(read(json));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Object read(JsonParser json) throws IOException {
    JsonToken token = json.currentToken();
    if (token == JsonToken.START_OBJECT) {
      Map<String, Object> object = object();
      for (String key; (key = json.nextFieldName()) != null; ) {
        json.nextToken();
        object.put(key, read(json));
      }
      return object;
    }
    if (token == JsonToken.START_ARRAY) {
      List<Object> items = new ArrayList<>();
      while (json.nextToken() != JsonToken.END_ARRAY) {
        items.add(read(json));
      }
      return items;
    }
    return token.isNumeric()
        ? json.getNumberValue()
        : token.isBoolean() ? json.getBooleanValue() : json.getText();
  }
}
