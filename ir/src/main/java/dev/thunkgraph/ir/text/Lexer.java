package dev.thunkgraph.ir.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Splits stored LLVM text into tokens. The text is a template or part of a skeleton, so its names
 * are holes, and {@link ModuleSplitter} has already checked its brackets and strings.
 */
public final class Lexer {
  private static final String[] PUNCTUATION = new String[256];
  private static final boolean[] IN_WORD = new boolean[256];

  static {
    for (char c = 0; c < PUNCTUATION.length; c++) {
      PUNCTUATION[c] = String.valueOf(c).intern();
      IN_WORD[c] = LlvmNames.isPlain(c) || c == '+' || c == '\\';
    }
  }

  private final byte[] text;
  private final int end;
  private final @Nullable IntFunction<String> names;
  private int at;
  private int line;

  /**
   * {@code names} gives the spelling of each hole. If it is null, a name's text is its sigil alone.
   */
  public Lexer(byte[] text, int start, int end, @Nullable IntFunction<String> names) {
    this.text = text;
    this.at = start;
    this.end = end;
    this.names = names;
  }

  public List<Token> rest() {
    List<Token> tokens = new ArrayList<>(Math.min((end - at) / 3, 1 << 16) + 1);
    for (Token token; (token = next()) != null; ) {
      tokens.add(token);
    }
    return tokens;
  }

  /** Null at the end. Comments are left out. */
  public @Nullable Token next() {
    boolean spaced = false;
    while (at < end) {
      int start = at;
      byte b = text[at++];
      if (b == ' ') {
        spaced = true;
        continue;
      }
      if (b == 0) {
        int hole = readVarint();
        TokenKind kind = TokenKind.ofHole(hole);
        if (kind != TokenKind.COMMENT) {
          int name = hole >>> TokenKind.BITS;
          String spelled = names == null ? kind.sigil : kind.sigil.concat(names.apply(name));
          return new Token(kind, spelled, name, line, spaced);
        }
      } else if (b == '"') {
        int first = line;
        while (text[at++] != '"') {
          line += text[at - 1] == '\n' ? 1 : 0;
        }
        return new Token(TokenKind.STRING, from(start), -1, first, spaced);
      } else if (IN_WORD[b & 0xFF] || b == '!' || b == '#' || b == '@') {
        return new Token(TokenKind.WORD, readWord(start), -1, line, spaced);
      } else if (b == '\n') {
        line++;
      } else if (!Lookahead.isBlank(b)) {
        return new Token(TokenKind.PUNCTUATION, PUNCTUATION[b & 0xFF], -1, line, spaced);
      }
      spaced = true;
    }
    return null;
  }

  /** Whether no token follows on this line. */
  boolean isAtEndOfLine() {
    int place = at;
    int before = line;
    Token next = next();
    at = place;
    line = before;
    return next == null || next.line() > before;
  }

  private String readWord(int start) {
    byte[] bytes = text;
    int hash = bytes[start];
    int next = at;
    while (next < end && IN_WORD[bytes[next] & 0xFF]) {
      hash = 31 * hash + bytes[next++];
    }
    at = next;
    return WordCache.of(bytes, start, next, hash);
  }

  private String from(int start) {
    return new String(text, start, at - start, ISO_8859_1);
  }

  private int readVarint() {
    int value = 0;
    for (int shift = 0; ; shift += 7) {
      byte b = text[at++];
      value |= (b & 0x7F) << shift;
      if (b >= 0) {
        return value;
      }
    }
  }
}
