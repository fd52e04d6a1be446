package dev.thunkgraph.ir.hash;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.ir.text.Entity;
import dev.thunkgraph.ir.text.Entity.Form;
import dev.thunkgraph.ir.text.Lexer;
import dev.thunkgraph.ir.text.Token;
import dev.thunkgraph.ir.text.TokenKind;
import java.util.HashMap;
import java.util.Map;

/**
 * Hashes the metadata of optimisation hints, such as {@code !tbaa} and {@code !llvm.loop}. A loop
 * or an alias scope is a distinct node that has meaning only within its function, so such nodes are
 * numbered afresh for each function.
 */
final class HintHasher {
  private final ModuleScope scope;
  private final ReferenceHasher references;
  private final Map<Integer, Hash> plain = new HashMap<>();
  private Map<Integer, Hash> inFunction = new HashMap<>();
  private int numberedReads;
  private int depth;

  HintHasher(ModuleScope scope, ReferenceHasher references) {
    this.scope = scope;
    this.references = references;
  }

  void startFunction() {
    inFunction = inFunction.isEmpty() ? inFunction : new HashMap<>();
  }

  Hash of(int name) {
    Hash hash = plain.get(name);
    if (hash != null) {
      return hash;
    }
    hash = inFunction.get(name);
    if (hash != null) {
      numberedReads++;
      return hash;
    }
    Entity node = scope.find(Form.METADATA, name);
    if (node == null || depth == ReferenceHasher.MAX_DEPTH) {
      return new CanonicalHasher().add(references.module()).add(name).finish();
    }
    int number = inFunction.size();
    int readsBefore = numberedReads;
    inFunction.put(name, new Hash(number, 0, 0, 0));
    depth++;
    hash = read(node, number);
    depth--;
    inFunction.remove(name);
    (numberedReads == readsBefore ? plain : inFunction).put(name, hash);
    return hash;
  }

  private Hash read(Entity node, int number) {
    CanonicalHasher hasher = new CanonicalHasher();
    Lexer lexer = scope.module.skeletonLexer(node);
    lexer.next();
    boolean distinct = false;
    for (Token token; (token = lexer.next()) != null; ) {
      if (token.startsWith("!DI")) {
        return new CanonicalHasher().finish();
      }
      distinct |= token.is("distinct");
      if (token.kind() == TokenKind.METADATA) {
        hasher.add(of(token.name()));
      } else if (token.kind().isGlobal()) {
        hasher.add(references.address(scope.global(token.name(), node)));
      } else {
        hasher.add(token.name() < 0 ? token.text() : scope.module.name(token.name()));
      }
    }
    if (distinct) {
      numberedReads++;
      hasher.add(number);
    }
    return hasher.finish();
  }
}
