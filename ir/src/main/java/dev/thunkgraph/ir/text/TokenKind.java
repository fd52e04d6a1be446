package dev.thunkgraph.ir.text;

/** The kind of a token of LLVM text. The first eight kinds become holes in a template. */
@SuppressWarnings("EnumOrdinal")
public enum TokenKind {
  /** A value, a block or a type. */
  LOCAL("%"),
  /** A block's name where the block starts. */
  LABEL(""),
  /** A global that a parenthesis follows. */
  CALLEE("@"),
  /** Any other global. */
  ADDRESS("@"),
  ATTRIBUTES("#"),
  METADATA("!"),
  COMDAT("$"),
  /** With the blanks before it. */
  COMMENT(""),
  /** A keyword, a number, an intrinsic, or a kind of metadata such as {@code !dbg}. */
  WORD(""),
  STRING(""),
  PUNCTUATION("");

  /** A hole in a template is a NUL, then its number and kind as one varint. */
  static final int BITS = 3;

  private static final TokenKind[] ALL = values();

  final String sigil;

  TokenKind(String sigil) {
    this.sigil = sigil;
  }

  static TokenKind ofHole(int hole) {
    return ALL[hole & ((1 << BITS) - 1)];
  }

  int hole(int number) {
    return number << BITS | ordinal();
  }

  /** The kind that stands for all that can name the same thing. */
  TokenKind namespace() {
    return this == LABEL ? LOCAL : this == CALLEE ? ADDRESS : this;
  }

  public boolean isGlobal() {
    return this == CALLEE || this == ADDRESS;
  }
}
