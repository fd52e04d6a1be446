package dev.thunkgraph.hashing.reach;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.bytecode.HashBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * The named hashes that went into a fingerprint. Adding one is cheap: they are merged only when
 * someone asks for them.
 */
public final class NamedHashes {
  private final List<String> names = new ArrayList<>();
  private final List<Hash> hashes = new ArrayList<>();
  private final List<NamedHashes> shared = new ArrayList<>();

  public void add(String name, Hash hash) {
    names.add(name);
    hashes.add(hash);
  }

  public void addAll(NamedHashes parts) {
    shared.add(parts);
  }

  /** Parts of one name, such as the lambdas of a method, become one. */
  public void addTo(Map<String, Hash> named) {
    for (NamedHashes parts : shared) {
      parts.addTo(named);
    }
    for (int i = 0; i < names.size(); i++) {
      Hash earlier = named.get(names.get(i));
      Hash hash = hashes.get(i);
      named.put(
          names.get(i), earlier == null ? hash : new HashBuilder().add(earlier).add(hash).finish());
    }
  }
}
