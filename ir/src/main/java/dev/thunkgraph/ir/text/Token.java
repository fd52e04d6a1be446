package dev.thunkgraph.ir.text;

/**
 * One token of LLVM text.
 *
 * @param name for a name, the number of its hole; otherwise -1
 * @param line how many line ends come before it in its entity
 * @param spaced whether white space comes before it
 */
public record Token(TokenKind kind, String text, int name, int line, boolean spaced) {
  public static Token word(String text) {
    return new Token(TokenKind.WORD, text, -1, 0, true);
  }

  /** Whether this is that keyword or punctuation, and no name or string that reads the same. */
  public boolean is(String word) {
    return name < 0 && text.length() == word.length() && text.equals(word);
  }

  public boolean startsWith(String prefix) {
    return kind == TokenKind.WORD && text.startsWith(prefix);
  }

  /** 1 for an opening bracket, -1 for a closing one, and 0 for anything else. */
  public int nesting() {
    if (kind != TokenKind.PUNCTUATION) {
      return 0;
    }
    return switch (text.charAt(0)) {
      case '(', '[', '{', '<' -> 1;
      case ')', ']', '}', '>' -> -1;
      default -> 0;
    };
  }

  public Token withText(String other) {
    return new Token(kind, other, name, line, spaced);
  }
}
