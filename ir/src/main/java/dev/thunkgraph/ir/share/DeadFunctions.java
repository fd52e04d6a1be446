package dev.thunkgraph.ir.share;

import dev.thunkgraph.ir.hash.Trait;
import dev.thunkgraph.ir.share.FunctionEdit.Disposition;
import java.util.ArrayDeque;
import java.util.Deque;

/** Marks for removal the inline and internal functions whose only callers have been removed. */
final class DeadFunctions {
  private DeadFunctions() {}

  /**
   * Runs before bodies are shared, and removes the symbols that only redundant copies call, in any
   * module.
   */
  static void removeUnusedSymbols(LinkedProgram program) {
    Deque<LinkSymbol> waiting = new ArrayDeque<>();
    for (LinkSymbol symbol : program.symbols) {
      symbol.unused = symbol.isDiscardable() && symbol.isOnlyCalled();
      if (!symbol.unused) {
        waiting.add(symbol);
      }
    }
    while (!waiting.isEmpty()) {
      for (SymbolMention mention : waiting.pop().mentions) {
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
        symbol.mentions.forEach(mention -> mention.edit().disposition = Disposition.REMOVE);
      }
    }
  }

  /**
   * Runs after bodies are shared, and removes one module's copies whose callers have moved to
   * another module.
   */
  static void removeUnusedCopies(SymbolMention[] module) {
    boolean[] reached = new boolean[module.length];
    Deque<SymbolMention> waiting = new ArrayDeque<>();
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
        module[i].edit().disposition = Disposition.REMOVE;
      }
    }
  }

  private static boolean isOnlyForItsCallers(SymbolMention function) {
    return function.symbol.code() != null
        && function.edit == null
        && function.linkage().isDiscardable()
        && function.symbol.has(Trait.CALLED)
        && function.target.isOnlyCalled();
  }
}
