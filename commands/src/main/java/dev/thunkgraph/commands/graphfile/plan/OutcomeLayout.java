package dev.thunkgraph.commands.graphfile.plan;

import dev.thunkgraph.commands.CommandResult;
import dev.thunkgraph.commands.files.TreeBuilder;
import dev.thunkgraph.commands.graphfile.Outcome;
import dev.thunkgraph.graph.Attempt;
import dev.thunkgraph.graph.Content;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.files.Signature;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * Says which results belong to which target, and gathers them into an {@link Outcome}.
 *
 * @param steps the name of each result
 */
record OutcomeLayout(List<Target> targets, List<String> steps) {
  /**
   * One target.
   *
   * @param isPart whether it is only some items of a sweep
   * @param members the results that make up its outputs, if it may be written in part
   */
  record Target(String name, boolean isPart, List<Member> members) {}

  /** The number of a result, and the paths that its command declares. */
  record Member(int step, List<String> outputs) {}

  /**
   * {@code files} has the outputs of each target. Any value may be wrapped in an {@link Attempt}.
   */
  Outcome gather(List<Object> files, List<Object> results) {
    Map<String, Tree> trees = new HashMap<>();
    Map<String, List<String>> partial = new HashMap<>();
    boolean complete = true;
    for (int i = 0; i < files.size(); i++) {
      Target target = targets.get(i);
      Object whole = unwrap(files.get(i));
      complete &= whole instanceof Tree;
      if (whole instanceof Tree tree && !target.isPart) {
        trees.put(target.name, tree);
      } else {
        addFinished(target, results, trees, partial);
      }
    }
    Set<Long> commands = new HashSet<>();
    Set<Outcome.Log> logs = new LinkedHashSet<>();
    for (int i = 0; i < results.size(); i++) {
      String name = steps.get(i);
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
        trees,
        commands.stream().mapToLong(Long::longValue).sorted().toArray(),
        List.copyOf(logs),
        complete,
        partial);
  }

  private static void addFinished(
      Target target,
      List<Object> results,
      Map<String, Tree> trees,
      Map<String, List<String>> partial) {
    List<Tree> finished = new ArrayList<>();
    Set<String> paths = new TreeSet<>();
    for (Member member : target.members) {
      Object result = unwrap(results.get(member.step));
      if (result instanceof CommandResult command) {
        finished.add(command.files());
        paths.addAll(member.outputs);
      } else if (result instanceof Outcome inner) {
        finished.addAll(inner.targets().values());
        inner.partial().values().forEach(paths::addAll);
      }
    }
    try {
      if (!finished.isEmpty()) {
        trees.put(target.name, TreeBuilder.merge(Content.current(), finished));
        partial.put(target.name, List.copyOf(paths));
      }
    } catch (TreeBuilder.ConflictException whyTheTargetFailed) {
      // That failure is reported, and the target keeps its old outputs.
    }
  }

  private static Object unwrap(Object result) {
    return result instanceof Attempt.Succeeded<?> succeeded ? succeeded.value() : result;
  }
}
