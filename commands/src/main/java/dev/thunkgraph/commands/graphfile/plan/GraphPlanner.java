package dev.thunkgraph.commands.graphfile.plan;

import com.google.common.collect.Lists;
import dev.thunkgraph.commands.files.TreeIndex;
import dev.thunkgraph.commands.graphfile.Outcome;
import dev.thunkgraph.commands.graphfile.model.GraphFile;
import dev.thunkgraph.commands.graphfile.model.ThunkDefinition;
import dev.thunkgraph.commands.graphfile.syntax.DocumentNode.Text;
import dev.thunkgraph.graph.Content;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator3;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Turns the definitions of a graph file into {@link Step}s, and so into thunks. It runs inside an
 * expanding operator, so its work is cached.
 */
public final class GraphPlanner {
  /** A foreach over another thunk's outputs, given those and the files of its needs. */
  private static final Operator3<GraphScope, String, List<Tree>, Outcome> EACH =
      Operator.expanding("foreach", GraphPlanner::each).version(GraphFile.VERSION).auxiliary();

  private final Content content = Content.current();
  private final GraphScope scope;
  private final GraphFile graph;
  private final InputSelector sources;
  private final OutputConflicts overlaps;
  private final Map<String, Step> steps = new HashMap<>();

  private GraphPlanner(GraphScope scope) {
    this.scope = scope;
    this.graph = scope.graph(content);
    this.sources = new InputSelector(content, scope.sources(), scope.origin());
    this.overlaps = new OutputConflicts(scope.origin());
  }

  /**
   * What is wanted of a graph.
   *
   * @param targets if none, the default ones
   * @param written thunks beneath those, of which the out folder has outputs from an earlier run
   */
  public record Request(List<String> targets, List<String> written) {}

  public static Thunk<Outcome> of(GraphScope scope, Request request, boolean keepGoing) {
    GraphPlanner plan = new GraphPlanner(scope);
    List<String> names = plan.graph.targets(request.targets);
    List<ThunkDefinition> order = plan.graph.inOrder(names);
    for (ThunkDefinition thunk : order) {
      plan.steps.put(thunk.name(), plan.step(thunk));
    }
    plan.overlaps.check(order);
    Map<String, Step> targets = new LinkedHashMap<>();
    names.forEach(name -> targets.put(name, plan.steps.get(name)));
    Set<String> certain = request.written.isEmpty() ? Set.of() : outsideRaces(names, order);
    for (String name : request.written) {
      // What only a race needs may never finish, so its old outputs go.
      targets.put(
          name, certain.contains(name) ? plan.steps.get(name) : Step.group(name, List.of()));
    }
    return Step.outcome(targets, keepGoing);
  }

  /** The thunks that run whichever arms win. {@code order} has each after its dependencies. */
  private static Set<String> outsideRaces(List<String> targets, List<ThunkDefinition> order) {
    Set<String> certain = new HashSet<>(targets);
    for (ThunkDefinition thunk : Lists.reverse(order)) {
      if (certain.contains(thunk.name()) && thunk.any().isEmpty()) {
        thunk.dependencies().forEach(name -> certain.add(name.text()));
      }
    }
    return certain;
  }

  private Step step(ThunkDefinition thunk) {
    if (!thunk.any().isEmpty()) {
      List<Thunk<Outcome>> arms = new ArrayList<>();
      for (Step arm : steps(thunk.any())) {
        arms.add(Step.outcome(Map.of("", arm), false));
      }
      return Step.of(thunk.name(), Thunk.any(arms), List.of());
    }
    List<Step> needs = steps(thunk.needs());
    if (thunk.run() == null) {
      return Step.group(thunk.name(), needs);
    }
    // One step for all of the needs, which a foreach's items then share.
    List<Step> before = needs.size() > 1 ? List.of(Step.group("", needs)) : needs;
    List<Thunk<Tree>> needed = before.stream().map(Step::files).toList();
    CommandSteps recipe =
        new CommandSteps(thunk, scope, graph.variables(), sources, overlaps, content);
    if (thunk.foreach() == null) {
      return recipe.step(needed, before);
    }
    if (thunk.foreach() instanceof ThunkDefinition.OutputsOf source) {
      recipe.checkForAnyItem();
      List<Step> all = new ArrayList<>(steps(List.of(source.thunk())));
      all.addAll(before);
      Thunk<List<Tree>> trees = Thunk.all(all.stream().map(Step::files).toList());
      return Step.of(
          thunk.name(), EACH.apply(Thunk.value(scope), Thunk.value(thunk.name()), trees), all);
    }
    List<Step> items = new ArrayList<>();
    if (thunk.foreach() instanceof ThunkDefinition.Matching matching) {
      for (String path : sources.match(matching.glob(), graph.thunks().keySet())) {
        items.add(recipe.stepForFile(path, sources, needed, before));
      }
    } else {
      for (String item : ((ThunkDefinition.Listed) thunk.foreach()).items()) {
        items.add(recipe.stepForItem(item, needed, before));
      }
    }
    return Step.group(thunk.name(), items);
  }

  private List<Step> steps(List<Text> names) {
    List<Step> named = new ArrayList<>(names.size());
    for (Text name : names) {
      named.add(Objects.requireNonNull(steps.get(name.text())));
    }
    return named;
  }

  private static Thunk<Outcome> each(GraphScope scope, String name, List<Tree> trees) {
    GraphPlanner plan = new GraphPlanner(scope);
    Content content = plan.content;
    ThunkDefinition thunk = plan.graph.get(name);
    CommandSteps recipe =
        new CommandSteps(
            thunk, scope, plan.graph.variables(), plan.sources, plan.overlaps, content);
    List<Thunk<Tree>> needed = trees.stream().skip(1).map(Thunk::value).toList();
    InputSelector outputs = new InputSelector(content, trees.get(0), scope.origin());
    List<Step> items = new ArrayList<>();
    for (Map.Entry<String, TreeEntry> output :
        TreeIndex.flatten(content, trees.get(0)).entrySet()) {
      if (!(output.getValue() instanceof Tree)) {
        String path = output.getKey();
        items.add(recipe.stepForFile(path, outputs, needed, List.of()));
      }
    }
    return Step.outcome(Map.of("", Step.group(name, items)), false);
  }
}
