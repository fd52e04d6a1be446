package dev.thunkgraph.hashing.encoding;

/** The first byte of each encoded value. These numbers are part of the store's format. */
public final class TypeTag {
  public static final int NULL = 0;
  static final int FALSE = 1;
  static final int TRUE = 2;
  static final int BYTE = 3;
  static final int SHORT = 4;
  static final int CHAR = 5;
  public static final int INT = 6;
  public static final int LONG = 7;
  static final int FLOAT = 8;
  static final int DOUBLE = 9;
  static final int STRING = 10;

  /** A string with an unpaired surrogate, which UTF-8 would turn into a question mark. */
  static final int UTF16 = 11;

  static final int BIG_INTEGER = 12;
  static final int BIG_DECIMAL = 13;
  public static final int TEXTUAL = 14;
  static final int ARRAY = 15;
  public static final int LIST = 16;
  static final int SET = 17;
  static final int MAP = 18;
  static final int ABSENT = 19;
  static final int PRESENT = 20;
  public static final int RECORD = 21;
  public static final int ENUM = 22;
  public static final int BLOB = 23;
  public static final int TREE = 24;

  /** The table of shapes that precedes a value with records or enums in it. */
  public static final int SHAPES = 25;

  /** In a key: the hash of a value that is too large to stand inline. */
  public static final int HASHED = 26;

  /** In a key: the fingerprint of the classes of the value that follows. */
  public static final int CODE = 27;

  /** As {@link #SET} and {@link #MAP}, with one of the {@link Comparators} before the count. */
  static final int SORTED_SET = 28;

  static final int SORTED_MAP = 29;

  /** The id of an adapter's shape, and the value that stands for the object. */
  static final int ADAPTED = 30;

  /**
   * Precedes a mutable object that occurs again. Such objects are numbered from 0 as they begin.
   */
  static final int SHARED = 31;

  /** The number of a {@link #SHARED} object, in the place of its later occurrence. */
  static final int REPEATED = 32;

  private TypeTag() {}
}
