package dev.thunkgraph.commands.graphfile.plan;

import dev.thunkgraph.commands.Command;
import dev.thunkgraph.commands.CommandResult;
import dev.thunkgraph.commands.files.TreeBuilder;
import dev.thunkgraph.commands.graphfile.Outcome;
import dev.thunkgraph.commands.graphfile.UnfinishedSweepException;
import dev.thunkgraph.graph.Content;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator1;
import dev.thunkgraph.graph.Operator3;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.hashing.Tree;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The thunks for one command or group of a graph file. A dependant takes only its {@link #files},
 * so that no log is in any command's key. The logs are gathered separately into the {@link
 * Outcome}.
 */
final class Step {
  private static final Operator1<Object, Tree> FILES =
      Operator.of("files", Step::filesOf).version("2").auxiliary();
  private static final Operator3<OutcomeLayout, List<Object>, List<Object>, Outcome> GATHER =
      Operator.of("outcome", OutcomeLayout::gather).version("2").auxiliary();

  private final String name;

  /** Gives a {@link CommandResult} or an {@link Outcome}; null for a group. */
  private final @Nullable Thunk<?> work;

  /** What it waits for; for a group, its members. */
  private final List<Step> before;

  /** The paths that a command declares. */
  private final List<String> outputs;

  private @Nullable Thunk<Tree> files;
  private boolean isPart;

  private Step(String name, @Nullable Thunk<?> work, List<String> outputs, List<Step> before) {
    this.outputs = outputs;
    this.name = name;
    this.work = work;
    this.before = before;
  }

  static Step of(String name, Thunk<?> work, List<String> outputs, List<Step> before) {
    return new Step(name, work.named(name), outputs, before);
  }

  static Step group(String name, List<Step> members) {
    Step group = new Step(name, null, List.of(), members);
    // Made now, while its members' are at hand, so that deep groups need no deep stack.
    Thunk<Tree> merged = Command.merge(members.stream().map(Step::files).toList());
    group.files = name.isEmpty() || members.size() == 1 ? merged : merged.named(name);
    return group;
  }

  /** One step that has the outputs of all of these. */
  static Step joined(List<Step> members) {
    return members.size() == 1 ? members.get(0) : group("", members);
  }

  /** Some items of a sweep as a target, which leaves the outputs of the others as they are. */
  static Step part(List<Step> items) {
    Step part = group("", items);
    part.isPart = true;
    return part;
  }

  static Step finished(Tree files) {
    Step step = new Step("", null, List.of(), List.of());
    step.files = Thunk.value(files);
    return step;
  }

  Thunk<?> work() {
    return Objects.requireNonNull(work);
  }

  /** Its outputs. */
  Thunk<Tree> files() {
    if (files == null) {
      files = FILES.apply(Objects.requireNonNull(work));
    }
    return files;
  }

  /**
   * The outcome of some targets.
   *
   * @param keepGoing whether it should hold the targets and the items that succeed when others fail
   */
  static Thunk<Outcome> outcome(Map<String, Step> targets, boolean keepGoing) {
    Map<Step, Integer> numbers = new HashMap<>();
    List<String> names = new ArrayList<>();
    List<Thunk<?>> work = new ArrayList<>();
    for (Step step : reachable(List.copyOf(targets.values()))) {
      if (step.work != null) {
        numbers.put(step, work.size());
        names.add(step.name);
        work.add(keepGoing ? Thunk.attempt(step.work) : step.work);
      }
    }
    List<OutcomeLayout.Target> layouts = new ArrayList<>();
    List<Thunk<?>> files = new ArrayList<>();
    targets.forEach(
        (name, target) -> {
          List<OutcomeLayout.Member> members = new ArrayList<>();
          for (Step step :
              walk(
                  keepGoing || target.isPart ? List.of(target) : List.of(),
                  group -> group.work == null)) {
            if (step.work != null) {
              members.add(
                  new OutcomeLayout.Member(
                      Objects.requireNonNull(numbers.get(step)), step.outputs));
            }
          }
          layouts.add(new OutcomeLayout.Target(name, target.isPart, members));
          files.add(keepGoing ? Thunk.attempt(target.files()) : target.files());
        });
    return GATHER.apply(
        Thunk.value(new OutcomeLayout(layouts, names)),
        Thunk.<Object>all(files),
        Thunk.<Object>all(work));
  }

  /** Each step after those before it. */
  static List<Step> reachable(List<Step> targets) {
    return walk(targets, step -> true);
  }

  private static List<Step> walk(List<Step> targets, Predicate<Step> isEntered) {
    record Visit(Step step, boolean entered) {}
    List<Step> order = new ArrayList<>();
    Set<Step> seen = new HashSet<>();
    Deque<Visit> visits = new ArrayDeque<>();
    targets.forEach(target -> visits.add(new Visit(target, false)));
    while (!visits.isEmpty()) {
      Visit visit = visits.pop();
      if (visit.entered) {
        order.add(visit.step);
      } else if (seen.add(visit.step)) {
        visits.push(new Visit(visit.step, true));
        for (int i = isEntered.test(visit.step) ? visit.step.before.size() - 1 : -1; i >= 0; i--) {
          visits.push(new Visit(visit.step.before.get(i), false));
        }
      }
    }
    return order;
  }

  private static Tree filesOf(Object result) {
    if (result instanceof CommandResult command) {
      return command.files();
    }
    Outcome outcome = (Outcome) result;
    if (!outcome.complete()) {
      throw new UnfinishedSweepException();
    }
    return TreeBuilder.merge(Content.current(), List.copyOf(outcome.targets().values()));
  }
}
