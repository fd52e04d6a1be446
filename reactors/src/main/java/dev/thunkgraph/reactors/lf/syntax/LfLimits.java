package dev.thunkgraph.reactors.lf.syntax;

/** How large a program may be. Each is far above what people write, and is refused at once. */
public final class LfLimits {
  public static final int FILE_BYTES = 4 << 20;
  public static final int OBJECT_BYTES = 256 << 20;
  public static final int FILES = 2_000;

  /** Of brackets outside Java, of imports, and of {@code extends}. */
  public static final int NESTING = 100;

  /** Of brackets in Java, by which the compiler recurses. */
  static final int JAVA_NESTING = 500;

  /** With each specialisation counted. */
  public static final int CLASSES = 20_000;

  /** Of all those classes, with what they inherit. */
  public static final int MEMBERS = 1_000_000;

  /** The names in one type, once its variables are replaced. */
  public static final int TYPE_SIZE = 100;

  static final int NAME_LENGTH = 200;

  /** What the JVM allows a method, less what generated code takes. */
  public static final int NAMES_IN_A_BODY = 250;

  private LfLimits() {}
}
