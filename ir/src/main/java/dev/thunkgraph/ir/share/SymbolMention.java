package dev.thunkgraph.ir.share;

import dev.thunkgraph.ir.hash.Linkage;
import dev.thunkgraph.ir.hash.Symbol;
import dev.thunkgraph.ir.hash.Symbol.Code;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One module's definition or declaration of a {@link LinkSymbol}. */
final class SymbolMention {
  final int module;
  final Symbol symbol;
  final LinkSymbol target;

  /** An earlier, equal definition of the same symbol. */
  @Nullable SymbolMention original;

  /** Whether it is a redundant definition, which a declaration can replace. */
  boolean needless;

  /** Its place in the call graph, if it defines a function. */
  int node = -1;

  @Nullable FunctionEdit edit;

  SymbolMention(int module, Symbol symbol, LinkSymbol target) {
    this.module = module;
    this.symbol = symbol;
    this.target = target;
  }

  Code code() {
    return Objects.requireNonNull(symbol.code());
  }

  Linkage linkage() {
    return symbol.linkage();
  }

  /** Whether its module still has its body, under its own name or the shared one. */
  boolean keepsBody() {
    return symbol.code() != null && (edit == null || edit.keepsBody());
  }

  FunctionEdit edit() {
    if (edit == null) {
      edit = new FunctionEdit(symbol.number());
    }
    return edit;
  }
}
