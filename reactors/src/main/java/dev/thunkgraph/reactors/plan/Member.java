package dev.thunkgraph.reactors.plan;

import dev.thunkgraph.reactors.model.ChildModel;
import dev.thunkgraph.reactors.model.ModeModel;
import org.jspecify.annotations.Nullable;

/**
 * The position of one child within its parent: its index, name and layout. The child is a declared
 * one, one of a bank, or one that a mutation created. A member holds no run-time state, so many
 * parents can share it.
 */
public final class Member {
  /** The index that stands for the reactor itself in an endpoint. The main reactor has it too. */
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

  /** The name of one of its channels, such as {@code worker.in[2]}. */
  public String nameOf(int slot) {
    return name + "." + layout.nameOf(slot);
  }
}
