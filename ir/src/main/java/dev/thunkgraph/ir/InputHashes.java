package dev.thunkgraph.ir;

import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.files.FileStat;
import dev.thunkgraph.hashing.files.StatCache;
import dev.thunkgraph.store.Store;
import dev.thunkgraph.store.snapshot.StatTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** The hashes of IR files, which the store keeps in parts and not whole, by their stat data. */
final class InputHashes {
  final StatCache cache;
  private final Digest digest;

  InputHashes(Store store) {
    cache = new StatCache(new StatTable(store.table("ir files")));
    digest = store.digest();
  }

  /** Empty unless it is a regular file. */
  Optional<Hash> of(Path file) throws IOException {
    if (!Files.isRegularFile(file)) {
      return Optional.empty();
    }
    Path real = file.toRealPath();
    return Optional.of(cache.hash(real, FileStat.of(real), digest));
  }
}
