package dev.thunkgraph.ir.text;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Finds brackets, operands and types in a list of tokens. */
public final class Tokens {
  private static final Token NONE = new Token(TokenKind.WORD, "", -1, 0, false);
  private static final Set<String> TYPES =
      Set.of(
          "void ptr half bfloat float double fp128 x86_fp80 ppc_fp128 x86_mmx x86_amx label token metadata target"
              .split(" ", -1));

  private Tokens() {}

  /** The token at an index, or an empty word outside the list. */
  public static Token at(List<Token> tokens, int index) {
    return index >= 0 && index < tokens.size() ? tokens.get(index) : NONE;
  }

  /** The index after a token, or after all that it encloses if it is an opening bracket. */
  public static int skip(List<Token> tokens, int index) {
    int next = index;
    int depth = 0;
    do {
      depth += at(tokens, next++).nesting();
    } while (depth > 0 && next < tokens.size());
    return Math.min(next, tokens.size());
  }

  /** The first index of a word outside brackets, or -1. */
  public static int find(List<Token> tokens, String word) {
    for (int i = 0; i < tokens.size(); i = skip(tokens, i)) {
      if (tokens.get(i).is(word)) {
        return i;
      }
    }
    return -1;
  }

  /** The parts between commas that are outside brackets. */
  public static List<List<Token>> split(List<Token> tokens) {
    List<List<Token>> parts = new ArrayList<>();
    int start = 0;
    for (int i = 0; i < tokens.size(); i = skip(tokens, i)) {
      if (tokens.get(i).is(",")) {
        parts.add(tokens.subList(start, i));
        start = i + 1;
      }
    }
    if (start < tokens.size()) {
      parts.add(tokens.subList(start, tokens.size()));
    }
    return parts;
  }

  /** What the bracket at an index encloses. */
  public static List<Token> inside(List<Token> tokens, int open) {
    int end = skip(tokens, open) - 1;
    return end > open ? tokens.subList(open + 1, end) : List.of();
  }

  /** Where the first type starts, past any flags and attributes; the size if there is none. */
  public static int startOfType(List<Token> tokens) {
    int i = 0;
    while (i < tokens.size() && !startsType(tokens.get(i))) {
      i = skip(tokens, i);
    }
    return i;
  }

  public static int endOfType(List<Token> tokens, int start) {
    int i = skip(tokens, start);
    while (at(tokens, i).is("*") || at(tokens, i).is("addrspace") || at(tokens, i).is("(")) {
      i = skip(tokens, i);
    }
    return i;
  }

  public static List<Token> firstType(List<Token> tokens) {
    int start = startOfType(tokens);
    return tokens.subList(start, endOfType(tokens, start));
  }

  private static boolean startsType(Token token) {
    return token.kind() == TokenKind.LOCAL
        || (token.nesting() > 0 && !token.is("("))
        || (token.startsWith("i") && LlvmNames.isNumber(token.text().substring(1)))
        || (token.kind() == TokenKind.WORD && TYPES.contains(token.text()));
  }

  /** Whether the type that ends at an index is only pointed to, in LLVM's typed pointers. */
  public static boolean isPointee(List<Token> tokens, int index) {
    return at(tokens, index + 1).is("*") || at(tokens, index + 1).is("addrspace");
  }

  /** Whether a pair such as {@code !tbaa !7} starts at an index. */
  public static boolean isAttachment(List<Token> tokens, int index) {
    return index + 1 < tokens.size()
        && tokens.get(index + 1).kind() == TokenKind.METADATA
        && at(tokens, index).startsWith("!");
  }

  /** On one line. */
  public static String join(List<Token> tokens) {
    StringBuilder text = new StringBuilder();
    for (Token token : tokens) {
      text.append(token.spaced() && !text.isEmpty() ? " " : "").append(token.text());
    }
    return text.toString();
  }
}
