package dev.thunkgraph.commands.graphfile.plan;

import dev.thunkgraph.commands.Command;
import dev.thunkgraph.commands.CommandResult;
import dev.thunkgraph.commands.files.TreeBuilder;
import dev.thunkgraph.commands.graphfile.Outcome;
import dev.thunkgraph.graph.Attempt;
import dev.thunkgraph.graph.Content;
import dev.thunkgraph.graph.Operator;
import dev.thunkgraph.graph.Operator1;
import dev.thunkgraph.graph.Operator3;
import dev.thunkgraph.graph.Thunk;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.files.Signature;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The thunks for one command or group of a graph file. A dependant takes only its {@link #files},
 * so that no log is in any command's key. The logs are gathered separately into the {@link
 * Outcome}.
 */
final class Step {
  private static final Operator1<Object, Tree> FILES =
      Operator.of("files", Step::filesOf).version("1").auxiliary();
  private static final Operator3<List<String>, List<Object>, List<Object>, Outcome> GATHER =
      Operator.of("outcome", Step::gather).version("1").auxiliary();

  private final String name;

  /** Gives a {@link CommandResult} or an {@link Outcome}; null for a group. */
  private final @Nullable Thunk<?> work;

  /** What it waits for; for a group, its members. */
  private final List<Step> before;

  private @Nullable Thunk<Tree> files;

  private Step(String name, @Nullable Thunk<?> work, List<Step> before) {
    this.name = name;
    this.work = work;
    this.before = before;
  }

  static Step of(String name, Thunk<?> work, List<Step> before) {
    return new Step(name, work.named(name), before);
  }

  static Step group(String name, List<Step> members) {
    Step group = new Step(name, null, members);
    // Made now, while its members' are at hand, so that deep groups need no deep stack.
    Thunk<Tree> merged = Command.merge(members.stream().map(Step::files).toList());
    group.files = name.isEmpty() || members.size() == 1 ? merged : merged.named(name);
    return group;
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
   * @param keepGoing whether it should hold the targets that succeed when others fail
   */
  static Thunk<Outcome> outcome(Map<String, Step> targets, boolean keepGoing) {
    List<String> names = new ArrayList<>(targets.keySet());
    List<Thunk<?>> files = new ArrayList<>();
    List<Thunk<?>> work = new ArrayList<>();
    for (Step target : targets.values()) {
      files.add(keepGoing ? Thunk.attempt(target.files()) : target.files());
    }
    for (Step step : reachable(List.copyOf(targets.values()))) {
      if (step.work != null) {
        names.add(step.name);
        work.add(keepGoing ? Thunk.attempt(step.work) : step.work);
      }
    }
    return GATHER.apply(Thunk.value(names), Thunk.<Object>all(files), Thunk.<Object>all(work));
  }

  /** Each step after those before it. */
  private static List<Step> reachable(List<Step> targets) {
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
        for (int i = visit.step.before.size() - 1; i >= 0; i--) {
          visits.push(new Visit(visit.step.before.get(i), false));
        }
      }
    }
    return order;
  }

  private static Tree filesOf(Object result) {
    return result instanceof CommandResult command
        ? command.files()
        : TreeBuilder.merge(Content.current(), List.copyOf(((Outcome) result).targets().values()));
  }

  /** {@code names} are those of {@code files}, and then those of {@code results}. */
  private static Outcome gather(List<String> names, List<Object> files, List<Object> results) {
    Map<String, Tree> targets = new HashMap<>();
    for (int i = 0; i < files.size(); i++) {
      if (unwrap(files.get(i)) instanceof Tree tree) {
        targets.put(names.get(i), tree);
      }
    }
    Set<Long> commands = new HashSet<>();
    Set<Outcome.Log> logs = new LinkedHashSet<>();
    for (int i = 0; i < results.size(); i++) {
      String name = names.get(files.size() + i);
      Object result = unwrap(results.get(i));
      if (result instanceof CommandResult command) {
        commands.add(new Signature().add(name).add(command.files().hash().word0()).value());
        if (command.out().size() + command.err().size() > 0) {
          logs.add(new Outcome.Log(name, command.out(), command.err()));
        }
      } else if (result instanceof Outcome inner) {
        Arrays.stream(inner.commands()).forEach(commands::add);
        logs.addAll(inner.logs());
      }
    }
    return new Outcome(
        targets,
        commands.stream().mapToLong(Long::longValue).sorted().toArray(),
        List.copyOf(logs),
        targets.size() == files.size());
  }

  private static Object unwrap(Object result) {
    return result instanceof Attempt.Succeeded<?> succeeded ? succeeded.value() : result;
  }
}
