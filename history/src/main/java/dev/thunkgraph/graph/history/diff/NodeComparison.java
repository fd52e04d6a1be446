package dev.thunkgraph.graph.history.diff;

import static java.util.Objects.requireNonNull;

import dev.thunkgraph.graph.history.Changes.Change;
import dev.thunkgraph.graph.history.RecordedRewrite;
import dev.thunkgraph.graph.history.RecordedValue;
import dev.thunkgraph.graph.history.index.Lineage;
import dev.thunkgraph.graph.history.index.RunGraph;
import dev.thunkgraph.graph.history.index.RunIndex;
import dev.thunkgraph.graph.history.index.ThunkStep;
import dev.thunkgraph.hashing.Hash;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Compares a node with its counterpart in an earlier graph, at the first of their steps that
 * differ. Finding that step uses only the indexes; {@link #describe} reads the records.
 */
public final class NodeComparison {
  private final NodeMatching matching;
  private final int node;
  private final int other;

  /** The dependencies whose values differ from those of their own counterparts. */
  public final List<Integer> changedNeeds = new ArrayList<>(2);

  private @Nullable ThunkStep was;
  private @Nullable ThunkStep is;
  private boolean isFirstStep = true;

  /** Whether a whole source tree is compared, because what was asked of it is on no record. */
  private boolean treeCounts;

  private boolean codeDiffers;
  private boolean literalsDiffer;
  private boolean needsDiffer;
  private boolean classesDiffer;

  /**
   * The old and the new answer, for each question about the source tree whose answer has changed.
   */
  private final List<List<RecordedRewrite.Answer>> changedAnswers = new ArrayList<>(0);

  public NodeComparison(NodeMatching matching, int node) {
    this.matching = matching;
    this.node = node;
    this.other = matching.counterpart(node);
    Lineage earlier = matching.before.lineage(other);
    Lineage later = matching.after.lineage(node);
    while (true) {
      was = earlier.next();
      is = later.next();
      if (was == null || is == null) {
        break;
      }
      boolean areAsking = is.operator().isAsking() && was.operator().isAsking();
      if (areAsking ? answersDiffer(was, earlier.asker(), is, later.asker()) : differ(was, is)) {
        break;
      }
      isFirstStep = false;
    }
    if (is == null && matching.after.link(node) != 0) {
      noteIfChanged(matching.after.link(node));
    }
    literalsDiffer |=
        isFirstStep && is == null && matching.after.key(node) != matching.before.key(other);
  }

  /** Whether the node itself differs, and not only the values of its dependencies. */
  public boolean hasOwnChanges() {
    return codeDiffers
        || literalsDiffer
        || needsDiffer
        || classesDiffer
        || !changedAnswers.isEmpty();
  }

  /** What {@link #describe} depends on, if that is no more than two operators; else null. */
  public @Nullable List<Hash> operatorsIfOnlyCodeDiffers() {
    return was != null
            && is != null
            && codeDiffers
            && !(literalsDiffer || needsDiffer || classesDiffer)
            && changedAnswers.isEmpty()
            && was.operator().name().equals(is.operator().name())
        ? List.of(was.operator().identity(), is.operator().identity())
        : null;
  }

  private boolean differ(ThunkStep earlier, ThunkStep later) {
    RunIndex then = earlier.run();
    RunIndex now = later.run();
    codeDiffers = !earlier.operator().identity().equals(later.operator().identity());
    literalsDiffer = then.literalsChecksum(earlier.row()) != now.literalsChecksum(later.row());
    int[] earlierEdges = then.edges(earlier.row());
    int[] laterEdges = now.edges(later.row());
    // A step whose arguments are on no record is no evidence that they have changed.
    boolean areKnown = isOpened(earlier, earlierEdges) && isOpened(later, laterEdges);
    needsDiffer = areKnown && earlierEdges.length != laterEdges.length;
    for (int i = 0; i < laterEdges.length; i++) {
      int need = needOf(matching.after, later, laterEdges[i]);
      int earlierNeed =
          i < earlierEdges.length ? needOf(matching.before, earlier, earlierEdges[i]) : 0;
      if (earlierNeed == 0 || !givesTheSame(earlierNeed, need)) {
        needsDiffer |= areKnown && matching.counterpart(need) != earlierNeed;
        noteIfChanged(need);
      }
    }
    return isExplained(earlier, later);
  }

  /**
   * Compares two steps of asking operators. Of the source tree only what was asked counts. A
   * question that only one side asked is no cause: it follows from an earlier answer.
   */
  private boolean answersDiffer(
      ThunkStep earlier,
      @Nullable ThunkStep askedThen,
      ThunkStep later,
      @Nullable ThunkStep askedNow) {
    RunIndex now = later.run();
    codeDiffers = !earlier.operator().identity().equals(later.operator().identity());
    literalsDiffer =
        earlier.run().literalsChecksum(earlier.row()) != now.literalsChecksum(later.row());
    if (askedThen == null || askedNow == null) {
      treeCounts =
          earlier.run().resolvedKey(earlier.row()) != now.resolvedKey(later.row()) && !codeDiffers;
      literalsDiffer |= treeCounts;
    } else {
      compareAnswers(askedThen, askedNow);
      for (int edge : askedNow.run().edges(askedNow.row())) {
        if (askedNow.run().position(edge) >= RunIndex.FIRST_QUESTION) {
          noteIfChanged(needOf(matching.after, askedNow, edge));
        }
      }
    }
    for (int edge : now.edges(later.row())) {
      int position = now.position(edge);
      if (position == 1 || (position == 0 && (treeCounts || !changedAnswers.isEmpty()))) {
        noteIfChanged(needOf(matching.after, later, edge));
      }
    }
    return isExplained(earlier, later);
  }

  private void compareAnswers(ThunkStep earlier, ThunkStep later) {
    if (earlier.run().readChecksum(earlier.row()) != later.run().readChecksum(later.row())) {
      Map<String, RecordedRewrite.Answer> before = new HashMap<>();
      earlier
          .run()
          .answers(earlier.row())
          .forEach(each -> before.put(each.query() + " " + each.path(), each));
      for (RecordedRewrite.Answer answer : later.run().answers(later.row())) {
        RecordedRewrite.Answer old = before.remove(answer.query() + " " + answer.path());
        if (old != null && !old.equals(answer)) {
          changedAnswers.add(List.of(old, answer));
        }
      }
    }
  }

  /**
   * Whether a difference has been found. If none explains a new key, the code of its arguments'
   * classes must.
   */
  private boolean isExplained(ThunkStep earlier, ThunkStep later) {
    RunIndex then = earlier.run();
    RunIndex now = later.run();
    boolean isExplained = hasOwnChanges() || !changedNeeds.isEmpty();
    if (then.resolvedKey(earlier.row()) != now.resolvedKey(later.row())) {
      classesDiffer = !isExplained && !IdentityDiffer.changedClasses(then, now).isEmpty();
    }
    return isExplained || classesDiffer;
  }

  private static boolean isOpened(ThunkStep step, int[] edges) {
    RunIndex run = step.run();
    return !run.tookShortcut(step.row()) && (edges.length > 0 || run.status(step.id()).hasValue());
  }

  private static int needOf(RunGraph graph, ThunkStep step, int edge) {
    return graph.nodeOf(step.run(), step.run().target(edge));
  }

  private void noteIfChanged(int need) {
    int earlierNeed = matching.counterpart(need);
    if (earlierNeed != 0 && !givesTheSame(earlierNeed, need)) {
      changedNeeds.add(need);
    }
  }

  private boolean givesTheSame(int earlierNode, int laterNode) {
    long before = matching.before.resultChecksum(earlierNode);
    long after = matching.after.resultChecksum(laterNode);
    return (before != 0 && after != 0)
        ? before == after
        : matching.before.key(earlierNode) == matching.after.key(laterNode);
  }

  /** Adds the changes to the node itself, and not those of its dependencies. */
  public void describe(ValueDiffer differences) {
    if (was == null || is == null) {
      Optional<RecordedValue> before = matching.before.summary(other).result();
      Optional<RecordedValue> after = matching.after.summary(node).result();
      if (literalsDiffer && before.isPresent() && after.isPresent()) {
        differences.compareValues("value", before.get(), after.get());
      }
    } else if (!was.operator().name().equals(is.operator().name())) {
      String where = isFirstStep ? "thunk" : "reduces to";
      differences.add(ValueDiffer.change(Change.Kind.THUNK, where, "", was.name(), is.name()));
    } else {
      if (codeDiffers) {
        IdentityDiffer.ofOperator(was, is, differences);
      }
      if (classesDiffer) {
        IdentityDiffer.ofClasses(was.run(), is.run(), classesGiven(is), differences);
      }
      if (literalsDiffer || needsDiffer) {
        describeArguments(was, is, differences);
      }
      changedAnswers.forEach(pair -> differences.compareAnswers(pair.get(0), pair.get(1)));
    }
  }

  private Predicate<String> classesGiven(ThunkStep step) {
    List<RecordedValue> values = new ArrayList<>();
    for (Argument argument : arguments(matching.after, step)) {
      argument.value(matching.after).ifPresent(values::add);
    }
    return name -> values.stream().anyMatch(value -> IdentityDiffer.mayHold(value, name));
  }

  /** Skips arguments that both sides have, so that one insertion is one change. */
  private void describeArguments(ThunkStep earlier, ThunkStep later, ValueDiffer differences) {
    List<Argument> before = arguments(matching.before, earlier);
    List<Argument> after = arguments(matching.after, later);
    if (before.size() != after.size() || before.size() > ThunkStep.ARGUMENTS_SHOWN) {
      Set<Object> earlierOnes = new HashSet<>();
      Set<Object> laterOnes = new HashSet<>();
      before.forEach(each -> earlierOnes.add(each.identity(each.node)));
      after.forEach(each -> laterOnes.add(each.identity(matching.counterpart(each.node))));
      if (!earlierOnes.equals(laterOnes)) {
        before.removeIf(each -> laterOnes.contains(each.identity(each.node)));
        after.removeIf(
            each -> earlierOnes.contains(each.identity(matching.counterpart(each.node))));
      }
    }
    for (int i = later.operator().isAsking() && !treeCounts ? 1 : 0;
        i < Math.max(before.size(), after.size()) && !differences.isFull();
        i++) {
      Argument old = i < before.size() ? before.get(i) : null;
      Argument current = i < after.size() ? after.get(i) : null;
      int position = (current != null ? current : requireNonNull(old)).position;
      describeArgument("argument " + (position + 1), old, current, differences);
    }
  }

  private void describeArgument(
      String where, @Nullable Argument old, @Nullable Argument current, ValueDiffer differences) {
    if (old != null && current != null) {
      if (current.literal == null
          && old.literal == null
          && matching.counterpart(current.node) == old.node) {
        return;
      }
      Optional<RecordedValue> before = old.value(matching.before);
      Optional<RecordedValue> after = current.value(matching.after);
      if (before.isPresent()
          && after.isPresent()
          && (old.literal != null || current.literal != null || before.equals(after))) {
        differences.compareValues(where, before.get(), after.get());
        return;
      }
    }
    differences.add(
        ValueDiffer.change(
            Change.Kind.THUNK,
            where,
            "",
            old == null ? null : old.name(matching.before),
            current == null ? null : current.name(matching.after)));
  }

  private static List<Argument> arguments(RunGraph graph, ThunkStep step) {
    List<Argument> arguments = new ArrayList<>();
    for (Optional<RecordedValue> literal : step.event().arguments(Integer.MAX_VALUE)) {
      arguments.add(new Argument(arguments.size(), literal.orElse(null), 0));
    }
    for (int edge : step.run().edges(step.row())) {
      int position = step.run().position(edge);
      if (position < arguments.size() && arguments.get(position).literal == null) {
        arguments.set(position, new Argument(position, null, needOf(graph, step, edge)));
      }
    }
    return arguments;
  }

  /** A literal, or the node of a thunk; or neither, for a thunk that was never demanded. */
  private record Argument(int position, @Nullable RecordedValue literal, int node) {
    Object identity(int earlierNode) {
      return literal != null ? literal : earlierNode != 0 || node == 0 ? earlierNode : -node;
    }

    Optional<RecordedValue> value(RunGraph graph) {
      return node == 0 ? Optional.ofNullable(literal) : graph.run(node).result(graph.id(node));
    }

    String name(RunGraph graph) {
      if (literal != null) {
        return literal.toString(ThunkStep.VALUE_WIDTH);
      }
      // Name an auxiliary thunk that has one dependency by that dependency.
      int named = node;
      for (int hops = 0; hops < 8 && graph.isGlue(named) && graph.needCount(named) == 1; hops++) {
        named = graph.need(named, 0);
      }
      return node == 0 ? "a thunk" : graph.summary(named).name();
    }
  }
}
