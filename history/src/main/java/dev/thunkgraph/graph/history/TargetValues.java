package dev.thunkgraph.graph.history;

import dev.thunkgraph.graph.Forgotten;
import dev.thunkgraph.graph.StoreMemo;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.store.Bundle;
import dev.thunkgraph.store.Item;
import dev.thunkgraph.store.Reduction;
import dev.thunkgraph.store.Store;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Finds the computation and the value that a {@link Target} stands for. */
final class TargetValues {
private final Store store;
private final Records records;

TargetValues(Store store, Records records) { this.store = store; this.records = records; }

  /** The blob, tree or value itself, or the result of a thunk, computation or run's last root. */
  Value valueOf(Target target) {
    if (target instanceof Target.Content content) {
      return Value.of(content.ref());
    }
    Optional<Value> value = Optional.empty();
    if (target instanceof Target.LargeValue large) {
      value = store.catalog().value(large.hash());
    } else if (target instanceof Target.Key key) {

      Reduction reduction = store.reductions().get(key.hash());
      if (reduction != null && StoreMemo.isResult(reduction)) {
        return reduction.value();
      }
    }
    Optional<Address> address = computationOf(target);
    if (address.isPresent()) {
      ComputationSummary summary = RewriteReader.read(records.record(address.get().run()), address.get().id(), 0).summary();
      if (summary.result().isEmpty()) {
        throw new HistoryException(
            summary.name() + " (" + address.get() + ") has no value: it is " + summary.status());
      }
      value = RecordedValues.read(store, summary.result().get());
    }
    return value.orElseThrow(() -> new HistoryException("the store has no value of " + target));
  }

  /** The computation that a target is or has on record; of a run, its last root. */
  Optional<Address> computationOf(Target target) {
    if (target instanceof Target.Run run) {
      List<Long> roots = records.record(run.number()).roots();
      return roots.isEmpty()
          ? Optional.empty()
          : Optional.of(new Address(run.number(), roots.get(roots.size() - 1)));
    }
    if (target instanceof Target.Computation computation) {
      return Optional.of(computation.address());
    }
    return target instanceof Target.Key key ? key.computation() : Optional.empty();
  }
}
