package dev.thunkgraph.hashing.code;

import org.jspecify.annotations.Nullable;

/** Something that code can reach. */
final class Target {
  enum Kind {
    /** A class's name and supertypes. */
    TYPE,
    /** The methods that can be called on an instance through a supertype. */
    INSTANCE,
    /** What a library that uses reflection can find in a class. */
    MEMBERS,
    METHOD,
    FIELD,
    /** The statements of a static initialiser that mention one field. */
    INITIALISER,
    /** The statements of a static initialiser that concern more than the class's fields. */
    EFFECTS,
    /** A method that helped to set up the object in a static field. */
    SETUP,
    /** A method that decides whether a setup runs. What else it calls does not count. */
    CALLER
  }

  final Kind kind;
  final Class<?> type;
  final String name;
  final String descriptor;

  Target(Kind kind, Class<?> type) {
    this(kind, type, "", "");
  }

  Target(Kind kind, Class<?> type, String name, String descriptor) {
    this.kind = kind;
    this.type = type;
    this.name = name;
    this.descriptor = descriptor;
  }

  Target as(Kind other) {
    return new Target(other, type, name, descriptor);
  }

  /** Whether its code runs ahead of the function, and not as a part of it. */
  boolean runsBefore() {
    return kind == Kind.INITIALISER
        || kind == Kind.EFFECTS
        || kind == Kind.SETUP
        || kind == Kind.CALLER;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Target that
        && kind == that.kind
        && type == that.type
        && name.equals(that.name)
        && descriptor.equals(that.descriptor);
  }

  @Override
  public int hashCode() {
    return ((kind.hashCode() * 31 + type.hashCode()) * 31 + name.hashCode()) * 31
        + descriptor.hashCode();
  }
}
