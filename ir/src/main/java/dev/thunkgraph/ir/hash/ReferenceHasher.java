package dev.thunkgraph.ir.hash;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.ir.text.Attachments;
import dev.thunkgraph.ir.text.Entity;
import dev.thunkgraph.ir.text.Entity.Form;
import dev.thunkgraph.ir.text.Token;
import dev.thunkgraph.ir.text.TokenKind;
import dev.thunkgraph.ir.text.Tokens;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;

/**
 * Hashes what a function refers to in its module: types, attribute groups, constants and metadata
 * by content, and other globals by identity. Anything that is local to the module, or nested too
 * deeply, gets a hash that nothing else has.
 */
final class ReferenceHasher {
  static final int MAX_DEPTH = 200;

  /** The module flags that change no function's behaviour. */
  private static final Set<String> IDLE_FLAGS =
      Set.of(
          "\"Dwarf Version\"",
          "\"Debug Info Version\"",
          "\"debug-info-assignment-tracking\"",
          "\"CodeView\"",
          "\"CG Profile\"",
          "\"ProfileSummary\"",
          "\"PIC Level\"",
          "\"PIE Level\"",
          "\"SemanticInterposition\"");

  private final ModuleScope scope;
  private final Hash module;
  private final IdentityHashMap<Entity, Hash> known = new IdentityHashMap<>();
  private final Hash environment;
  private boolean shared;
  private boolean executable;
  private boolean interposing;
  private int depth;

  ReferenceHasher(ModuleScope scope, String moduleName) {
    this.scope = scope;
    CanonicalHasher hasher = new CanonicalHasher();
    module = hasher.addUnicode(moduleName).finish();
    List<Hash> parts = new ArrayList<>();
    for (Entity entity : scope.nameless) {
      if (entity.form() == Form.TARGET) {
        parts.add(content(entity));
      } else if (entity.form() == Form.METADATA) {
        readFlags(scope.module.skeletonLexer(entity).rest(), parts);
      }
    }
    Collections.sort(parts);
    parts.forEach(hasher::add);
    environment = hasher.finish();
  }

  private void readFlags(List<Token> list, List<Hash> parts) {
    for (Token item : list.get(0).is("!llvm.module.flags") ? list : List.<Token>of()) {
      Entity flag =
          item.kind() == TokenKind.METADATA ? scope.find(Form.METADATA, item.name()) : null;
      if (flag != null) {
        List<Token> tokens = scope.module.skeletonLexer(flag).rest();
        String key =
            tokens.stream()
                .filter(t -> t.kind() == TokenKind.STRING)
                .map(Token::text)
                .findFirst()
                .orElse("");
        shared |= key.equals("\"PIC Level\"");
        executable |= key.equals("\"PIE Level\"");
        interposing |= key.equals("\"SemanticInterposition\"");
        if (!IDLE_FLAGS.contains(key)) {
          parts.add(content(flag));
        }
      }
    }
  }

  /** The target, and the module's flags. */
  Hash environment() {
    return environment;
  }

  /** Whether the loader may replace a function that is neither hidden nor protected. */
  boolean allowsPreemption() {
    return interposing || (shared && !executable);
  }

  Hash module() {
    return module;
  }

  Hash identity(ModuleGlobal global) {
    return new CanonicalHasher().add(module).add(global.index).finish();
  }

  Hash address(ModuleGlobal global) {
    if (global.address == null) {
      global.address =
          global.interchangeable
              ? content(global.entity)
              : global.isLocal()
                  ? identity(global)
                  : new CanonicalHasher()
                      .add(global.name)
                      .add(global.mayBeAbsent() ? 1 : 0)
                      .add(global.constant ? 1 : 0)
                      .finish();
    }
    return global.address;
  }

  /** The hash of a type, an attribute group or a node of metadata. */
  Hash content(Form form, int name) {
    Entity entity = scope.find(form, name);
    return entity == null
        ? new CanonicalHasher().add(module).add(scope.module.name(name)).finish()
        : content(entity);
  }

  Hash content(Entity entity) {
    Hash hash = known.get(entity);
    if (hash == null) {
      // A placeholder that a cyclic reference finds.
      hash = new CanonicalHasher().add(module).add("at").add(entity.line()).finish();
      known.put(entity, hash);
      List<Token> tokens = scope.module.skeletonLexer(entity).rest();
      int start = entity.form() == Form.TARGET ? 0 : Tokens.find(tokens, "=") + 1;
      start = entity.form() == Form.GLOBAL ? Tokens.find(tokens, "unnamed_addr") : start;
      Token first = Tokens.at(tokens, start);
      if (depth < MAX_DEPTH && !first.is("distinct") && !first.startsWith("!DI")) {
        depth++;
        hash = hash(tokens.subList(start, tokens.size()), entity);
        depth--;
        known.put(entity, hash);
      }
    }
    return hash;
  }

  private Hash hash(List<Token> tokens, Entity entity) {
    CanonicalHasher hasher = new CanonicalHasher();
    int at = 0;
    while (at < tokens.size()) {
      Token token = tokens.get(at);
      if (token.is(",") && Attachments.isDebug(tokens, at + 1)) {
        at += 3;
        continue;
      }
      hasher.add(token.text());
      switch (token.kind()) {
        case LOCAL -> {
          if (!Tokens.isPointee(tokens, at)) {
            hasher.add(content(Form.TYPE, token.name()));
          }
        }
        case ADDRESS, CALLEE -> hasher.add(address(scope.global(token.name(), entity)));
        case METADATA -> hasher.add(content(Form.METADATA, token.name()));
        case ATTRIBUTES -> hasher.add(content(Form.ATTRIBUTES, token.name()));
        case COMDAT -> hasher.add(content(Form.END, token.name()));
        default -> {}
      }
      at++;
    }
    return hasher.finish();
  }
}
