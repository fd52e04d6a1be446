package dev.thunkgraph.hashing.libraries;

import dev.thunkgraph.hashing.Hash;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the analyses of libraries for later processes, since reading their bytecode is slow. A key
 * holds all that its analysis depends on. A cache may lose any entry.
 */
public interface AnalysisCache {
  @Nullable List<List<String>> get(Hash key);

  void put(Hash key, List<List<String>> analysis);
}
