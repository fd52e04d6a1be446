package dev.thunkgraph.ir.share;

import dev.thunkgraph.ir.hash.Trait;
import dev.thunkgraph.ir.share.Edit.Fate;
import java.util.ArrayDeque;
import java.util.Deque;

/** Removes the functions that only removed bodies have called. */
final class Sweep {
  private Sweep() {}

  /** Before any body is shared: the symbols that only needless copies call, in any module. */
  static void symbols(Program program) {
    Deque<LinkSymbol> waiting = new ArrayDeque<>();
    for (LinkSymbol symbol : program.symbols) {
      symbol.unused = symbol.isDiscardable() && symbol.isOnlyCalled();
      if (!symbol.unused) {
        waiting.add(symbol);
      }
    }
    while (!waiting.isEmpty()) {
      for (Mention mention : waiting.pop().mentions) {
        if (mention.symbol.code() != null && !mention.needless) {
          for (int index : mention.code().callees()) {
            LinkSymbol callee = program.mentions[mention.module][index].target;
            if (callee.unused) {
              callee.unused = false;
              waiting.add(callee);
            }
          }
        }
      }
    }
    for (LinkSymbol symbol : program.symbols) {
      if (symbol.unused) {
        symbol.mentions.forEach(mention -> mention.edit().fate = Fate.REMOVE);
      }
    }
  }

  /** Afterwards: one module's own copies, whose callers now have their bodies in another. */
  static void copies(Mention[] module) {
    boolean[] reached = new boolean[module.length];
    Deque<Mention> waiting = new ArrayDeque<>();
    for (int i = 0; i < module.length; i++) {
      reached[i] = !isOnlyForItsCallers(module[i]);
      if (reached[i] && module[i].keepsBody()) {
        waiting.add(module[i]);
      }
    }
    while (!waiting.isEmpty()) {
      for (int callee : waiting.pop().code().callees()) {
        if (!reached[callee]) {
          reached[callee] = true;
          waiting.add(module[callee]);
        }
      }
    }
    for (int i = 0; i < module.length; i++) {
      if (!reached[i]) {
        module[i].edit().fate = Fate.REMOVE;
      }
    }
  }

  private static boolean isOnlyForItsCallers(Mention function) {
    return function.symbol.code() != null
        && function.edit == null
        && function.linkage().isDiscardable()
        && function.symbol.has(Trait.CALLED)
        && function.target.isOnlyCalled();
  }
}
