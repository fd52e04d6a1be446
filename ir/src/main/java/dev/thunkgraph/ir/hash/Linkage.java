package dev.thunkgraph.ir.hash;

import dev.thunkgraph.ir.text.Token;
import java.util.List;

/**
 * LLVM's linkage types, with those merged that sharing treats alike. The linker prefers an earlier
 * one to a later one.
 */
public enum Linkage {
  STRONG,
  /** {@code weak_odr}: all definitions of the name mean the same. */
  KEPT_ODR,
  /** {@code linkonce_odr}: the same, and whoever uses it has a copy. */
  DISCARDABLE_ODR,
  /** Any definition of the name may win, or none be there. */
  WEAK,
  /** A body to inline, whose code is elsewhere. */
  AVAILABLE,
  LOCAL;

  static Linkage of(List<Token> qualifiers) {
    return switch (qualifiers.isEmpty() ? "" : qualifiers.get(0).text()) {
      case "private", "internal" -> LOCAL;
      case "weak_odr" -> KEPT_ODR;
      case "linkonce_odr" -> DISCARDABLE_ODR;
      case "available_externally" -> AVAILABLE;
      case "weak", "linkonce", "common", "appending", "extern_weak" -> WEAK;
      default -> STRONG;
    };
  }

  public boolean isOdr() {
    return this == KEPT_ODR || this == DISCARDABLE_ODR;
  }

  /** Whether a definition may be removed once no input uses it. */
  public boolean isDiscardable() {
    return this == DISCARDABLE_ODR || this == AVAILABLE || this == LOCAL;
  }
}
