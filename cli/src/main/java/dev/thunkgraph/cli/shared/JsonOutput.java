package dev.thunkgraph.cli.shared;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.hashing.view.EnumView;
import dev.thunkgraph.hashing.view.RecordView;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.reflect.Array;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Builds and prints the JSON that {@code --json} asks for. */
public final class JsonOutput {
  private JsonOutput() {}

  /** Prints maps, iterables, numbers, booleans and null on one line, and anything else as text. */
  public static void print(@Nullable Object value, PrintStream out) throws IOException {
    try (JsonGenerator json = new JsonFactory().createGenerator(out)) {
      json.disable(JsonGenerator.Feature.AUTO_CLOSE_TARGET);
      write(value, json);
    }
    out.println();
  }

  private static void write(@Nullable Object value, JsonGenerator json) throws IOException {
    if (value instanceof Map<?, ?> map) {
      json.writeStartObject();
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        json.writeFieldName(entry.getKey().toString());
        write(entry.getValue(), json);
      }
      json.writeEndObject();
    } else if (value instanceof Iterable<?> items && !(value instanceof Path)) {
      json.writeStartArray();
      for (Object item : items) {
        write(item, json);
      }
      json.writeEndArray();
    } else if (value == null || value instanceof Number || value instanceof Boolean) {
      json.writeObject(value);
    } else {
      json.writeString(value.toString());
    }
  }

  /** An object of names and values in turn. An empty optional is null, and a time is in seconds. */
  public static Map<String, @Nullable Object> object(@Nullable Object... namesAndValues) {
    Map<String, @Nullable Object> object = new LinkedHashMap<>();
    for (int i = 0; i < namesAndValues.length; i += 2) {
      Object value = namesAndValues[i + 1];
      if (value instanceof Optional<?> optional) {
        value = optional.orElse(null);
      }
      if (value instanceof Duration time) {
        value = (double) time.toNanos() / 1e9;
      }
      object.put(String.valueOf(namesAndValues[i]), value);
    }
    return object;
  }

  /** The {@link Value#view} of a value, as maps and lists. */
  public static @Nullable Object ofView(@Nullable Object view) {
    if (view instanceof RecordView record && record.asHash().isPresent()) {
      return record.asHash().get();
    } else if (view instanceof RecordView record) {
      return object("record", record.className(), "fields", ofView(record.fields()));
    } else if (view instanceof EnumView constant) {
      return object("enum", constant.className(), "name", constant.name());
    } else if (view instanceof Blob blob) {
      return object("blob", blob.hash(), "size", blob.size());
    } else if (view instanceof Tree tree) {
      return object("tree", tree.hash());
    } else if (view instanceof byte[] bytes) {
      return object("bytes", HexFormat.of().formatHex(bytes));
    } else if (view instanceof Optional<?> optional) {
      return object("optional", ofView(optional.orElse(null)));
    } else if (view instanceof Map<?, ?> map) {
      return ofMap(map);
    } else if (view instanceof Collection<?> items) {
      return items.stream().map(JsonOutput::ofView).toList();
    } else if (view != null && view.getClass().isArray()) {
      return IntStream.range(0, Array.getLength(view))
          .mapToObj(i -> ofView(Array.get(view, i)))
          .toList();
    }
    return view;
  }

  private static Object ofMap(Map<?, ?> map) {
    if (map.keySet().stream().allMatch(String.class::isInstance)) {
      Map<Object, @Nullable Object> object = new LinkedHashMap<>();
      map.forEach((key, value) -> object.put(key, ofView(value)));
      return object;
    }
    return map.entrySet().stream()
        .map(entry -> object("key", ofView(entry.getKey()), "value", ofView(entry.getValue())))
        .toList();
  }
}
