package dev.thunkgraph.ir.hash;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.ir.text.Entity;
import dev.thunkgraph.ir.text.Entity.Form;
import dev.thunkgraph.ir.text.Kind;
import dev.thunkgraph.ir.text.Lexer;
import dev.thunkgraph.ir.text.Token;
import java.util.HashMap;
import java.util.Map;

/**
 * Hashes the metadata of hints. A loop or an alias scope is a distinct node that means something
 * only within its function, so such nodes are numbered afresh for each.
 */
final class Hints {
  private final Scope scope;
  private final Surroundings surroundings;
  private final Map<Integer, Hash> plain = new HashMap<>();
  private Map<Integer, Hash> inFunction = new HashMap<>();
  private int numberedReads;
  private int depth;

  Hints(Scope scope, Surroundings surroundings) {
    this.scope = scope;
    this.surroundings = surroundings;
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
    if (node == null || depth == Surroundings.MAX_DEPTH) {
      return new Canon().add(surroundings.module()).add(name).finish();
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
    Canon canon = new Canon();
    Lexer lexer = scope.module.outline(node);
    lexer.next();
    boolean distinct = false;
    for (Token token; (token = lexer.next()) != null; ) {
      if (token.startsWith("!DI")) {
        return new Canon().finish();
      }
      distinct |= token.is("distinct");
      if (token.kind() == Kind.METADATA) {
        canon.add(of(token.name()));
      } else if (token.kind().isGlobal()) {
        canon.add(surroundings.address(scope.global(token.name(), node)));
      } else {
        canon.add(token.name() < 0 ? token.text() : scope.module.name(token.name()));
      }
    }
    if (distinct) {
      numberedReads++;
      canon.add(number);
    }
    return canon.finish();
  }
}
