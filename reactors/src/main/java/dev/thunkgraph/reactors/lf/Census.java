package dev.thunkgraph.reactors.lf;

import dev.thunkgraph.reactors.ProgramException;

/**
 * Counts the specialisations of a program, which a few generic classes can multiply without end.
 */
final class Census {
  private int classes;
  private long members;

  void addClass(Place usedAt) {
    if (++classes > Limits.CLASSES) {
      throw tooManyClasses(usedAt);
    }
  }

  void addMembers(int count, Place usedAt) {
    members += count;
    if (members > Limits.MEMBERS) {
      throw usedAt.error(
          "the classes of a program may have at most "
              + Limits.MEMBERS
              + " members between them, with inherited ones and each specialisation counted");
    }
  }

  static ProgramException tooManyClasses(Place usedAt) {
    return usedAt.error(
        "a program may have at most "
            + Limits.CLASSES
            + " classes, with each specialisation counted");
  }
}
