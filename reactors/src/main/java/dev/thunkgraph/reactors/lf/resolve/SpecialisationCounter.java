package dev.thunkgraph.reactors.lf.resolve;

import dev.thunkgraph.reactors.ProgramException;
import dev.thunkgraph.reactors.lf.syntax.LfLimits;
import dev.thunkgraph.reactors.lf.syntax.SourcePosition;

/**
 * Enforces the limits on the number of classes and members in a program. Without them, a few
 * generic classes could be specialised without end.
 */
public final class SpecialisationCounter {
  private int classes;
  private long members;

  void addClass(SourcePosition usedAt) {
    if (++classes > LfLimits.CLASSES) {
      throw tooManyClasses(usedAt);
    }
  }

  void addMembers(int count, SourcePosition usedAt) {
    members += count;
    if (members > LfLimits.MEMBERS) {
      throw usedAt.error(
          "the classes of a program may have at most "
              + LfLimits.MEMBERS
              + " members between them, with inherited ones and each specialisation counted");
    }
  }

  public static ProgramException tooManyClasses(SourcePosition usedAt) {
    return usedAt.error(
        "a program may have at most "
            + LfLimits.CLASSES
            + " classes, with each specialisation counted");
  }
}
