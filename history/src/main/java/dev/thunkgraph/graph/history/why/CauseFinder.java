package dev.thunkgraph.graph.history.why;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import dev.thunkgraph.graph.basis.ChangedRead;
import dev.thunkgraph.graph.history.Changes;
import dev.thunkgraph.graph.history.Changes.Change;
import dev.thunkgraph.graph.history.Explanation;
import dev.thunkgraph.graph.history.diff.LiveComparison;
import dev.thunkgraph.graph.history.diff.NodeComparison;
import dev.thunkgraph.graph.history.diff.NodeMatching;
import dev.thunkgraph.graph.history.diff.ValueDiffer;
import dev.thunkgraph.graph.history.index.IntTable;
import dev.thunkgraph.graph.history.index.LiveWires;
import dev.thunkgraph.graph.history.index.RunGraph;
import dev.thunkgraph.graph.history.index.RunIndex;
import dev.thunkgraph.graph.history.index.ThunkStep;
import dev.thunkgraph.graph.steps.StepTally;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.store.Store;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds why some nodes ran again. It follows changed values down the graph to the places where the
 * changes begin, and groups the places that have the same change.
 */
final class CauseFinder {
  private static final int MOST_CAUSES = 20;
  private static final int MOST_CHANGES = 20;

  /** Describing a place reads two records, so past this many the rest are only counted. */
  private static final int MOST_DESCRIBED = 2000;

  private static final int PATH_END = 5;
  private static final int EXPANSIONS_SEARCHED = 16;

  private final Store store;
  private final RunGraph graph;
  private final @Nullable CauseTable table;
  private final int mostDescribed;
  private @Nullable NodeMatching matching;

  /** The node from which each was reached: itself for a subject, 0 if it has not been. */
  private int[] cameFrom = {};

  private final Map<List<Object>, Found> found = new LinkedHashMap<>();
  private final Map<List<Hash>, Changes> codeChanges = new HashMap<>();
  private final Map<Integer, Changes> expansionChanges = new HashMap<>();
  private final Set<Integer> wiredParents = new HashSet<>();
  private final SetMultimap<Integer, Integer> wiredSources = LinkedHashMultimap.create();
  private final BitSet examinedReactors = new BitSet();
  private @Nullable FileMakers makers;

  /**
   * The makers of changed files that have no counterpart in the run that was compared with. A build
   * records only the steps that were out of date, so another run may have one.
   */
  final BitSet deferred = new BitSet();

  private @Nullable Found latest;
  private int described;
  int unlisted;
  boolean isPartial;

  /** {@code table} hears of each node that is examined. */
  CauseFinder(Store store, RunGraph graph, @Nullable CauseTable table) {
    this.table = table;
    this.mostDescribed = table == null ? MOST_DESCRIBED : CauseTable.MOST_DESCRIBED;
    this.store = store;
    this.graph = graph;
  }

  /** Finds the causes beneath some more nodes. With no matching, everything is new. */
  void follow(@Nullable NodeMatching matching, BitSet subjects) {
    this.matching = matching;
    isPartial |= matching != null && !subjects.isEmpty() && matching.before.isPartial();
    expansionChanges.clear();
    cameFrom = Arrays.copyOf(cameFrom, graph.size() + 1);
    IntTable stack = new IntTable(1);
    for (int top = subjects.nextSetBit(0); top >= 0; top = subjects.nextSetBit(top + 1)) {
      int depth = 0;
      if (cameFrom[top] == 0 || deferred.get(top)) {
        cameFrom[top] = cameFrom[top] == 0 ? top : cameFrom[top];
        deferred.clear(top);
        stack.set(depth++, 0, top);
      }
      while (depth > 0) {
        int node = stack.get(--depth, 0);
        List<Integer> needs = examine(node);
        if (table != null) {
          table.examined(graph, node, needs);
        }
        for (int i = needs.size() - 1; i >= 0; i--) {
          int need = needs.get(i);
          if (cameFrom[need] == 0) {
            cameFrom[need] = node;
            if (matching != null && matching.counterpart(need) == 0 && followsOthers(node)) {
              deferred.set(need);
            } else {
              stack.set(depth++, 0, need);
            }
          }
        }
      }
    }
  }

  List<Explanation.Cause> toList() {
    List<Explanation.Cause> causes = new ArrayList<>();
    found.values().forEach(each -> causes.add(each.toCause()));
    return List.copyOf(causes);
  }

  /** Notes any cause at this node, and returns the dependencies to examine next. */
  private List<Integer> examine(int node) {
    if (matching == null || matching.counterpart(node) == 0) {
      note(node, Explanation.Reason.NEW, Changes.NONE);
      return List.of();
    }
    if (graph.isLive(node)) {
      return examineReactor(matching, node);
    }
    if (isUncached(graph, node) && !isUncached(matching.before, matching.counterpart(node))) {
      note(node, Explanation.Reason.UNCACHED, Changes.NONE);
      return List.of();
    }
    NodeComparison comparison = new NodeComparison(matching, node);
    List<ChangedRead> reads = graph.hasRun(node) ? changedReads(node) : List.of();
    if (!reads.isEmpty()) {
      return examineReads(node, comparison, reads);
    }
    if (comparison.hasOwnChanges() && followsOthers(node) && described++ < mostDescribed) {
      return noteOrFollow(node, describe(comparison, MOST_DESCRIBED).list());
    }
    if (comparison.hasOwnChanges()) {
      List<Hash> operators = comparison.operatorsIfOnlyCodeDiffers();
      Changes changes = operators == null ? null : codeChanges.get(operators);
      if (changes == null && described++ < mostDescribed) {
        changes = withFileNames(matching, node, describe(comparison, MOST_CHANGES));
        if (operators != null) {
          codeChanges.put(operators, changes);
        }
      }
      if (changes == null) {
        unlisted++;
      } else if (!changes.isEmpty() || comparison.changedNeeds.isEmpty()) {
        note(node, Explanation.Reason.CHANGED, changes);
      }
    } else if (comparison.changedNeeds.isEmpty()) {
      note(node, reasonForTheSameThunk(matching, node), Changes.NONE);
    }
    return comparison.changedNeeds;
  }

  /**
   * A reactor's steps depend on its children's, and on those of the reactors that are wired to it.
   * It gives a reason of its own only if it is not pure, or if nothing that ran can have changed
   * what it saw.
   */
  private List<Integer> examineReactor(NodeMatching matching, int node) {
    ValueDiffer differences = new ValueDiffer(store, MOST_CHANGES);
    if (described++ < mostDescribed) {
      LiveComparison.describe(store, matching, node, differences);
    }
    Changes changes = differences.toChanges();
    List<Integer> needs = new ArrayList<>();
    for (int i = 0; i < graph.needCount(node); i++) {
      needs.add(graph.need(node, i));
    }
    Optional<StepTally> tally = graph.run(node).live.tally(graph.id(node));
    boolean isPure = tally.filter(StepTally::isPure).isPresent();
    List<Integer> sources = isPure ? sourcesOf(node) : List.of();
    if (!changes.isEmpty()) {
      note(node, Explanation.Reason.CHANGED, changes);
    } else if (tally.isEmpty() && !graph.status(node).hasValue()) {
      note(node, Explanation.Reason.REACTOR, changes);
    } else if (tally.isPresent()
        && tally.get().steps() > tally.get().reused()
        && sources.isEmpty()) {
      note(
          node,
          isPure ? Explanation.Reason.STEPS_NOT_STORED : Explanation.Reason.IMPURE_REACTOR,
          changes);
    } else if (needs.isEmpty() && sources.isEmpty() && cameFrom[node] == node) {
      note(node, Explanation.Reason.REACTOR, changes);
    }
    needs.removeIf(need -> !graph.hasRun(need));
    needs.addAll(sources);
    return needs;
  }

  /**
   * The siblings that have a wire to a reactor, and that ran, but for those that have been reached
   * through it.
   */
  private List<Integer> sourcesOf(int node) {
    int parent = graph.parent(node);
    if (parent != 0 && wiredParents.add(parent)) {
      for (LiveWires.NodeWire wire : LiveWires.of(graph, parent)) {
        if (wire.from() != parent && wire.to() != parent && graph.hasRun(wire.from())) {
          wiredSources.put(wire.to(), wire.from());
        }
      }
    }
    examinedReactors.set(node);
    return wiredSources.get(node).stream().filter(source -> !leadsTo(source, node)).toList();
  }

  /**
   * Whether a reactor has left its explanation to another, as those of a feedback loop would all
   * do.
   */
  private boolean leadsTo(int source, int node) {
    Set<Integer> seen = new HashSet<>();
    Deque<Integer> pending = new ArrayDeque<>(List.of(source));
    for (Integer at = pending.poll();
        at != null && seen.size() < MOST_DESCRIBED;
        at = pending.poll()) {
      if (at == node) {
        return true;
      }
      if (examinedReactors.get(at) && seen.add(at)) {
        pending.addAll(wiredSources.get(at));
      }
    }
    return false;
  }

  private List<ChangedRead> changedReads(int node) {
    return ChangedRead.of(store, graph.run(node).record.number, graph.id(node));
  }

  /** For a computation that has a trace, only a change to something that it read is a cause. */
  private List<Integer> examineReads(int node, NodeComparison comparison, List<ChangedRead> reads) {
    List<Change> files =
        comparison.hasOwnChanges() && described++ < mostDescribed
            ? describe(comparison, MOST_DESCRIBED).list()
            : List.of();
    boolean isAboutArguments = reads.stream().anyMatch(read -> read.sensor().isEmpty());
    Set<Change> changes = new LinkedHashSet<>();
    for (ChangedRead read : reads) {
      List<Change> known = files.stream().filter(file -> isAbout(read, file)).toList();
      changes.addAll(known);
      if (known.isEmpty() && (!read.sensor().isEmpty() || comparison.changedNeeds.isEmpty())) {
        changes.add(
            ValueDiffer.change(
                Change.Kind.READ,
                read.sensor(),
                read.question(),
                read.wasAbsent() ? null : "",
                read.isAbsent() ? null : ""));
      }
    }
    List<Integer> needs = noteOrFollow(node, changes);
    needs.addAll(isAboutArguments ? comparison.changedNeeds : List.of());
    return needs;
  }

  /** Whether it is a step of a build that had to wait for other steps. */
  private boolean followsOthers(int node) {
    return !graph.isFromEarlierRun(node) && !graph.ownRun.followed(graph.id(node)).isEmpty();
  }

  /** Notes changes, but for those to files that earlier steps have made. Returns those steps. */
  private List<Integer> noteOrFollow(int node, Collection<Change> changes) {
    if (makers == null && followsOthers(node)) {
      makers = new FileMakers(store, graph);
    }
    Set<Integer> steps = new LinkedHashSet<>();
    List<Change> own = new ArrayList<>();
    for (Change change : changes) {
      int maker = makers != null && followsOthers(node) ? makers.of(change, node) : 0;
      if (maker == 0) {
        own.add(change);
      } else {
        steps.add(maker);
      }
    }
    if (!own.isEmpty()) {
      List<Change> listed = own.stream().limit(MOST_CHANGES).toList();
      note(node, Explanation.Reason.CHANGED, new Changes(listed, own.size() <= MOST_CHANGES));
    }
    return new ArrayList<>(steps);
  }

  private static boolean isUncached(RunGraph graph, int node) {
    ThunkStep step = graph.principal(node);
    return step != null && step.operator().uncached();
  }

  /** A question about a tree is a word and a path, which may be that of a folder above the file. */
  private static boolean isAbout(ChangedRead read, Change change) {
    String path = read.question().substring(read.question().indexOf(' ') + 1);
    String inside = path.isEmpty() ? "" : path + "/";
    boolean isListed = change.before().isEmpty() || change.after().isEmpty();
    return read.sensor().isEmpty()
        && change.kind() == Change.Kind.FILE
        && (change.path().equals(path)
            || (change.path().startsWith(inside)
                && (isListed || read.question().startsWith("tree "))));
  }

  private Explanation.Reason reasonForTheSameThunk(NodeMatching matching, int node) {
    long before = matching.before.resultChecksum(matching.counterpart(node));
    long after = graph.resultChecksum(node);
    if (before == 0) {
      return Explanation.Reason.NO_RESULT_BEFORE;
    }
    if (isUncached(graph, node)) {
      return Explanation.Reason.UNCACHED;
    }
    return after == 0 || after == before
        ? Explanation.Reason.RESULT_NOT_USED
        : Explanation.Reason.UNSTABLE;
  }

  private Changes describe(NodeComparison comparison, int limit) {
    ValueDiffer differences = new ValueDiffer(store, limit);
    comparison.describe(differences);
    return differences.toChanges();
  }

  /** A blob has no name, but the expansion that took it out of a tree knows its path. */
  private Changes withFileNames(NodeMatching matching, int node, Changes changes) {
    List<Change> named = new ArrayList<>();
    for (Change change : changes.list()) {
      boolean isBlob =
          change.kind() == Change.Kind.VALUE && change.after().orElse("").startsWith("blob ");
      named.add(isBlob ? asFile(matching, node, change) : change);
    }
    return new Changes(List.copyOf(named), changes.complete());
  }

  private Change asFile(NodeMatching matching, int node, Change blob) {
    int searched = 0;
    for (int above = graph.parent(node);
        above != 0 && searched++ < EXPANSIONS_SEARCHED * EXPANSIONS_SEARCHED;
        above = graph.parent(above)) {
      RunIndex run = graph.run(above);
      if (matching.counterpart(above) == 0
          || run.operator(run.firstStep(graph.id(above))).isFunction()) {
        continue;
      }
      searched += EXPANSIONS_SEARCHED;
      Changes given =
          expansionChanges.computeIfAbsent(
              above, each -> describe(new NodeComparison(matching, each), MOST_DESCRIBED));
      for (Change file : given.list()) {
        if (file.kind() == Change.Kind.FILE
            && file.after().orElse("").endsWith(blob.after().orElseThrow())) {
          return new Change(
              file.kind(), blob.where(), file.path(), file.names(), blob.before(), blob.after());
        }
      }
    }
    return blob;
  }

  @SuppressWarnings("ReferenceEquality")
  private void note(int node, Explanation.Reason reason, Changes changes) {
    if (table != null) {
      table.noted(graph, node, reason, changes, since());
      return;
    }
    // An edited operator gives the same Changes object for each of its thunks, which may be
    // millions.
    if (latest != null && latest.changes == changes && !changes.isEmpty()) {
      latest.alike++;
      return;
    }
    List<Object> kind =
        List.of(reason, changes.isEmpty() ? graph.operator(node) : groupingKey(changes));
    latest = found.get(kind);
    if (latest != null) {
      latest.alike++;
    } else if (found.size() < MOST_CAUSES) {
      found.put(kind, new Found(node, reason, changes));
    } else {
      unlisted++;
    }
  }

  /** One edit is one cause, whichever argument it arrives in. */
  static List<List<Object>> groupingKey(Changes changes) {
    List<List<Object>> essence = new ArrayList<>(changes.list().size());
    for (Change change : changes.list()) {
      essence.add(List.of(change.path(), change.before(), change.after()));
    }
    return essence;
  }

  private OptionalLong since() {
    return matching == null
        ? OptionalLong.empty()
        : OptionalLong.of(matching.before.ownRun.record.number);
  }

  private final class Found {
    final int node;
    final Explanation.Reason reason;
    final Changes changes;
    final OptionalLong since = since();
    int alike;

    Found(int node, Explanation.Reason reason, Changes changes) {
      this.node = node;
      this.reason = reason;
      this.changes = changes;
    }

    Explanation.Cause toCause() {
      List<Integer> lowest = new ArrayList<>();
      Deque<Integer> highest = new ArrayDeque<>();
      int skipped = 0;
      for (int at = node, from = 0; at != from; from = at, at = cameFrom[at]) {
        if (graph.isGlue(at) && cameFrom[at] != at) {
          continue;
        }
        if (lowest.size() < PATH_END) {
          lowest.add(0, at);
        } else {
          highest.addFirst(at);
        }
        if (highest.size() > PATH_END) {
          highest.removeLast();
          skipped++;
        }
      }
      highest.addAll(lowest);
      return new Explanation.Cause(
          reason, since, highest.stream().map(graph::summary).toList(), skipped, changes, alike);
    }
  }
}
