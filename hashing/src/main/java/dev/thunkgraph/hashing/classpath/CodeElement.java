package dev.thunkgraph.hashing.classpath;

import org.jspecify.annotations.Nullable;

/** A node in the graph of reachable code: a method, a field, or one aspect of a class. */
public final class CodeElement {
  public enum Kind {
    /** A class's name and supertypes. */
    TYPE,
    /** The methods that can be called on an instance through a supertype. */
    INSTANCE,
    /** What a library that uses reflection can find in a class. */
    MEMBERS,
    /** Those, and the static members that a program which reflects can find. */
    STATICS,
    /** What any code can call on an instance of a plain class that it is given as a value. */
    VALUE,
    METHOD,
    /**
     * A call into another organisation's class, which is resolved only if that is the program's.
     */
    CALL,
    FIELD
  }

  public final Kind kind;
  public final Class<?> type;
  public final String name;
  public final String descriptor;

  public CodeElement(Kind kind, Class<?> type) {
    this(kind, type, "", "");
  }

  public CodeElement(Kind kind, Class<?> type, String name, String descriptor) {
    this.kind = kind;
    this.type = type;
    this.name = name;
    this.descriptor = descriptor;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof CodeElement that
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
