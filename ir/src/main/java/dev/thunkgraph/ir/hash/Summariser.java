package dev.thunkgraph.ir.hash;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.ir.hash.Shape.Role;
import dev.thunkgraph.ir.hash.Symbol.Code;
import dev.thunkgraph.ir.text.Entity;
import dev.thunkgraph.ir.text.Entity.Form;
import dev.thunkgraph.ir.text.Kind;
import dev.thunkgraph.ir.text.MalformedException;
import dev.thunkgraph.ir.text.ModuleText;
import dev.thunkgraph.ir.text.Names;
import dev.thunkgraph.ir.text.Token;
import dev.thunkgraph.ir.text.Tokens;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.IntUnaryOperator;

/** Fills the shapes of a module's functions with what their names stand for. */
public final class Summariser {
  private static final int[] NONE = {};

  private final ModuleText module;
  private final Scope scope;
  private final Surroundings surroundings;
  private final Hints hints;
  private final Canon canon = new Canon();
  private final Canon hinted = new Canon();
  private final Ints calls = new Ints();

  // By the index of each function.
  private final Hash[] own;
  private final Hash[] ownHints;
  private final int[][] callees;

  private Summariser(Scope scope, String name) {
    this.module = scope.module;
    this.scope = scope;
    surroundings = new Surroundings(scope, name);
    hints = new Hints(scope, surroundings);
    own = new Hash[scope.globals.size()];
    ownHints = new Hash[own.length];
    callees = new int[own.length][];
  }

  /**
   * Summarises a module.
   *
   * @param shapes those of its templates, by their numbers
   * @throws MalformedException with the line in the file
   */
  public static Summary summarise(String name, ModuleText module, List<Shape> shapes) {
    Scope scope = new Scope(module);
    Classifier.classify(scope, shapes);
    String source = "";
    for (Entity entity : scope.nameless) {
      source =
          entity.form() == Form.SOURCE_FILENAME
              ? Tokens.join(module.outline(entity).rest())
              : source;
    }
    return new Summary(name, source, new Summariser(scope, name).symbols());
  }

  private List<Symbol> symbols() {
    for (Global global : scope.globals) {
      if (global.shape != null) {
        fill(global, global.shape);
      }
    }
    Hash[] local = hashWithinModule();
    List<Symbol> symbols = new ArrayList<>(own.length);
    for (Global global : scope.globals) {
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

  private boolean isReplaceable(Global global) {
    if (!global.isDefinedFunction() || global.linkage != Linkage.STRONG) {
      return global.defined && global.linkage == Linkage.WEAK;
    }
    // Being dso_local binds only the calls in its own module.
    return surroundings.allowsPreemption()
        && module.qualifiers(global.entity).stream()
            .noneMatch(word -> word.is("hidden") || word.is("protected"));
  }

  private void fill(Global function, Shape shape) {
    Entity entity = function.entity;
    IntUnaryOperator names = function.defined ? hole -> entity.holes()[hole] : name -> name;
    canon.add(surroundings.environment()).add(shape.code()).add(function.mayBeAbsent() ? 1 : 0);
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
        case ADDRESS -> canon.add(surroundings.address(scope.global(name, entity)));
        case ATTRIBUTES, OWN_ATTRIBUTES -> canon.add(surroundings.content(Form.ATTRIBUTES, name));
        case METADATA -> canon.add(surroundings.content(Form.METADATA, name));
        case HINT -> hinted.add(hints.of(name));
        case ENTRY -> {
          requireNumber(function, name);
          entry = name;
        }
      }
    }
    canon.add(implicit && entry >= 0 ? module.name(entry) : "");
    fillLocals(shape, entity, implicit);
    if (Trait.NOT_UNDERSTOOD.in(function.traits)) {
      canon.add(surroundings.identity(function));
    } else if (Trait.HAS_ASSEMBLY.in(function.traits)) {
      canon.add(surroundings.module());
    }
    own[function.index] = canon.finish();
    ownHints[function.index] = hinted.finish();
    callees[function.index] = calls.drain();
  }

  /** False if the name is no type, but that of a value or block which nothing names. */
  private boolean fillType(Global function, int name, boolean needsLayout) {
    Entity type = scope.find(Form.TYPE, name);
    if (type == null) {
      requireNumber(function, name);
      canon.add(module.name(name));
    } else if (needsLayout) {
      canon.add(surroundings.content(type));
    }
    return type != null;
  }

  private void requireNumber(Global function, int name) {
    String spelled = module.name(name);
    if (Names.isNumber(spelled) || Trait.NOT_UNDERSTOOD.in(function.traits)) {
      return;
    }
    int line = -1;
    for (Token token : module.lexer(function.entity).rest()) {
      if (token.kind() == Kind.LOCAL || token.kind() == Kind.LABEL) {
        String other = token.text().substring(token.kind() == Kind.LOCAL ? 1 : 0);
        if (other.equals(spelled)) {
          line = line < 0 ? token.line() : line;
        } else if (Names.unquote(other).equals(Names.unquote(spelled))) {
          function.traits |= Trait.NOT_UNDERSTOOD.bit() | Trait.ANCHORED.bit();
          return;
        }
      }
    }
    throw new MalformedException(
        function.entity.line() + Math.max(0, line),
        "%" + Names.readable(spelled) + " is used but never defined");
  }

  private void fillCall(Global callee) {
    if (callee.isLocal() && !callee.isDefinedFunction()) {
      canon.add(surroundings.identity(callee));
    } else {
      canon.add(0);
      calls.add(callee.index);
    }
  }

  /**
   * Where numbers are implied, they depend on which other names are numbers. And a name that is
   * also a type's may stand for either, so both count.
   */
  private void fillLocals(Shape shape, Entity entity, boolean implicit) {
    for (int i = 0; i < shape.locals().length; i++) {
      int name = shape.locals()[i] == 0 ? -1 : entity.holes()[shape.locals()[i] - 1];
      if (implicit) {
        canon.add(name < 0 ? "" : Names.isNumber(module.name(name)) ? module.name(name) : "%");
      }
      Entity type = name < 0 ? null : scope.find(Form.TYPE, name);
      if (type != null) {
        canon.add(i).add(surroundings.content(type));
      }
    }
  }

  private Hash[] hashWithinModule() {
    Hash[] labels = new Hash[own.length];
    int[][] edges = new int[own.length][];
    for (Global global : scope.globals) {
      int i = global.index;
      if (!global.isDefinedFunction()) {
        labels[i] = surroundings.module();
        edges[i] = NONE;
        continue;
      }
      canon.add(Objects.requireNonNull(own[i]));
      for (int index : callees[i]) {
        Global callee = scope.globals.get(index);
        if (callee.isLocal()) {
          canon.add(0);
          calls.add(index);
        } else {
          canon.add(callee.name);
        }
      }
      labels[i] = canon.finish();
      edges[i] = calls.drain();
    }
    return Groups.hash(labels, edges);
  }
}
