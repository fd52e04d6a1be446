package dev.thunkgraph.ir.share;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.ir.hash.Canon;
import dev.thunkgraph.ir.hash.Groups;
import dev.thunkgraph.ir.hash.Ints;
import dev.thunkgraph.ir.hash.Linkage;
import dev.thunkgraph.ir.hash.Listing;
import dev.thunkgraph.ir.hash.Summary;
import dev.thunkgraph.ir.hash.Symbol;
import dev.thunkgraph.ir.hash.Trait;
import dev.thunkgraph.ir.text.Names;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Modules with their symbols resolved, and the canonical hash of every function. */
final class Program {
  /** Under {@code --wrap=f}, the linker sends other modules' calls of f to {@code __wrap_f}. */
  private static final String WRAP = "__wrap_";

  final List<Summary> modules;

  /** For each module, in the order of its symbols. */
  final Mention[][] mentions;

  final List<LinkSymbol> symbols = new ArrayList<>();
  private final Map<String, LinkSymbol> exported;
  private final Canon canon = new Canon();
  private final Ints calls = new Ints();
  private final Hash[] hashes;

  Program(List<Summary> modules) {
    this.modules = modules;
    mentions = new Mention[modules.size()][];
    int count = 0;
    for (Summary module : modules) {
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
    for (LinkSymbol symbol : symbols) {
      symbol.resolve();
    }
    hashes = hashFunctions();
  }

  private void gather(int module) {
    List<Symbol> own = modules.get(module).symbols();
    mentions[module] = new Mention[own.size()];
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
      mentions[module][i] = new Mention(module, symbol, target);
      target.add(mentions[module][i]);
    }
  }

  private Hash[] hashFunctions() {
    List<Mention> nodes = new ArrayList<>();
    for (Mention[] module : mentions) {
      for (Mention mention : module) {
        if (mention.symbol.code() != null && mention.original == null) {
          mention.node = nodes.size();
          nodes.add(mention);
        }
      }
    }
    Hash[] own = new Hash[nodes.size()];
    int[][] callees = new int[own.length][];
    for (Mention function : nodes) {
      canon.add(function.code().own());
      for (int callee : function.code().callees()) {
        addCall(function, callee);
      }
      own[function.node] = canon.finish();
      callees[function.node] = calls.drain();
    }
    return Groups.hash(own, callees);
  }

  /** A callee counts by its content only if every call of it is sure to run the shared body. */
  private void addCall(Mention caller, int index) {
    Mention callee = mentions[caller.module][index];
    LinkSymbol target = callee.target;
    Mention body = callee == caller ? caller : target.body;
    if (body != null && !target.has(Trait.REPLACEABLE)) {
      canon.add(0);
      calls.add(body.node);
    } else if (target.isLocal() || target.name.startsWith("\0")) {
      canon.add(1);
      canon.addUnicode(modules.get(caller.module).name()).add(index);
    } else {
      canon.add(target.name);
      Hash signature = callee.symbol.signature();
      if (signature != null && (!target.defined || callee.symbol.has(Trait.ANCHORED))) {
        canon.add(signature);
      } else if (runsOwnCopy(callee)) {
        canon.add(2);
        calls.add(nodeOf(callee));
      }
    }
  }

  /** Whether a call may be inlined from its module's copy, which another's need not equal. */
  private static boolean runsOwnCopy(Mention callee) {
    return callee.symbol.code() != null
        && !(callee.needless && callee.linkage() == Linkage.AVAILABLE)
        && (!callee.target.has(Trait.REPLACEABLE) || callee.target.strongDefinitions > 1);
  }

  private static int nodeOf(Mention definition) {
    return Objects.requireNonNullElse(definition.original, definition).node;
  }

  Hash hash(Mention definition) {
    return hashes[nodeOf(definition)];
  }

  Listing listing() {
    Listing listing = new Listing();
    for (Mention[] module : mentions) {
      for (Mention mention : module) {
        if (mention.symbol.code() != null) {
          String name = mention.symbol.name();
          listing.add(
              hash(mention),
              new Listing.Entry(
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
                + Names.readable(symbol.name));
      }
    }
    return Optional.empty();
  }

  boolean exports(String name) {
    return exported.containsKey(name);
  }
}
