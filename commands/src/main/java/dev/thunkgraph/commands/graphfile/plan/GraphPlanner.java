package dev.thunkgraph.commands.graphfile.plan;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import dev.thunkgraph.commands.files.TreeIndex;
import dev.thunkgraph.commands.graphfile.Outcome;
import dev.thunkgraph.commands.graphfile.model.GraphFile;
import dev.thunkgraph.commands.graphfile.model.Sweep;
import dev.thunkgraph.commands.graphfile.model.SweepItem;
import dev.thunkgraph.commands.graphfile.model.ThunkDefinition;
import dev.thunkgraph.commands.graphfile.model.ThunkReference;
import dev.thunkgraph.commands.graphfile.syntax.DocumentNode.Text;
import dev.thunkgraph.graph.Content;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator4;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.hashing.Tree;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Turns the definitions of a graph file into {@link Step}s, and so into thunks. It runs inside an
 * expanding operator, so its work is cached.
 */
public final class GraphPlanner {
  /**
   * A foreach over another thunk's outputs. It is given those, the files of its needs, and for each
   * thunk that an item may need, its files and its outcome by item.
   */
  private static final Operator4<GraphScope, LateSweep, List<Tree>, List<Outcome>, Outcome> EACH =
      Operator.expanding("foreach", GraphPlanner::each).version(GraphFile.VERSION).auxiliary();

  private final Content content = Content.current();
  private final GraphScope scope;
  private final Request request;
  private final GraphFile graph;
  private final InputSelector sources;
  private final OutputConflicts overlaps;
  private final Map<String, PlannedThunk> planned = new HashMap<>();
  private final Map<String, List<ThunkReference>> forced = new LinkedHashMap<>();

  private GraphPlanner(GraphScope scope, Request request) {
    this.scope = scope;
    this.request = request;
    this.graph = scope.graph(content);
    this.sources = new InputSelector(content, scope.sources(), graph.origin());
    this.overlaps = new OutputConflicts(graph.origin());
    addForced();
  }

  /**
   * What is wanted of a graph.
   *
   * @param targets if none, the default ones
   * @param written thunks beneath those, of which the out folder has outputs from an earlier run
   * @param keepGoing whether the outcome should hold what succeeds when something else fails
   * @param forcedBy the {@link ForcedCommands#token}; empty if nothing is forced
   * @param forced what is forced; if nothing is named, all
   */
  public record Request(
      List<String> targets,
      List<String> written,
      boolean keepGoing,
      String forcedBy,
      List<String> forced) {}

  /** {@code items} is the whole of a sweep over another thunk's outputs, or a part of it. */
  record LateSweep(ThunkReference items, Request request) {}

  public static Thunk<Outcome> of(GraphScope scope, Request request) {
    return new GraphPlanner(scope, request).plan();
  }

  private Thunk<Outcome> plan() {
    List<ThunkReference> wanted = graph.targets(request.targets);
    List<ThunkDefinition> order = graph.inOrder(wanted);
    for (ThunkDefinition thunk : order) {
      planned.put(thunk.name(), plan(thunk));
    }
    overlaps.check(order);
    if (!forced.isEmpty()) {
      checkForced(wanted, order);
    }
    Set<Step> chosen = new HashSet<>(steps(wanted));
    Map<String, Step> targets = new LinkedHashMap<>();
    for (ThunkReference target : wanted) {
      targets.computeIfAbsent(target.thunk(), name -> planned(name).within(chosen));
    }
    if (!request.written.isEmpty()) {
      addWritten(targets, outsideRaces(targets.keySet(), order));
    }
    return Step.outcome(targets, request.keepGoing);
  }

  /**
   * Keeps the old outputs of the thunks beneath the targets up to date, and runs nothing for that.
   */
  private void addWritten(Map<String, Step> targets, Set<String> certain) {
    Set<Step> needed = new HashSet<>(Step.reachable(List.copyOf(targets.values())));
    for (String name : request.written) {
      // What only a race needs may never finish, so its old outputs go.
      Step step =
          certain.contains(name) ? planned(name).within(needed) : Step.group(name, List.of());
      if (step != null) {
        targets.put(name, step);
      }
    }
  }

  /** The thunks that run whichever arms win. {@code order} has each after its dependencies. */
  private Set<String> outsideRaces(Set<String> targets, List<ThunkDefinition> order) {
    Set<String> certain = new HashSet<>(targets);
    for (ThunkDefinition thunk : Lists.reverse(order)) {
      if (certain.contains(thunk.name()) && thunk.any().isEmpty()) {
        graph.dependenciesOf(thunk.name()).forEach(need -> certain.add(need.thunk()));
      }
    }
    return certain;
  }

  /** To force a group or a race is to force its members. */
  private void addForced() {
    Deque<ThunkReference> pending = new ArrayDeque<>();
    request.forced.forEach(name -> pending.add(graph.reference(new Text(name, 0))));
    for (ThunkReference next; (next = pending.poll()) != null; ) {
      if (!forced.containsKey(next.thunk()) && graph.get(next.thunk()).run() == null) {
        pending.addAll(graph.dependenciesOf(next.thunk()));
      }
      forced.computeIfAbsent(next.thunk(), name -> new ArrayList<>()).add(next);
    }
  }

  private void checkForced(List<ThunkReference> wanted, List<ThunkDefinition> order) {
    List<ThunkReference> roots = new ArrayList<>(wanted);
    // The arms of a race are not among the steps before it.
    order.forEach(thunk -> roots.addAll(thunk.any()));
    Set<Step> needed = new HashSet<>(Step.reachable(steps(roots)));
    for (ThunkReference some : Iterables.concat(forced.values())) {
      boolean isNeeded =
          planned.containsKey(some.thunk())
              && (!Collections.disjoint(steps(List.of(some)), needed)
                  || some.items() == null
                  || graph.get(some.thunk()).source() instanceof Sweep.OutputsOf);
      if (!isNeeded) {
        String name = some.thunk() + (some.items() == null ? "" : "[" + some.items() + "]");
        throw graph
            .origin()
            .error("--force " + name + ": no target needs it, so name it as a target too");
      }
    }
  }

  /** The token if this item of a thunk is forced, and otherwise nothing. */
  private String forcedBy(ThunkDefinition thunk, List<String> terms) {
    return request.forced.isEmpty()
            || forced.getOrDefault(thunk.name(), List.of()).stream()
                .anyMatch(some -> some.includes(terms))
        ? request.forcedBy
        : "";
  }

  private PlannedThunk plan(ThunkDefinition thunk) {
    if (!thunk.any().isEmpty()) {
      List<Thunk<Outcome>> arms = new ArrayList<>();
      for (ThunkReference arm : thunk.any()) {
        arms.add(Step.outcome(Map.of("", Step.joined(steps(List.of(arm)))), false));
      }
      return PlannedThunk.of(Step.of(thunk.name(), Thunk.any(arms), List.of(), List.of()));
    }
    List<Step> needs = steps(thunk.needs());
    if (thunk.run() == null) {
      return PlannedThunk.of(Step.group(thunk.name(), needs));
    }
    // One step for all of the needs, which a sweep's items then share.
    List<Step> before = needs.isEmpty() ? needs : List.of(Step.joined(needs));
    CommandSteps recipe = recipe(thunk);
    Sweep sweep = thunk.sweep();
    if (sweep == null) {
      return PlannedThunk.of(recipe.step(before, forcedBy(thunk, List.of())));
    }
    if (sweep.source() instanceof Sweep.OutputsOf source) {
      sweep.items(List.of(SweepItem.of("a/b/c/d/item"))).forEach(recipe::check);
      Step files = planned(source.thunk().text()).whole;
      Step needed = Step.joined(needs);
      return PlannedThunk.ofLateItems(thunk.name(), items -> lateStep(items, files, needed));
    }
    if (sweep.source() instanceof Sweep.Matching matching) {
      Collection<String> paths = sources.match(matching.glob(), graph.thunks().keySet());
      return planItems(
          thunk, sweep.items(paths.stream().map(SweepItem::ofFile).toList()), sources, before);
    }
    return planItems(thunk, sweep.items(((Sweep.Listed) sweep.source()).items()), null, before);
  }

  private CommandSteps recipe(ThunkDefinition thunk) {
    return new CommandSteps(thunk, scope, graph, sources, overlaps, content);
  }

  /** {@code files} has the file of each item, if they are files. */
  private PlannedThunk planItems(
      ThunkDefinition thunk,
      List<SweepItem> items,
      @Nullable InputSelector files,
      List<Step> shared) {
    CommandSteps recipe = recipe(thunk);
    Map<List<String>, Step> steps = new LinkedHashMap<>();
    for (SweepItem item : items) {
      List<Step> before = new ArrayList<>(shared);
      if (!thunk.itemNeeds().isEmpty()) {
        List<Text> names =
            graph.variables().forItem(item).preferringVars().expand(thunk.itemNeeds());
        before.addAll(steps(names.stream().map(graph::reference).toList()));
      }
      steps.put(item.terms(), recipe.step(item, files, before, forcedBy(thunk, item.terms())));
    }
    return PlannedThunk.ofItems(thunk.name(), steps);
  }

  private PlannedThunk planned(String name) {
    return Objects.requireNonNull(planned.get(name), name);
  }

  private List<Step> steps(List<ThunkReference> references) {
    List<Step> named = new ArrayList<>(references.size());
    for (ThunkReference reference : references) {
      if (!planned.containsKey(reference.thunk())) {
        throw reference.error(
            "an item cannot need '" + reference.thunk() + "', which needs that item",
            graph.origin());
      }
      named.addAll(planned(reference.thunk()).select(reference, graph.origin()));
    }
    return named;
  }

  /** The thunks that an item of a sweep over another's outputs may need. */
  private List<String> candidatesOf(ThunkDefinition thunk) {
    return thunk.itemNeeds().isEmpty()
        ? List.of()
        : graph.dependenciesOf(thunk.name()).stream()
            .skip(thunk.needs().size())
            .map(ThunkReference::thunk)
            .distinct()
            .toList();
  }

  private Step lateStep(ThunkReference items, Step source, Step needed) {
    List<Step> before = new ArrayList<>(List.of(source, needed));
    List<Thunk<Outcome>> byItem = new ArrayList<>();
    for (String name : candidatesOf(graph.get(items.thunk()))) {
      before.add(planned(name).whole);
      byItem.add(planned(name).outcomeByItem(false));
    }
    // The targets do not matter to it, and would keep runs from sharing its result.
    Request rest =
        new Request(List.of(), List.of(), request.keepGoing, request.forcedBy, request.forced);
    Thunk<Outcome> work =
        EACH.apply(
            Thunk.value(scope),
            Thunk.value(new LateSweep(items, rest)),
            Thunk.all(before.stream().map(Step::files).toList()),
            Thunk.all(byItem));
    return Step.of(items.thunk(), work, List.of(), before);
  }

  private static Thunk<Outcome> each(
      GraphScope scope, LateSweep sweep, List<Tree> trees, List<Outcome> byItem) {
    return new GraphPlanner(scope, sweep.request).planLate(sweep.items, trees, byItem);
  }

  private Thunk<Outcome> planLate(ThunkReference wanted, List<Tree> trees, List<Outcome> byItem) {
    ThunkDefinition thunk = graph.get(wanted.thunk());
    List<String> candidates = candidatesOf(thunk);
    for (int i = 0; i < candidates.size(); i++) {
      String name = candidates.get(i);
      planned.put(
          name,
          PlannedThunk.finished(trees.get(i + 2), graph.get(name).sweep() != null, byItem.get(i)));
    }
    List<SweepItem> files = new ArrayList<>();
    TreeIndex.flatten(content, trees.get(0))
        .forEach(
            (path, entry) -> {
              if (!(entry instanceof Tree)) {
                files.add(SweepItem.ofFile(path));
              }
            });
    List<SweepItem> all = Objects.requireNonNull(thunk.sweep()).items(files);
    List<ThunkReference> named = new ArrayList<>(forced.getOrDefault(thunk.name(), List.of()));
    named.add(wanted);
    for (ThunkReference some : named) {
      if (some.items() != null && all.stream().noneMatch(item -> some.includes(item.terms()))) {
        throw PlannedThunk.noSuchItem(some, Lists.transform(all, SweepItem::terms), graph.origin());
      }
    }
    return planItems(
            thunk,
            all.stream().filter(item -> wanted.includes(item.terms())).toList(),
            new InputSelector(content, trees.get(0), graph.origin()),
            thunk.needs().isEmpty() ? List.of() : List.of(Step.finished(trees.get(1))))
        .outcomeByItem(request.keepGoing);
  }
}
