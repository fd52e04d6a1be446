package dev.thunkgraph.graph.history.references;

import dev.thunkgraph.graph.history.Address;
import dev.thunkgraph.graph.history.ComputationSummary;
import dev.thunkgraph.graph.history.HistoryException;
import dev.thunkgraph.graph.history.Target;
import dev.thunkgraph.graph.history.index.RunCatalog;
import dev.thunkgraph.graph.history.index.RunGraph;
import dev.thunkgraph.graph.history.index.RunGraph.Reach;
import dev.thunkgraph.graph.history.index.RunIndex;
import dev.thunkgraph.graph.history.record.RunRecord;
import dev.thunkgraph.hashing.MalformedDataException;
import dev.thunkgraph.store.Item;
import dev.thunkgraph.store.Store;
import dev.thunkgraph.store.StoreException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Parses what a user types to name something, such as {@code 3:17}, {@code main.o} or a hash
 * prefix, and finds the {@link Target} that it means. {@code History.resolve} documents the syntax.
 */
public final class ReferenceResolver {
  /** How many of the latest runs are searched for something that no index has. */
  public static final int RECENT_RUNS = 25;

  /** Fewer hex digits than these are more likely a name, such as "add" or "face". */
  private static final int LIKELY_HASH = 6;

  private static final String PIN = "pin:";
  private static final int LONGEST_NUMBER = 18;

  /** How much is read of records that have no directory, to learn which runs have a name. */
  private static final long BYTES_SEARCHED = 16 << 20;

  /** Up to so many runs that may have a name are each searched for it. */
  private static final int MOST_RUNS_SCANNED = 3;

  private final Store store;
  private final RunCatalog records;
  private final HashPrefixSearch prefixes;

  public ReferenceResolver(Store store, RunCatalog records) {
    this.store = store;
    this.records = records;
    this.prefixes = new HashPrefixSearch(store, records);
  }

  /** A pin's name counts where the text means nothing else, so that no pin hides a later run. */
  public Target resolve(String text) {
    if (text.startsWith(PIN) && isPin(text.substring(PIN.length()))) {
      return pinned(text.substring(PIN.length()));
    }
    try {
      Target found = resolveInRecords(text);
      boolean isByPrefix =
          HashPrefixSearch.isHex(text) && text.length() < LIKELY_HASH && !isNumber(text);
      return isByPrefix && !(found instanceof Target.Computation) && isPin(text)
          ? pinned(text)
          : found;
    } catch (HistoryException | StoreException unknown) {
      if (isPin(text)) {
        return pinned(text);
      }
      throw unknown;
    }
  }

  private boolean isPin(String name) {
    return store.pins().item(name).isPresent();
  }

  private Target pinned(String name) {
    Item item = store.pins().item(name).orElseThrow();
    return switch (item.kind()) {
      case THUNK -> {
        Target thunk = prefixes.withMaker(item.hash());
        // If that search met damage, a read-only store hides the results of races, so the pin may
        // now give another item.
        yield store.pins().item(name).equals(Optional.of(item)) ? thunk : pinned(name);
      }
      case VALUE -> new Target.LargeValue(item.hash());
      case BLOB, TREE ->
          new Target.Content(
              store
                  .pins()
                  .get(name)
                  .orElseThrow(
                      () ->
                          new HistoryException(
                              "pin "
                                  + name
                                  + " needs "
                                  + item
                                  + ", which is absent or damaged: see 'thunk verify'")));
    };
  }

  private Target resolveInRecords(String text) {
    int colon = text.indexOf(':');
    String head = colon < 0 ? text : text.substring(0, colon);
    String rest = text.substring(colon + 1);
    if (colon >= 0 && HashPrefixSearch.KINDS.contains(head) && HashPrefixSearch.isHex(rest)) {
      Target found = byHash(List.of(head), rest);
      if (found == null) {
        throw unknownHash(List.of(head), rest);
      }
      return found;
    }
    if (colon >= 0 && head.equals("run") && isNumber(rest)) {
      return new Target.Run(records.record(Long.parseLong(rest)).number);
    }
    if (colon >= 0 && isNumber(head)) {
      return within(Long.parseLong(head), rest);
    }
    if (colon == 0) {
      return byNameOrThrow(rest);
    }
    if (isNumber(text) && text.length() < LIKELY_HASH) {
      return new Target.Run(records.record(Long.parseLong(text)).number);
    }
    return HashPrefixSearch.isHex(text) ? byHashOrName(text) : byNameOrThrow(text);
  }

  /** The run that a reference to a computation points into; empty for a bare name. */
  public OptionalLong runOf(String text) {
    int colon = text.indexOf(':');
    if (colon > 0 && isNumber(text.substring(0, colon))) {
      return OptionalLong.of(Long.parseLong(text.substring(0, colon)));
    }
    Optional<Address> thunk = thunkOf(text);
    return thunk.isPresent() ? OptionalLong.of(thunk.get().run()) : OptionalLong.empty();
  }

  /** The nodes of a graph that a name or a reference stands for: one at least. */
  public BitSet find(RunGraph graph, String text) {
    int colon = text.indexOf(':');
    boolean hasRun = colon > 0 && isNumber(text.substring(0, colon));
    String name = hasRun || colon == 0 ? text.substring(colon + 1) : text;
    Optional<Address> address =
        hasRun && isNumber(name)
            ? Optional.of(new Address(runOf(text).orElseThrow(), Long.parseLong(name)))
            : thunkOf(text);
    BitSet found = nodesOf(graph, name, address);
    if (found.isEmpty() && !graph.isOpen()) {
      graph.openAll();
      found = nodesOf(graph, name, address);
    }
    if (found.isEmpty()) {
      throw address.isPresent()
          ? new HistoryException(text + " is no part of run " + graph.ownRun.record.number)
          : NameLookup.unknown(graph, name);
    }
    return found;
  }

  private static BitSet nodesOf(RunGraph graph, String name, Optional<Address> address) {
    if (address.isEmpty()) {
      return NameLookup.find(graph, name);
    }
    RunIndex run = graph.records.index(address.get().run());
    if (!run.has(address.get().id())) {
      throw RunCatalog.noComputation(address.get());
    }
    BitSet found = new BitSet();
    found.set(graph.nodeOf(run, (int) address.get().id()));
    found.clear(0);
    return found;
  }

  private Optional<Address> thunkOf(String text) {
    String hex = text.startsWith("thunk:") ? text.substring("thunk:".length()) : text;
    return HashPrefixSearch.isHex(hex)
            && text.length() >= LIKELY_HASH
            && byHash(List.of("thunk"), hex) instanceof Target.Key key
        ? key.computation()
        : Optional.empty();
  }

  private Target byHashOrName(String hex) {
    boolean likelyHash = hex.length() >= LIKELY_HASH;
    Target found = likelyHash ? byHash(HashPrefixSearch.KINDS, hex) : byName(hex);
    if (found == null) {
      found = likelyHash ? byName(hex) : byHash(HashPrefixSearch.KINDS, hex);
    }
    if (found == null) {
      throw unknownHash(HashPrefixSearch.KINDS, hex);
    }
    return found;
  }

  private @Nullable Target byHash(List<String> kinds, String hex) {
    List<Target> found = prefixes.stored(kinds, hex);
    if (found.size() == 1 && found.get(0) instanceof Target.Key key) {
      return prefixes.withMaker(key.hash());
    }
    if (found.isEmpty() && kinds.contains("thunk")) {
      for (Iterator<Long> runs = recentRuns().iterator(); found.isEmpty() && runs.hasNext(); ) {
        found = prefixes.recorded(runs.next(), hex);
      }
    }
    if (found.size() > 1) {
      throw new HistoryException("'" + hex + "' is ambiguous; it may be:", listed(found));
    }
    return found.isEmpty() ? null : found.get(0);
  }

  private HistoryException unknownHash(List<String> kinds, String hex) {
    String message =
        "no " + (kinds.size() == 1 ? kinds.get(0) : "hash") + " starts with '" + hex + "'";
    List<Target> nearest = prefixes.nearest(kinds, hex);
    return nearest.isEmpty()
        ? new HistoryException(message)
        : new HistoryException(message + "; the nearest are:", listed(nearest));
  }

  private Target within(long run, String name) {
    if (isNumber(name)) {
      long id = Long.parseLong(name);
      RunRecord record = records.record(run);
      if (id > Integer.MAX_VALUE || !record.scan(Set.of(id), new RunIndex(record)).has(id)) {
        throw RunCatalog.noComputation(new Address(run, id));
      }
      return new Target.Computation(new Address(run, id));
    }
    Target own = inRecord(run, name);
    if (own != null) {
      return own;
    }
    RunGraph graph = new RunGraph(records, run);
    Target found = named(graph, name);
    if (found == null) {
      throw NameLookup.unknown(graph, name);
    }
    return found;
  }

  private Target byNameOrThrow(String name) {
    Target found = byName(name);
    if (found == null) {
      throw unknownName(name);
    }
    return found;
  }

  private @Nullable Target byName(String name) {
    List<Long> runs = recentRuns();
    Target own = runs.isEmpty() ? null : inRecord(runs.get(0), name);
    if (own != null) {
      return own;
    }
    List<Long> holders = runsThatMayHave(name);
    List<Address> bearers = new ArrayList<>();
    for (int i = 0;
        i < holders.size() && holders.size() <= MOST_RUNS_SCANNED && bearers.size() < 2;
        i++) {
      long run = holders.get(i);
      NameScan.in(records.record(run), name).stream()
          .limit(2)
          .forEach(id -> bearers.add(new Address(run, id)));
    }
    if (bearers.size() == 1) {
      return new Target.Computation(bearers.get(0));
    }
    // Only its graph tells which of several lay beneath the cached parts of a run.
    RunGraph graph = holders.isEmpty() ? null : findLatestWith(records, name, Reach.ALL);
    return graph == null ? null : named(graph, name);
  }

  /**
   * The computation of this name in a run's own record. If a program forced it several times, it is
   * the last.
   */
  private @Nullable Target inRecord(long run, String name) {
    RunRecord record = records.record(run);
    BitSet ids = NameScan.in(record, name);
    if (ids.isEmpty()) {
      return null;
    }
    long lastRoot = 0;
    for (long root : ids.cardinality() == 1 ? List.<Long>of() : record.roots()) {
      lastRoot = root < ids.length() ? root : lastRoot;
    }
    IntFunction<ComputationSummary> summaries =
        id -> record.scan(Set.of((long) id), new RunIndex(record)).summary(id);
    return new Target.Computation(new Address(run, choose(ids, (int) lastRoot, name, summaries)));
  }

  /**
   * The kept runs that may have this name. The search stops once it has more than {@link
   * #MOST_RUNS_SCANNED}.
   */
  private List<Long> runsThatMayHave(String name) {
    List<Long> holders = new ArrayList<>();
    long searched = 0;
    for (long run : records.newestFirst()) {
      if (holders.size() <= MOST_RUNS_SCANNED && records.isKept(run)) {
        RunRecord record = records.record(run);
        try {
          searched += record.hasDirectory() ? 0 : record.size();
          if (searched > BYTES_SEARCHED || NameScan.mayBeIn(record, name)) {
            holders.add(run);
          }
        } catch (StoreException | MalformedDataException damaged) {
          // A damaged record has nothing that could be shown.
        }
      }
    }
    return holders;
  }

  /** The graph of a run. Its cached nodes stay closed if the catalog indexes lazily. */
  public static RunGraph graphOf(RunCatalog records, long run) {
    return new RunGraph(records, run, records.indexesLazily() ? Reach.OWN : Reach.ALL);
  }

  /** The graph, out of {@code suited}, of the latest run in which something has this name. */
  public RunGraph latestWith(RunCatalog suited, String text) {
    String name = text.startsWith(":") ? text.substring(1) : text;
    RunGraph graph =
        runsThatMayHave(name).isEmpty()
            ? null
            : findLatestWith(suited, name, suited.indexesLazily() ? Reach.OWN : Reach.ALL);
    if (graph == null) {
      throw unknownName(name);
    }
    return graph;
  }

  private HistoryException unknownName(String name) {
    List<Long> runs = recentRuns();
    if (runs.isEmpty()) {
      return new HistoryException("nothing is named '" + name + "': the store has no runs yet");
    }
    String where = runs.size() == 1 ? "run " + runs.get(0) : "the latest " + runs.size() + " runs";
    return NameLookup.unknown(runs.stream().map(records::record).toList(), name, where);
  }

  private @Nullable RunGraph findLatestWith(RunCatalog among, String name, Reach reach) {
    List<Long> runs = recentRuns();
    for (Long run : runs) {
      if (!run.equals(runs.get(0))) {
        among.evictAllBut(List.of());
      }
      RunGraph graph = new RunGraph(among, run, reach);
      if (!graph.isOpen() && NameLookup.find(graph, name).isEmpty()) {
        graph.openAll();
      }
      if (!NameLookup.find(graph, name).isEmpty()) {
        return graph;
      }
    }
    return null;
  }

  private static @Nullable Target named(RunGraph graph, String name) {
    BitSet found = NameLookup.find(graph, name);
    if (found.isEmpty()) {
      return null;
    }
    int node = choose(found, graph.rootOf(found.length() - 1), name, graph::summary);
    return new Target.Computation(new Address(graph.run(node).record.number, graph.id(node)));
  }

  /** Chooses among the matches from the last root on: the only one, or else that root itself. */
  private static int choose(
      BitSet found, int lastRoot, String name, IntFunction<ComputationSummary> summaries) {
    found.clear(0, lastRoot);
    if (found.cardinality() == 1 || found.get(lastRoot)) {
      return found.nextSetBit(0);
    }
    throw new HistoryException(
        "'" + name + "' is ambiguous; it may be:",
        listed(
            found.stream()
                .limit(HashPrefixSearch.CANDIDATES + 1)
                .mapToObj(summaries)
                .map(each -> each.address() + "  " + each.name() + "  " + each.status())
                .toList()));
  }

  private List<Long> recentRuns() {
    return records.newestFirst().stream().filter(records::isKept).limit(RECENT_RUNS).toList();
  }

  private static List<String> listed(List<?> candidates) {
    List<String> lines = new ArrayList<>();
    candidates.stream()
        .limit(HashPrefixSearch.CANDIDATES)
        .forEach(each -> lines.add(each.toString()));
    if (candidates.size() > HashPrefixSearch.CANDIDATES) {
      lines.add("and more");
    }
    return lines;
  }

  private static boolean isNumber(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) < '0' || text.charAt(i) > '9') {
        return false;
      }
    }
    return !text.isEmpty() && text.length() <= LONGEST_NUMBER;
  }
}
