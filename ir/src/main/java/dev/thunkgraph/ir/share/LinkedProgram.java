package dev.thunkgraph.ir.share;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.ir.hash.CallGraphHasher;
import dev.thunkgraph.ir.hash.CanonicalHasher;
import dev.thunkgraph.ir.hash.FunctionListing;
import dev.thunkgraph.ir.hash.IntStack;
import dev.thunkgraph.ir.hash.Linkage;
import dev.thunkgraph.ir.hash.ModuleSummary;
import dev.thunkgraph.ir.hash.Symbol;
import dev.thunkgraph.ir.hash.Trait;
import dev.thunkgraph.ir.text.LlvmNames;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * Resolves the symbols of a set of modules as a linker would, and computes the final hash of every
 * function, its callees included.
 */
final class LinkedProgram {
  /** Under {@code --wrap=f}, the linker sends other modules' calls of f to {@code __wrap_f}. */
  private static final String WRAP = "__wrap_";

  final List<ModuleSummary> modules;
  final SharingRules rules;

  /** For each module, in the order of its symbols. */
  final SymbolMention[][] mentions;

  final List<LinkSymbol> symbols = new ArrayList<>();
  private final Map<String, LinkSymbol> exported;
  private final CanonicalHasher hasher = new CanonicalHasher();
  private final IntStack calls = new IntStack();
  private final Hash[] hashes;

  LinkedProgram(List<ModuleSummary> modules, SharingRules rules) {
    this.modules = modules;
    this.rules = rules;
    mentions = new SymbolMention[modules.size()][];
    int count = 0;
    for (ModuleSummary module : modules) {
      count += module.symbols().size();
    }
    exported = new HashMap<>(count);
    for (int module = 0; module < mentions.length; module++) {
      gather(module);
    }
    for (LinkSymbol wrapper : symbols) {
      LinkSymbol wrapped =
          wrapper.name.startsWith(WRAP)
              ? exported.get(wrapper.name.substring(WRAP.length()))
              : null;
      if (wrapped != null) {
        wrapped.anchor();
      }
    }
    for (String name : rules.outside()) {
      // A leading 1 tells LLVM not to mangle a name.
      LinkSymbol symbol = exported.getOrDefault(name, exported.get("\1" + name));
      if (symbol != null && symbol.defined) {
        symbol.anchor();
      }
    }
    for (LinkSymbol symbol : symbols) {
      symbol.resolve(rules);
    }
    hashes = hashFunctions();
  }

  private void gather(int module) {
    List<Symbol> own = modules.get(module).symbols();
    mentions[module] = new SymbolMention[own.size()];
    for (int i = 0; i < own.size(); i++) {
      Symbol symbol = own.get(i);
      boolean local = symbol.linkage() == Linkage.LOCAL || symbol.name().startsWith("\0");
      LinkSymbol target = local ? null : exported.get(symbol.name());
      if (target == null) {
        target = new LinkSymbol(symbol.name());
        symbols.add(target);
        if (!local) {
          exported.put(symbol.name(), target);
        }
      }
      mentions[module][i] = new SymbolMention(module, symbol, target);
      target.add(mentions[module][i]);
    }
  }

  private Hash[] hashFunctions() {
    List<SymbolMention> nodes = new ArrayList<>();
    for (SymbolMention[] module : mentions) {
      for (SymbolMention mention : module) {
        if (mention.symbol.code() != null && mention.original == null) {
          mention.node = nodes.size();
          nodes.add(mention);
        }
      }
    }
    Hash[] own = new Hash[nodes.size()];
    int[][] callees = new int[own.length][];
    for (SymbolMention function : nodes) {
      hasher.add(function.code().own());
      if (rules.optimised()) {
        hasher.add(function.code().hints());
      }
      for (int callee : function.code().callees()) {
        addCall(function, callee);
      }
      own[function.node] = hasher.finish();
      callees[function.node] = calls.drain();
    }
    return CallGraphHasher.hash(own, callees);
  }

  /** A callee counts by its content only if every call of it is sure to run the shared body. */
  private void addCall(SymbolMention caller, int index) {
    SymbolMention callee = mentions[caller.module][index];
    LinkSymbol target = callee.target;
    SymbolMention body = callee == caller ? caller : target.body;
    if (body != null && !target.has(Trait.REPLACEABLE)) {
      hasher.add(0);
      calls.add(body.node);
    } else if (target.isLocal() || target.name.startsWith("\0")) {
      hasher.add(1);
      hasher.addUnicode(modules.get(caller.module).name()).add(index);
    } else {
      hasher.add(target.name);
      Hash signature = callee.symbol.signature();
      if (signature != null && (!target.defined || callee.symbol.has(Trait.ANCHORED))) {
        hasher.add(signature);
      } else if (runsOwnCopy(callee)) {
        hasher.add(2);
        calls.add(nodeOf(callee));
      }
    }
  }

  /** Whether a call may be inlined from its module's copy, which another's need not equal. */
  private static boolean runsOwnCopy(SymbolMention callee) {
    return callee.symbol.code() != null
        && !(callee.needless && callee.linkage() == Linkage.AVAILABLE)
        && (!callee.target.has(Trait.REPLACEABLE) || callee.target.strongDefinitions > 1);
  }

  private static int nodeOf(SymbolMention definition) {
    return Objects.requireNonNullElse(definition.original, definition).node;
  }

  Hash hash(SymbolMention definition) {
    return hashes[nodeOf(definition)];
  }

  FunctionListing listing() {
    FunctionListing listing = new FunctionListing();
    for (SymbolMention[] module : mentions) {
      for (SymbolMention mention : module) {
        if (mention.symbol.code() != null) {
          String name = mention.symbol.name();
          listing.add(
              hash(mention),
              new FunctionListing.Entry(
                  mention.module,
                  name.startsWith("\0") ? name.substring(1) : name,
                  mention.code().size()));
        }
      }
    }
    return listing;
  }

  /** Why the modules cannot be linked into one program, if they cannot. */
  Optional<String> conflict() {
    for (LinkSymbol symbol : symbols) {
      if (symbol.strongDefinitions > 1) {
        List<String> definers =
            symbol.mentions.stream()
                .filter(m -> m.symbol.defined() && m.linkage() == Linkage.STRONG)
                .map(m -> modules.get(m.module).name())
                .toList();
        return Optional.of(
            definers.get(0)
                + " and "
                + definers.get(1)
                + " both define @"
                + LlvmNames.readable(symbol.name));
      }
    }
    return Optional.empty();
  }

  boolean exports(String name) {
    return exported.containsKey(name);
  }
}
