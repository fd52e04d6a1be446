package dev.thunkgraph.graph.history.results;

import dev.thunkgraph.graph.history.Address;
import dev.thunkgraph.graph.history.HistoryException;
import dev.thunkgraph.graph.history.Target;
import dev.thunkgraph.graph.history.index.Lineage;
import dev.thunkgraph.graph.history.index.RunCatalog;
import dev.thunkgraph.graph.history.index.RunGraph;
import dev.thunkgraph.graph.history.index.RunIndex;
import dev.thunkgraph.graph.history.index.ThunkStep;
import dev.thunkgraph.graph.history.references.TargetValues;
import dev.thunkgraph.graph.memo.ForgetMarks;
import dev.thunkgraph.store.Bundle;
import dev.thunkgraph.store.BundleWriter;
import dev.thunkgraph.store.Item;
import dev.thunkgraph.store.MissingContentException;
import dev.thunkgraph.store.Store;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Writes the stored results of a run, computation or thunk to a bundle, with those of the whole
 * graph beneath it.
 */
public final class ResultExporter {
  private final Store store;
  private final RunCatalog records;
  private final TargetValues values;

  /** The computations of a graph, by their runs. */
  private final Map<Long, BitSet> makers = new HashMap<>();

  /** The computations that used an imported result, which names no maker. */
  private final Map<Long, Set<Long>> importers = new HashMap<>();

  public ResultExporter(Store store, RunCatalog records) {
    this.store = store;
    this.records = records;
    this.values = new TargetValues(store, records);
  }

  public Bundle.Summary export(Target target, Path file) {
    Optional<Address> address = values.computationOf(target);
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
        bundle.setResult(values.valueOf(target));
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
      for (ThunkStep step = lineage.next(); step != null; step = lineage.next()) {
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
            records.record(run).forEachKey(ids, key -> bundle.add(new Item(Item.Kind.THUNK, key))));
    if (graph.isPartial()) {
      bundle.leaveOutRaces();
    }
  }

  /** Adds a computation, and the makers of the stored results that it used. */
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
}
