package dev.thunkgraph.graph.history.record;

import dev.thunkgraph.graph.history.RecordedValue;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.store.Store;
import java.util.Optional;

/** Loads the value that a record has inline, or names by its hash. */
public final class RecordedValues {
  private RecordedValues() {}

  /** Empty if the value is large and the store no longer has it. */
  public static Optional<Value> read(Store store, RecordedValue value) {
    return value instanceof RecordedValue.Large large
        ? store.catalog().value(large.hash())
        : Optional.of(((RecordedValue.Small) value).value());
  }
}
