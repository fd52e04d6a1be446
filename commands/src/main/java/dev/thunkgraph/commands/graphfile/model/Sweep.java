package dev.thunkgraph.commands.graphfile.model;

import dev.thunkgraph.commands.graphfile.syntax.DocumentMap;
import dev.thunkgraph.commands.graphfile.syntax.DocumentName;
import dev.thunkgraph.commands.graphfile.syntax.DocumentNode;
import dev.thunkgraph.commands.graphfile.syntax.DocumentNode.Field;
import dev.thunkgraph.commands.graphfile.syntax.DocumentNode.Fields;
import dev.thunkgraph.commands.graphfile.syntax.DocumentNode.Text;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The {@code foreach} and the {@code matrix} of a thunk, which runs one command for each item of
 * the first with each combination of the second.
 */
public record Sweep(Source source, List<SweepItem> matrix) {
  private static final int MAX_ITEMS = 1_000_000;

  /** Where the items of {@code foreach} come from. */
  public sealed interface Source {}

  public record Listed(List<SweepItem> items) implements Source {}

  public record Matching(Text glob) implements Source {}

  public record OutputsOf(Text thunk) implements Source {}

  /** Each of some items of {@code foreach} with each combination. */
  public List<SweepItem> items(List<SweepItem> each) {
    return product(each, matrix);
  }

  /**
   * Null for a thunk that has neither key.
   *
   * @param names those of all thunks
   */
  static @Nullable Sweep read(DocumentMap thunk, Variables variables, Set<String> names) {
    DocumentNode foreach = thunk.node("foreach");
    DocumentNode matrix = thunk.node("matrix");
    if (foreach == null && matrix == null) {
      return null;
    }
    Source source =
        foreach == null ? new Listed(List.of(SweepItem.NONE)) : source(foreach, variables, names);
    List<SweepItem> each =
        source instanceof Listed listed ? listed.items() : List.of(SweepItem.NONE);
    return new Sweep(
        source, matrix == null ? List.of(SweepItem.NONE) : combinations(matrix, each, variables));
  }

  private static Source source(DocumentNode written, Variables variables, Set<String> names) {
    DocumentNode value = variables.expand(written, new IdentityHashMap<>());
    if (value instanceof Text text) {
      return names.contains(text.text()) ? new OutputsOf(text) : new Matching(text);
    }
    List<SweepItem> items = new ArrayList<>();
    if (value instanceof Fields map) {
      map.fields()
          .forEach(
              (name, field) ->
                  items.add(
                      new SweepItem(
                          name,
                          field.value() instanceof Fields keys
                              ? keys.fields()
                              : Map.of("value", field),
                          List.of(name))));
    } else {
      List<DocumentNode> listed = Variables.flat(value);
      boolean hasMaps = listed.stream().anyMatch(Fields.class::isInstance);
      for (DocumentNode item : listed) {
        if (item instanceof Text text) {
          // With no key at all, a use of the maps' keys would be left as it is written.
          Map<String, Field> keys =
              hasMaps ? Map.of("value", new Field(text, text.line())) : Map.of();
          items.add(new SweepItem(text.text(), keys, List.of(text.text())));
        } else {
          items.add(SweepItem.ofKeys(((Fields) item).fields(), variables.origin));
        }
      }
    }
    return new Listed(distinct(items));
  }

  private static List<SweepItem> combinations(
      DocumentNode written, List<SweepItem> each, Variables variables) {
    DocumentName origin = variables.origin;
    if (!(variables.expand(written, new IdentityHashMap<>()) instanceof Fields map)
        || map.fields().isEmpty()) {
      throw origin.error(written.line(), "'matrix' must be a map of 'key: [values]'");
    }
    List<SweepItem> all = List.of(SweepItem.NONE);
    for (Map.Entry<String, Field> axis : map.fields().entrySet()) {
      String key = axis.getKey();
      Field field = axis.getValue();
      if (each.stream().anyMatch(item -> item.keys().containsKey(key))) {
        throw origin.error(
            field.line(), "'" + key + "' is a key of both 'foreach' and 'matrix': rename one");
      }
      List<SweepItem> values = new ArrayList<>();
      for (DocumentNode value : Variables.itemsOf(field.value())) {
        values.add(SweepItem.ofKeys(Map.of(key, new Field(value, field.line())), origin));
      }
      if (values.isEmpty()) {
        throw origin.error(
            field.line(), "'" + key + "' of 'matrix' has no value, so nothing would run");
      }
      if ((long) all.size() * values.size() * Math.max(1, each.size()) > MAX_ITEMS) {
        throw origin.error(field.line(), "this comes to more than " + MAX_ITEMS + " commands");
      }
      all = product(all, distinct(values));
    }
    return all;
  }

  private static List<SweepItem> product(List<SweepItem> first, List<SweepItem> second) {
    List<SweepItem> items = new ArrayList<>();
    first.forEach(one -> second.forEach(other -> items.add(one.with(other))));
    return items;
  }

  private static List<SweepItem> distinct(List<SweepItem> items) {
    Set<List<String>> seen = new HashSet<>();
    return items.stream().filter(item -> seen.add(item.terms())).toList();
  }
}
