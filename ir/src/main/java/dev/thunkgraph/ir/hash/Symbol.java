package dev.thunkgraph.ir.hash;

import dev.thunkgraph.hashing.Hash;
import org.jspecify.annotations.Nullable;

/**
 * A function, variable or alias in a {@link ModuleSummary}.
 *
 * @param name as the linker sees it
 * @param number its number among the module's names
 * @param code null unless the module defines it as a function
 * @param signature for a declared function, the hash of what the declaration says
 */
public record Symbol(
    String name,
    int number,
    Linkage linkage,
    boolean defined,
    int traits,
    @Nullable Code code,
    @Nullable Hash signature) {

  /**
   * A function's definition.
   *
   * @param size its bytes in the file
   * @param own the hash of all but its callees and hints
   * @param local the same with its callees: the module's own by content, and others by name
   * @param callees for each call, the callee's index among the module's symbols
   */
  @SuppressWarnings("ArrayRecordComponent")
  public record Code(int size, Hash own, Hash local, Hash hints, int[] callees) {}

  public boolean has(Trait trait) {
    return trait.in(traits);
  }
}
