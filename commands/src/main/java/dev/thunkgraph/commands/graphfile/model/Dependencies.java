package dev.thunkgraph.commands.graphfile.model;

import com.google.common.base.Splitter;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Sets;
import com.google.common.graph.Traverser;
import dev.thunkgraph.commands.graphfile.syntax.DocumentNode.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Works out which thunks each thunk of a graph file may need, before any file has been looked at.
 */
final class Dependencies {
  /** Stands for a part of a file's path. No name of a thunk has it. */
  private static final String UNKNOWN = "\0";

  private final Map<String, ThunkDefinition> thunks;
  private final Variables variables;
  private final Map<String, List<ThunkReference>> all = new HashMap<>();

  private Dependencies(Map<String, ThunkDefinition> thunks, Variables variables) {
    this.thunks = thunks;
    this.variables = variables;
  }

  static Map<String, List<ThunkReference>> of(
      Map<String, ThunkDefinition> thunks, Variables variables) {
    Dependencies found = new Dependencies(thunks, variables);
    Map<String, Set<Text>> patterns = new LinkedHashMap<>();
    thunks.values().forEach(thunk -> found.addNamed(thunk, patterns));
    patterns.forEach(found::addMatching);
    return found.all;
  }

  private void addNamed(ThunkDefinition thunk, Map<String, Set<Text>> patterns) {
    List<ThunkReference> named = new ArrayList<>(thunk.needs());
    named.addAll(thunk.any());
    if (thunk.source() instanceof Sweep.OutputsOf source) {
      named.add(reference(source.thunk()));
    }
    Set<String> seen = new HashSet<>();
    for (Variables item :
        thunk.itemNeeds().isEmpty()
            ? List.<Variables>of()
            : thunk.forEachItem(variables, this::forAnyFile)) {
      for (Text need : item.preferringVars().expand(thunk.itemNeeds())) {
        int unknown = need.text().indexOf(UNKNOWN);
        if (unknown >= 0 && need.text().lastIndexOf('[', unknown) < 0) {
          patterns.computeIfAbsent(thunk.name(), name -> new LinkedHashSet<>()).add(need);
        } else if (seen.add(reference(need).thunk())) {
          named.add(reference(need));
        }
      }
    }
    all.put(thunk.name(), named);
  }

  private List<Variables> forAnyFile(SweepItem keys) {
    return List.of(variables.forItem(SweepItem.of(UNKNOWN).with(keys), UNKNOWN, UNKNOWN, UNKNOWN));
  }

  private ThunkReference reference(Text name) {
    return ThunkReference.of(name, thunks.keySet(), variables.origin);
  }

  /** A name that depends on a file may be that of any thunk which fits, and closes no cycle. */
  private void addMatching(String thunk, Set<Text> needs) {
    Set<String> above = dependantsOf(thunk);
    for (Text need : needs) {
      String name =
          need.text().endsWith("]")
              ? Splitter.on('[').split(need.text()).iterator().next()
              : need.text();
      Pattern fitting =
          Pattern.compile(Pattern.quote(name).replace(UNKNOWN, "\\E.*\\Q"), Pattern.DOTALL);
      for (String other : thunks.keySet()) {
        if (!above.contains(other) && fitting.matcher(other).matches()) {
          Objects.requireNonNull(all.get(thunk)).add(new ThunkReference(other, null, need.line()));
        }
      }
    }
  }

  /** A thunk, and all that need it at any depth. */
  private Set<String> dependantsOf(String thunk) {
    ListMultimap<String, String> direct = ArrayListMultimap.create();
    all.forEach((name, needs) -> needs.forEach(need -> direct.put(need.thunk(), name)));
    return Sets.newHashSet(Traverser.<String>forGraph(direct::get).breadthFirst(thunk));
  }
}
