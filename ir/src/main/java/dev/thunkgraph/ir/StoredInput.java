package dev.thunkgraph.ir;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Tree;
import java.nio.file.Path;

/**
 * One version of an input file in the store.
 *
 * @param path absolute
 * @param hash the plain digest of its bytes
 * @param parts the tree of its function bodies and of the rest of it
 */
public record StoredInput(Path path, Format format, Hash hash, long size, Tree parts) {

  /** Detected from a file's first bytes, not its name. The order is part of the stored format. */
  public enum Format {
    TEXT,
    BITCODE,
    CLASS,
    JAR;

    boolean isLlvm() {
      return this == TEXT || this == BITCODE;
    }
  }
}
