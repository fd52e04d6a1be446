package dev.thunkgraph.reactors.plan;

import dev.thunkgraph.reactors.model.ChildModel;
import dev.thunkgraph.reactors.model.ModeModel;
import org.jspecify.annotations.Nullable;

/** One child of a reactor: a declared one, one of a bank, or one that a mutation created. */
public final class Member {
  /** The index of the main reactor, and of a reactor among its own children. */
  public static final int SELF = -1;

  public final int index;
  public final String name;
  public final ClassLayout layout;
  public final int mode;
  public final int bankIndex;

  /** Null if a mutation created it. */
  public final @Nullable ChildModel declaration;

  public Member(
      int index, String name, ClassLayout layout, @Nullable ChildModel declaration, int bankIndex) {
    this.index = index;
    this.name = name;
    this.layout = layout;
    this.mode = declaration == null ? ModeModel.NONE : declaration.mode();
    this.bankIndex = bankIndex;
    this.declaration = declaration;
  }

  /** One of its channels, as its parent names it. */
  public String nameOf(int slot) {
    return name + "." + layout.nameOf(slot);
  }
}
