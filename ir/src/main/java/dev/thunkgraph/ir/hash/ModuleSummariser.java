package dev.thunkgraph.ir.hash;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.ir.hash.CanonicalForm.Role;
import dev.thunkgraph.ir.hash.Symbol.Code;
import dev.thunkgraph.ir.text.Entity;
import dev.thunkgraph.ir.text.Entity.Form;
import dev.thunkgraph.ir.text.LlvmNames;
import dev.thunkgraph.ir.text.MalformedException;
import dev.thunkgraph.ir.text.ModuleText;
import dev.thunkgraph.ir.text.Token;
import dev.thunkgraph.ir.text.TokenKind;
import dev.thunkgraph.ir.text.Tokens;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.IntUnaryOperator;

/**
 * Builds a {@link ModuleSummary}: hashes each function by combining its {@link CanonicalForm} with
 * the types, globals and attributes that its names refer to in this module.
 */
public final class ModuleSummariser {
  private static final int[] NONE = {};

  private final ModuleText module;
  private final ModuleScope scope;
  private final ReferenceHasher references;
  private final HintHasher hints;
  private final CanonicalHasher hasher = new CanonicalHasher();
  private final CanonicalHasher hinted = new CanonicalHasher();
  private final IntStack calls = new IntStack();

  // By the index of each function.
  private final Hash[] own;
  private final Hash[] ownHints;
  private final int[][] callees;

  private ModuleSummariser(ModuleScope scope, String name) {
    this.module = scope.module;
    this.scope = scope;
    references = new ReferenceHasher(scope, name);
    hints = new HintHasher(scope, references);
    own = new Hash[scope.globals.size()];
    ownHints = new Hash[own.length];
    callees = new int[own.length][];
  }

  /**
   * Summarises a module.
   *
   * @param shapes the canonical forms of its templates, by their numbers
   * @throws MalformedException with the line in the file
   */
  public static ModuleSummary summarise(
      String name, ModuleText module, List<CanonicalForm> shapes) {
    ModuleScope scope = new ModuleScope(module);
    GlobalClassifier.classify(scope, shapes);
    String source = "";
    for (Entity entity : scope.nameless) {
      source =
          entity.form() == Form.SOURCE_FILENAME
              ? Tokens.join(module.skeletonLexer(entity).rest())
              : source;
    }
    return new ModuleSummary(name, source, new ModuleSummariser(scope, name).symbols());
  }

  private List<Symbol> symbols() {
    for (ModuleGlobal global : scope.globals) {
      if (global.shape != null) {
        fill(global, global.shape);
      }
    }
    Hash[] local = hashWithinModule();
    List<Symbol> symbols = new ArrayList<>(own.length);
    for (ModuleGlobal global : scope.globals) {
      int i = global.index;
      boolean code = global.isDefinedFunction();
      symbols.add(
          new Symbol(
              global.name,
              global.entity.name(),
              global.linkage,
              global.defined,
              global.traits | Trait.REPLACEABLE.when(isReplaceable(global)),
              code
                  ? new Code(global.entity.size(), own[i], local[i], ownHints[i], callees[i])
                  : null,
              code ? null : own[i]));
    }
    return symbols;
  }

  private boolean isReplaceable(ModuleGlobal global) {
    if (!global.isDefinedFunction() || global.linkage != Linkage.STRONG) {
      return global.defined && global.linkage == Linkage.WEAK;
    }
    // Being dso_local binds only the calls in its own module.
    return references.allowsPreemption()
        && module.qualifiers(global.entity).stream()
            .noneMatch(word -> word.is("hidden") || word.is("protected"));
  }

  private void fill(ModuleGlobal function, CanonicalForm shape) {
    Entity entity = function.entity;
    IntUnaryOperator names = function.defined ? hole -> entity.holes()[hole] : name -> name;
    hasher.add(references.environment()).add(shape.code()).add(function.mayBeAbsent() ? 1 : 0);
    hinted.add(shape.hints());
    hints.startFunction();
    boolean implicit = false;
    int entry = -1;
    for (int slot : shape.slots()) {
      int name = names.applyAsInt(Role.hole(slot));
      switch (Role.of(slot)) {
        case TYPE -> implicit |= !fillType(function, name, true);
        case POINTEE -> implicit |= !fillType(function, name, false);
        case CALL, UNLOCATED_CALL -> fillCall(scope.global(name, entity));
        case ADDRESS -> hasher.add(references.address(scope.global(name, entity)));
        case ATTRIBUTES, OWN_ATTRIBUTES -> hasher.add(references.content(Form.ATTRIBUTES, name));
        case METADATA -> hasher.add(references.content(Form.METADATA, name));
        case HINT -> hinted.add(hints.of(name));
        case ENTRY -> {
          requireNumber(function, name);
          entry = name;
        }
      }
    }
    hasher.add(implicit && entry >= 0 ? module.name(entry) : "");
    fillLocals(shape, entity, implicit);
    if (Trait.NOT_UNDERSTOOD.in(function.traits)) {
      hasher.add(references.identity(function));
    } else if (Trait.HAS_ASSEMBLY.in(function.traits)) {
      hasher.add(references.module());
    }
    own[function.index] = hasher.finish();
    ownHints[function.index] = hinted.finish();
    callees[function.index] = calls.drain();
  }

  /**
   * Adds a type to the hash. Returns false if the name is no type, but the implicit number of a
   * value or block.
   */
  private boolean fillType(ModuleGlobal function, int name, boolean needsLayout) {
    Entity type = scope.find(Form.TYPE, name);
    if (type == null) {
      requireNumber(function, name);
      hasher.add(module.name(name));
    } else if (needsLayout) {
      hasher.add(references.content(type));
    }
    return type != null;
  }

  private void requireNumber(ModuleGlobal function, int name) {
    String spelled = module.name(name);
    if (LlvmNames.isNumber(spelled) || Trait.NOT_UNDERSTOOD.in(function.traits)) {
      return;
    }
    int line = -1;
    for (Token token : module.lexer(function.entity).rest()) {
      if (token.kind() == TokenKind.LOCAL || token.kind() == TokenKind.LABEL) {
        String other = token.text().substring(token.kind() == TokenKind.LOCAL ? 1 : 0);
        if (other.equals(spelled)) {
          line = line < 0 ? token.line() : line;
        } else if (LlvmNames.unquote(other).equals(LlvmNames.unquote(spelled))) {
          function.traits |= Trait.NOT_UNDERSTOOD.bit() | Trait.ANCHORED.bit();
          return;
        }
      }
    }
    throw new MalformedException(
        function.entity.line() + Math.max(0, line),
        "%" + LlvmNames.readable(spelled) + " is used but never defined");
  }

  private void fillCall(ModuleGlobal callee) {
    if (callee.isLocal() && !callee.isDefinedFunction()) {
      hasher.add(references.identity(callee));
    } else {
      hasher.add(0);
      calls.add(callee.index);
    }
  }

  /**
   * Adds the local names that matter. Implicit numbers depend on which other names are numbers, and
   * a name that is also a type's may stand for either.
   */
  private void fillLocals(CanonicalForm shape, Entity entity, boolean implicit) {
    for (int i = 0; i < shape.locals().length; i++) {
      int name = shape.locals()[i] == 0 ? -1 : entity.holes()[shape.locals()[i] - 1];
      if (implicit) {
        hasher.add(name < 0 ? "" : LlvmNames.isNumber(module.name(name)) ? module.name(name) : "%");
      }
      Entity type = name < 0 ? null : scope.find(Form.TYPE, name);
      if (type != null) {
        hasher.add(i).add(references.content(type));
      }
    }
  }

  private Hash[] hashWithinModule() {
    Hash[] labels = new Hash[own.length];
    int[][] edges = new int[own.length][];
    for (ModuleGlobal global : scope.globals) {
      int i = global.index;
      if (!global.isDefinedFunction()) {
        labels[i] = references.module();
        edges[i] = NONE;
        continue;
      }
      hasher.add(Objects.requireNonNull(own[i]));
      for (int index : callees[i]) {
        ModuleGlobal callee = scope.globals.get(index);
        if (callee.isLocal()) {
          hasher.add(0);
          calls.add(index);
        } else {
          hasher.add(callee.name);
        }
      }
      labels[i] = hasher.finish();
      edges[i] = calls.drain();
    }
    return CallGraphHasher.hash(labels, edges);
  }
}
