package dev.thunkgraph.ir.hash;

/**
 * A property of a function that decides whether and how its body can be shared. A set of traits is
 * held as the bits of an int.
 */
public enum Trait {
  /** It must not be changed or removed, and no reference to it may be redirected. */
  ANCHORED,
  /** Each module that calls it needs its own body. */
  ALWAYS_INLINED,
  /** It cannot be replaced by a forwarder, a function that only passes its arguments on. */
  UNFORWARDABLE,
  /** The linker or loader may put another function in its place. */
  REPLACEABLE,
  CALLED,
  ADDRESSED,
  /** An alias names it, which needs a definition in the same module. */
  ALIASED,
  /** The program may tell its address from that of an equal function. */
  ADDRESS_MATTERS,

  // The remaining traits are used only while a module is summarised.
  UNNAMED_ADDRESS,
  LOCALLY_UNNAMED_ADDRESS,
  IN_OWN_COMDAT,
  NOT_UNDERSTOOD,
  HAS_ASSEMBLY,
  ORDERS_USES,
  NAMED_BY_ASSEMBLY;

  @SuppressWarnings("EnumOrdinal")
  public int bit() {
    return 1 << ordinal();
  }

  public int when(boolean holds) {
    return holds ? bit() : 0;
  }

  public boolean in(int traits) {
    return (traits & bit()) != 0;
  }
}
