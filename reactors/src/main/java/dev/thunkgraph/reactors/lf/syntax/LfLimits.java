package dev.thunkgraph.reactors.lf.syntax;

/**
 * The size limits of a {@code .lf} program. Each is far above what people write, and a program
 * beyond one is refused with its position.
 */
public final class LfLimits {
  public static final int FILE_BYTES = 4 << 20;
  public static final int OBJECT_BYTES = 256 << 20;
  public static final int FILES = 2_000;

  /** The depth of brackets outside Java, of imports, and of {@code extends}. */
  public static final int NESTING = 100;

  /** The depth of brackets in Java, which javac parses recursively. */
  static final int JAVA_NESTING = 500;

  /** The number of classes, with each specialisation counted. */
  public static final int CLASSES = 20_000;

  /** The members of all those classes, inherited ones included. */
  public static final int MEMBERS = 1_000_000;

  /** The names in one type, once its variables are replaced. */
  public static final int TYPE_SIZE = 100;

  static final int NAME_LENGTH = 200;

  /** The JVM's limit on a method's parameters, less those that generated code needs. */
  public static final int NAMES_IN_A_BODY = 250;

  private LfLimits() {}
}
