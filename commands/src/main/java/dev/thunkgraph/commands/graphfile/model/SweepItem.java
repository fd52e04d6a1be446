package dev.thunkgraph.commands.graphfile.model;

import dev.thunkgraph.commands.graphfile.syntax.DocumentName;
import dev.thunkgraph.commands.graphfile.syntax.DocumentNode;
import dev.thunkgraph.commands.graphfile.syntax.DocumentNode.Field;
import dev.thunkgraph.commands.graphfile.syntax.DocumentNode.Fields;
import dev.thunkgraph.commands.graphfile.syntax.DocumentNode.Items;
import dev.thunkgraph.commands.graphfile.syntax.DocumentNode.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One item of a sweep, which is a thunk with {@code foreach} or {@code matrix}.
 *
 * @param text its text or its file's path; null if it has only keys
 * @param keys what {@code ${item.KEY}} gives
 * @param terms what tells it from the other items, such as {@code a.csv} and {@code rate=0.1}
 */
public record SweepItem(@Nullable String text, Map<String, Field> keys, List<String> terms) {
  /** The one combination of a matrix that has no keys. */
  static final SweepItem NONE = new SweepItem(null, Map.of(), List.of());

  public static SweepItem of(String text) {
    return new SweepItem(text, Map.of(), List.of(text));
  }

  /** A path that starts with a dash gets {@code ./}, so that no program takes it for an option. */
  public static SweepItem ofFile(String path) {
    return new SweepItem(path.startsWith("-") ? "./" + path : path, Map.of(), List.of(path));
  }

  static SweepItem ofKeys(Map<String, Field> keys, DocumentName origin) {
    List<String> terms = new ArrayList<>();
    keys.forEach((key, field) -> addTerms(key, field.value(), terms, origin));
    return new SweepItem(null, keys, terms);
  }

  private static void addTerms(
      String key, DocumentNode value, List<String> terms, DocumentName origin) {
    origin.checkSize((long) terms.size() * key.length(), value.line());
    if (value instanceof Fields map) {
      map.fields()
          .forEach((inner, field) -> addTerms(key + "." + inner, field.value(), terms, origin));
    } else if (value instanceof Items list) {
      list.items().forEach(each -> addTerms(key, each, terms, origin));
    } else {
      terms.add(key + "=" + ((Text) value).text());
    }
  }

  /** What stands between the brackets in its name. */
  public String label() {
    return String.join(",", terms);
  }

  /** This item with the keys of another too. */
  SweepItem with(SweepItem other) {
    Map<String, Field> allKeys = new LinkedHashMap<>(keys);
    allKeys.putAll(other.keys);
    List<String> allTerms = new ArrayList<>(terms);
    allTerms.addAll(other.terms);
    return new SweepItem(text, allKeys, allTerms);
  }
}
