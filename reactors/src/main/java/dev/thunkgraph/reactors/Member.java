package dev.thunkgraph.reactors;

import org.jspecify.annotations.Nullable;

/** One child of a reactor: a declared one, one of a bank, or one that a mutation created. */
final class Member {
  /** The index of the main reactor, and of a reactor among its own children. */
  static final int SELF = -1;

  final int index;
  final String name;
  final Layout layout;
  final int mode;
  final int bankIndex;

  /** Null if a mutation created it. */
  final @Nullable Child declaration;

  /** Whether it can hold its parent's class, and so lives only until its mode is reset. */
  boolean isRecursive;

  Member(int index, String name, Layout layout, @Nullable Child declaration, int bankIndex) {
    this.index = index;
    this.name = name;
    this.layout = layout;
    this.mode = declaration == null ? Mode.NONE : declaration.mode;
    this.bankIndex = bankIndex;
    this.declaration = declaration;
  }

  /** One of its channels, as its parent names it. */
  String nameOf(int slot) {
    return name + "." + layout.nameOf(slot);
  }
}
