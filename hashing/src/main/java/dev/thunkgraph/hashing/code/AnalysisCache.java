package dev.thunkgraph.hashing.code;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Value;
import org.jspecify.annotations.Nullable;

/**
 * Keeps what has been found out about libraries for later processes, since reading their bytecode
 * takes long. A key holds all that its value depends on. A cache may lose any entry.
 */
public interface AnalysisCache {
  @Nullable Value get(Hash key);

  void put(Hash key, Value value);
}
