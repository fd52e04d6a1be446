package dev.thunkgraph.reactors.playback;

import static java.util.Objects.requireNonNull;

import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.hashing.view.EnumView;
import dev.thunkgraph.hashing.view.RecordView;
import dev.thunkgraph.reactors.state.MutableValues;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Shows a frozen value as the collection or text that it was a copy of. */
final class FrozenViews {
  private FrozenViews() {}

  static @Nullable Object of(Value value) {
    return thaw(value.view());
  }

  /** An object that is no value is shown as its text. */
  static @Nullable Object ofObject(Object object) {
    try {
      return of(MutableValues.encode(object));
    } catch (IllegalArgumentException noValue) {
      return object.toString();
    }
  }

  private static @Nullable Object thaw(@Nullable Object view) {
    if (view instanceof EnumView constant
        && constant.className().equals(MutableValues.Nothing.class.getName())) {
      return null;
    }
    if (!(view instanceof RecordView frozen)
        || !frozen.className().equals(MutableValues.Frozen.class.getName())
        || !(frozen.fields().get("type") instanceof String type)
        || !(frozen.fields().get("items") instanceof List<?> parts)) {
      return view;
    }
    List<@Nullable Object> items = new ArrayList<>();
    parts.forEach(part -> items.add(thaw(part)));
    if (type.endsWith(MutableValues.WITH_LAYOUT)) {
      items.remove(items.size() - 1);
    }
    if (type.equals("java.lang.StringBuilder")) {
      return items.get(0);
    }
    if (type.equals("java.util.BitSet")) {
      return BitSet.valueOf((long[]) requireNonNull(items.get(0))).stream().boxed().toList();
    }
    if (type.equals("java.util.Optional")) {
      return Optional.ofNullable(items.get(0));
    }
    boolean isContainer =
        type.startsWith("java.util.")
            || type.startsWith("[")
            || List.of("List", "Set", "Map").contains(type);
    if (isContainer && !type.contains("Map")) {
      return type.contains("Set") && !type.startsWith("[") ? new LinkedHashSet<>(items) : items;
    }
    if (isContainer && !type.startsWith("[")) {
      Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
      for (int i = 0; i < items.size(); i += 2) {
        map.put(items.get(i), items.get(i + 1));
      }
      return map;
    }
    if (isContainer) {
      return items;
    }
    // A frozen record does not have the names of its fields.
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    items.forEach(item -> fields.put(String.valueOf(fields.size() + 1), item));
    return new RecordView(type, fields);
  }
}
