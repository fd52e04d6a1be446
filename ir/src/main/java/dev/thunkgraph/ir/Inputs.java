package dev.thunkgraph.ir;

import dev.thunkgraph.graph.Content;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.ir.StoredInput.Format;
import dev.thunkgraph.ir.jvm.SplitBinary;
import dev.thunkgraph.ir.text.ModuleText;
import dev.thunkgraph.strategies.Engine;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * The files that {@link Deduplication} has stored, with every version of each, to list and restore.
 * They are pinned, so garbage collection keeps them.
 */
public final class Inputs {
  private static final int SHORTEST_PREFIX = 4;

  private final Content content;
  private final List<StoredInput> inputs;

  private Inputs(Engine engine) {
    content = engine.content();
    inputs = List.copyOf(new InputCatalogue(engine.store()).inputs);
  }

  /** The inputs that an engine's store has now. */
  public static Inputs in(Engine engine) {
    return new Inputs(engine);
  }

  /** The oldest first. */
  public List<StoredInput> all() {
    return inputs;
  }

  /**
   * Finds the latest version of the file whose path is, or ends with, the given text; or else the
   * version whose hash starts with it.
   *
   * @throws IrException if there is none, or more than one
   */
  public StoredInput find(String pathOrHash) {
    Path path = Path.of(pathOrHash).normalize();
    Path absolute = path.toAbsolutePath().normalize();
    for (Predicate<StoredInput> test :
        List.<Predicate<StoredInput>>of(
            input -> input.path().equals(absolute), input -> input.path().endsWith(path))) {
      Map<Object, StoredInput> found = new LinkedHashMap<>();
      inputs.stream().filter(test).forEach(input -> found.put(input.path(), input));
      if (!found.isEmpty()) {
        return only(found, pathOrHash);
      }
    }
    Map<Object, StoredInput> found = new LinkedHashMap<>();
    for (StoredInput input : inputs) {
      if (pathOrHash.length() >= SHORTEST_PREFIX
          && input.hash().toString().startsWith(pathOrHash)) {
        found.put(input.hash(), input);
      }
    }
    return only(found, pathOrHash);
  }

  private static StoredInput only(Map<Object, StoredInput> found, String asked) {
    if (found.size() != 1) {
      throw new IrException(
          found.isEmpty()
              ? "no stored input has the path or hash '" + asked + "'"
              : "'" + asked + "' may be any of " + found.keySet());
    }
    return found.values().iterator().next();
  }

  /**
   * The file, byte for byte.
   *
   * @throws dev.thunkgraph.store.MissingContentException if the store is damaged
   */
  public byte[] restore(StoredInput input) {
    byte[] bytes =
        input.format() == Format.TEXT
            ? new ModuleText(input.parts(), content).restore()
            : SplitBinary.restore(content.list(input.parts()), content);
    Hash hash = content.digest().hash(bytes);
    if (!hash.equals(input.hash())) {
      throw new IllegalStateException(input.path() + " came back as " + hash.abbreviated());
    }
    return bytes;
  }

  /** Writes the file at a path, whole or not at all. */
  public void restore(StoredInput input, Path file) throws IOException {
    StagedOutputs.requireFree(List.of(file), List.of());
    try (StagedOutputs outputs = new StagedOutputs()) {
      byte[] bytes = restore(input);
      outputs.write(file, bytes, bytes.length);
      outputs.publish();
    }
  }
}
