package dev.thunkgraph.ir.hash;

import dev.thunkgraph.ir.text.FunctionHeader;
import dev.thunkgraph.ir.text.Token;
import java.util.List;
import java.util.Set;

/**
 * Derives the {@link Trait}s of a function from the attributes and calling convention in its
 * header.
 */
final class AttributeTraits {
  /**
   * Attributes of functions that are known by name or address, or that have no ordinary stack
   * frame.
   */
  private static final Set<String> ANCHORING =
      Set.of(
          "naked",
          "returns_twice",
          "presplitcoroutine",
          "addrspace",
          "\"coroutine.presplit\"",
          "\"instrument-function-entry\"",
          "\"instrument-function-entry-inlined\"",
          "\"instrument-function-exit\"",
          "\"instrument-function-exit-inlined\"",
          "\"function-instrument\"",
          "\"fentry-call\"",
          "\"patchable-function\"",
          "\"patchable-function-entry\"",
          "\"interrupt\"",
          "\"kernel\"",
          "\"thunk\"",
          "\"dontcall-error\"",
          "\"dontcall-warn\"",
          "\"wasm-export-name\"");

  private static final Set<String> UNFORWARDABLE =
      Set.of("gc", "prefix", "prologue", "inalloca", "preallocated", "...");

  private static final Set<String> ORDINARY_CONVENTIONS = Set.of("ccc", "fastcc", "coldcc");

  /** Attributes that may promise the optimiser more than the callee's body guarantees. */
  private static final Set<String> PROMISES =
      Set.of(
          ("memory readnone readonly writeonly argmemonly inaccessiblememonly noreturn willreturn"
                  + " inaccessiblemem_or_argmemonly speculatable allocsize allockind")
              .split(" ", -1));

  private AttributeTraits() {}

  /** Whether a declaration's attributes hold for that name alone, and not for an equal body. */
  static boolean bindToName(List<Token> attributes) {
    for (Token token : attributes) {
      if (token.name() < 0
          && (PROMISES.contains(token.text()) || ANCHORING.contains(token.text()))) {
        return true;
      }
    }
    return false;
  }

  static int traitsOf(List<Token> attributes) {
    int traits = 0;
    for (Token token : attributes) {
      traits |= Trait.ANCHORED.when(token.name() < 0 && ANCHORING.contains(token.text()));
      traits |= Trait.ALWAYS_INLINED.when(token.is("alwaysinline"));
    }
    return traits;
  }

  static int traitsOf(FunctionHeader header) {
    int traits =
        traitsOf(header.attributes())
            | unforwardable(header.suffix())
            | Trait.UNNAMED_ADDRESS.when(header.has("unnamed_addr"))
            | Trait.LOCALLY_UNNAMED_ADDRESS.when(header.has("local_unnamed_addr"));
    for (List<Token> parameter : header.parameters()) {
      traits |= unforwardable(parameter);
    }
    String first = header.result().get(0).text();
    boolean convention = first.startsWith("cc") || first.endsWith("cc") || first.contains("_");
    return traits
        | Trait.UNFORWARDABLE.when(
            convention
                && header.result().size() > 1
                && !ORDINARY_CONVENTIONS.contains(first)
                && !first.startsWith("dereferenceable"))
        | Trait.ANCHORED.when(first.endsWith("_kernel") || first.endsWith("intrcc"));
  }

  private static int unforwardable(List<Token> tokens) {
    int traits = 0;
    for (Token token : tokens) {
      traits |= Trait.UNFORWARDABLE.when(token.name() < 0 && UNFORWARDABLE.contains(token.text()));
    }
    return traits;
  }
}
