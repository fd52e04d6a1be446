package dev.thunkgraph.graph.history;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Ref;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.store.MissingContentException;
import dev.thunkgraph.store.Store;
import java.lang.reflect.Array;
import java.util.AbstractList;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Loads the value that a record has inline, or names by its hash. */
final class RecordedValues {
private RecordedValues() {}

/** Empty if the value is large and the store no longer has it. */
  static Optional<Value> read(Store store, RecordedValue value) {
    return value instanceof RecordedValue.Large large
        ? store.catalog().value(large.hash())
        : Optional.of(((RecordedValue.Small) value).value());
  }
}
