package dev.thunkgraph.graph.history;

import dev.thunkgraph.graph.ForgetMarks;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.store.Bundle;
import dev.thunkgraph.store.BundleWriter;
import dev.thunkgraph.store.Item;
import dev.thunkgraph.store.MissingContentException;
import dev.thunkgraph.store.Reduction;
import dev.thunkgraph.store.Store;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** Finds what the store keeps of a target, to pin or export it. */
final class Results {
  private final Store store;
  private final Records records;
  private final History history;

  /** The computations of a graph, by their runs. */
  private final Map<Long, BitSet> makers = new HashMap<>();

  /** Those that took a reduction from a bundle, which names no maker. */
  private final Map<Long, Set<Long>> importers = new HashMap<>();

  Results(Store store, Records records, History history) {
    this.store = store;
    this.records = records;
    this.history = history;
  }

  /** A result that has no reduction, such as one made from a failure, goes by its value. */
  Item itemOf(Target target) {
    if (target instanceof Target.Content content) {
      return Item.of(content.ref());
    }
    List<Hash> keys = new ArrayList<>();
    if (target instanceof Target.Key thunk) {
      keys.add(thunk.hash());
    }
    history.computationOf(target).ifPresent(address -> keys.addAll(firstKeys(address)));
    for (Hash key : keys) {
      Reduction stored = store.reductions().get(key);
      if (stored != null && (!restsOnReads(stored) || hasValueOf(stored, target))) {
        return new Item(Item.Kind.THUNK, key);
      }
    }
    return new Item(Item.Kind.VALUE, history.valueOf(target).hash(store.digest().newHasher()));
  }

  /** Such a key may hold the result for another state of the outside. */
  private static boolean restsOnReads(Reduction stored) {
    return stored.note().length > 0 && stored.note()[0] == Reduction.NAMES_A_TREE;
  }

  private boolean hasValueOf(Reduction stored, Target target) {
    return Arrays.equals(stored.value().toBytes(), history.valueOf(target).toBytes());
  }

  /** Its first thunk's shortcut, which may not have been stored, and then the key after that. */
  private List<Hash> firstKeys(Address address) {
    List<Hash> keys = new ArrayList<>();
    records.record(address.run()).scan(Set.of(address.id()), new KeyReader(keys::add));
    return keys.subList(0, Math.min(2, keys.size()));
  }

  Bundle.Summary export(Target target, Path file) {
    Optional<Address> address = history.computationOf(target);
    try (BundleWriter bundle = new BundleWriter(store, file)) {
      if (target instanceof Target.Run run) {
        boolean isWhole = !ForgetMarks.read(store).isUnrecorded(run.number());
        addGraph(new RunGraph(records, run.number()), isWhole ? run.number() : -1, bundle);
      } else if (address.isPresent()) {
        RunIndex run = records.index(address.get().run());
        addGraph(
            new RunGraph(records, run, List.of((int) address.get().id()), RunGraph.Reach.ALL),
            -1,
            bundle);
      } else if (target instanceof Target.Key key) {
        bundle.add(new Item(Item.Kind.THUNK, key.hash()));
        bundle.leaveOutRaces();
      }
      try {
        bundle.setResult(history.valueOf(target));
      } catch (HistoryException | MissingContentException noResult) {
        // What a failed graph did finish is worth having.
        if (address.isEmpty() && !(target instanceof Target.Run)) {
          throw noResult;
        }
      }
      return bundle.finish();
    }
  }

  /** All that {@code wholeRun} made goes in, even past the end of its record. */
  private void addGraph(RunGraph graph, long wholeRun, BundleWriter bundle) {
    for (int node = 1; node <= graph.size(); node++) {
      addComputation(graph.run(node), graph.id(node));
      Lineage lineage = graph.lineage(node);
      for (Step step = lineage.next(); step != null; step = lineage.next()) {
        addComputation(step.run(), step.id());
      }
    }
    ForgetMarks marks = ForgetMarks.read(store);
    makers.keySet().removeIf(marks::isUnrecorded);
    importers.keySet().removeIf(run -> marks.isUnrecorded(0));
    bundle.addMadeBy(
        (run, id) -> {
          BitSet ids = makers.get(run);
          return run == wholeRun || (ids != null && id <= Integer.MAX_VALUE && ids.get((int) id));
        });
    importers.forEach(
        (run, ids) ->
            records
                .record(run)
                .scan(ids, new KeyReader(key -> bundle.add(new Item(Item.Kind.THUNK, key)))));
    if (graph.isPartial()) {
      bundle.leaveOutRaces();
    }
  }

  /** Adds it, and those that made the reductions which it took. */
  private void addComputation(RunIndex run, int id) {
    makers.computeIfAbsent(run.record.number, number -> new BitSet()).set(id);
    for (int step = run.firstStep(id); step != 0; step = run.next(step)) {
      Address maker = run.maker(step);
      if (maker != null && maker.run() == 0) {
        importers.computeIfAbsent(run.record.number, number -> new HashSet<>()).add((long) id);
      } else if (maker != null) {
        makers.computeIfAbsent(maker.run(), number -> new BitSet()).set((int) maker.id());
      }
    }
  }

  private static final class KeyReader extends RunRecord.Visitor {
    private final Consumer<Hash> taker;

    KeyReader(Consumer<Hash> taker) {
      this.taker = taker;
    }

    @Override
    void visit(EventReader event) {
      if (event.type == Event.BECAME || event.type == Event.RESOLVED) {
        taker.accept(event.hash());
      }
    }
  }
}
