package dev.thunkgraph.commands.graphfile.plan;

import com.google.common.base.Splitter;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import dev.thunkgraph.commands.graphfile.GraphFileException;
import dev.thunkgraph.commands.graphfile.Outcome;
import dev.thunkgraph.commands.graphfile.model.ThunkReference;
import dev.thunkgraph.commands.graphfile.syntax.DocumentName;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.hashing.Tree;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The steps of one definition: that of the whole thunk, and those of the items of a sweep. */
final class PlannedThunk {
  /** Joins the terms of an item in the name of a target. No term has it. */
  private static final String BETWEEN_TERMS = "\0";

  private static final int MOST_SHOWN = 5;

  final Step whole;
  private final boolean isSweep;

  /** By their terms. */
  private final Map<List<String>, Step> items;

  /** Plans some items of a sweep whose items are known only once another thunk has run. */
  private final @Nullable Function<ThunkReference, Step> late;

  private final Map<String, Step> lateSelections = new LinkedHashMap<>();

  /**
   * The items under each of their terms and under their labels, so that no need looks at them all.
   */
  private final SetMultimap<String, List<String>> index = LinkedHashMultimap.create();

  private PlannedThunk(
      Step whole,
      boolean isSweep,
      Map<List<String>, Step> items,
      @Nullable Function<ThunkReference, Step> late) {
    this.whole = whole;
    this.isSweep = isSweep;
    this.items = items;
    this.late = late;
  }

  static PlannedThunk of(Step whole) {
    return new PlannedThunk(whole, false, Map.of(), null);
  }

  static PlannedThunk ofItems(String name, Map<List<String>, Step> items) {
    return new PlannedThunk(Step.group(name, List.copyOf(items.values())), true, items, null);
  }

  static PlannedThunk ofLateItems(String name, Function<ThunkReference, Step> late) {
    return new PlannedThunk(late.apply(new ThunkReference(name, null, 0)), true, Map.of(), late);
  }

  /** A thunk that has run, from its outputs and what {@link #outcomeByItem} gave. */
  static PlannedThunk finished(Tree files, boolean isSweep, Outcome byItem) {
    Map<List<String>, Step> items = new LinkedHashMap<>();
    new TreeMap<>(byItem.targets())
        .forEach(
            (terms, tree) ->
                items.put(Splitter.on(BETWEEN_TERMS).splitToList(terms), Step.finished(tree)));
    return new PlannedThunk(Step.finished(files), isSweep, items, null);
  }

  /** An outcome in which each item is a target. */
  @SuppressWarnings("unchecked") // The work of a late sweep is such an outcome.
  Thunk<Outcome> outcomeByItem(boolean keepGoing) {
    if (late != null) {
      return (Thunk<Outcome>) whole.work();
    }
    Map<String, Step> targets = new LinkedHashMap<>();
    items.forEach(
        (terms, step) -> targets.put(String.join(BETWEEN_TERMS, terms), Step.part(List.of(step))));
    return Step.outcome(targets, keepGoing);
  }

  /** The steps that a reference names, of which there must be one. */
  List<Step> select(ThunkReference reference, DocumentName origin) {
    String wanted = reference.items();
    if (wanted == null) {
      return List.of(whole);
    }
    if (!isSweep) {
      throw reference.error(
          "'" + reference.thunk() + "' has no items, since it has no 'foreach' or 'matrix'",
          origin);
    }
    if (late != null) {
      return List.of(lateSelections.computeIfAbsent(wanted, first -> late.apply(reference)));
    }
    if (index.isEmpty()) {
      for (List<String> terms : items.keySet()) {
        terms.forEach(term -> index.put(term, terms));
        index.put(String.join(",", terms), terms);
      }
    }
    String firstTerm = Splitter.on(',').trimResults().split(wanted).iterator().next();
    List<Step> chosen =
        index.get(index.containsKey(wanted) ? wanted : firstTerm).stream()
            .filter(reference::includes)
            .map(items::get)
            .toList();
    if (chosen.isEmpty()) {
      throw noSuchItem(reference, items.keySet(), origin);
    }
    return chosen;
  }

  static GraphFileException noSuchItem(
      ThunkReference reference, Collection<List<String>> items, DocumentName origin) {
    List<String> labels =
        items.stream().limit(MOST_SHOWN).map(terms -> "[" + String.join(",", terms) + "]").toList();
    return reference.error(
        "'%s' has no item [%s]: it has %s%s"
            .formatted(
                reference.thunk(),
                reference.items(),
                labels.isEmpty() ? "none" : String.join(", ", labels),
                items.size() > MOST_SHOWN ? " and " + (items.size() - MOST_SHOWN) + " more" : ""),
        origin);
  }

  /** As much of the thunk as is among {@code steps}; null if nothing is. */
  @Nullable Step within(Set<Step> steps) {
    List<Step> some =
        Stream.concat(items.values().stream(), lateSelections.values().stream())
            .filter(steps::contains)
            .toList();
    if (steps.contains(whole) || (late == null && !some.isEmpty() && some.size() == items.size())) {
      return whole;
    }
    return some.isEmpty() ? null : Step.part(some);
  }
}
