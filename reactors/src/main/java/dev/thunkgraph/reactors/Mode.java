package dev.thunkgraph.reactors;

/**
 * A mode of a reactor class: a group of declarations that is active only at times. While it is
 * inactive, time stands still for its timers, actions and children.
 */
public final class Mode extends Scope {
  /** Stands for the part of a reactor that is outside its modes. */
  static final int NONE = -1;

  final String name;
  final int index;
  private final ReactorClass owner;

  /** Whether any reaction enters it by history. */
  boolean isResumed;

  Mode(ReactorClass owner, String name, int index) {
    this.owner = owner;
    this.name = name;
    this.index = index;
  }

  @Override
  ReactorClass owner() {
    return owner;
  }

  @Override
  int modeIndex() {
    return index;
  }

  public String name() {
    return name;
  }

  @Override
  public String toString() {
    return name;
  }
}
