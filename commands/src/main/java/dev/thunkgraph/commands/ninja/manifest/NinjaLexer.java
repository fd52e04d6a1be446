package dev.thunkgraph.commands.ninja.manifest;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;

/** Reads the words, paths and values of a manifest or a dyndep file, one statement a line. */
final class NinjaLexer {
  private static final char END = '\0';

  /** Whether {@code $^} stands for a line break, which a manifest asks for by its version. */
  boolean hasLineBreakEscape;

  private final String file;
  private final String text;
  private int at;
  private int line = 1;

  NinjaLexer(String file, byte[] bytes) {
    this.file = file;
    this.text = new String(bytes, UTF_8);
  }

  /** The file and the line that is being read. */
  String place() {
    return file + ":" + line;
  }

  ManifestException error(String message) {
    return new ManifestException(place() + ": " + message);
  }

  /** Moves to the first word of the next statement; false at the end of the file. */
  boolean nextStatement() {
    while (true) {
      skipComments();
      int first = afterSpaces(at);
      if (first == text.length()) {
        return false;
      }
      if (lineEndAt(first) == 0) {
        if (first > at) {
          throw error("this line is indented, but follows no rule, build or pool statement");
        }
        return true;
      }
      passLineEnd(first);
    }
  }

  /** Moves to the name of the next variable of a block; false if the block has ended. */
  boolean nextIndented() {
    skipComments();
    int first = afterSpaces(at);
    if (first == at || first == text.length() || lineEndAt(first) > 0) {
      return false;
    }
    skipBlanks();
    return true;
  }

  String name(String expected) {
    int start = at;
    while (isNamePart(peek()) || peek() == '.') {
      at++;
    }
    if (at == start) {
      throw unexpected(expected);
    }
    String name = text.substring(start, at);
    skipBlanks();
    return name;
  }

  /** Passes a sign such as {@code ||}, if it is next. */
  boolean accept(String sign) {
    if (!text.startsWith(sign, at)
        || (sign.equals("|") && (charAt(at + 1) == '|' || charAt(at + 1) == '@'))) {
      return false;
    }
    at += sign.length();
    skipBlanks();
    return true;
  }

  void expect(String sign) {
    if (!accept(sign)) {
      throw unexpected("'" + sign + "'");
    }
  }

  void endLine() {
    if (lineEndAt(at) == 0) {
      throw unexpected("the end of the line");
    }
    passLineEnd(at);
  }

  /** The {@code = value} after a variable's name, up to the end of its line. */
  Unexpanded value() {
    expect("=");
    return read(false);
  }

  /** The paths up to the next sign or the end of the line. */
  List<Unexpanded> paths() {
    List<Unexpanded> paths = new ArrayList<>();
    for (Unexpanded path = read(true); !path.isEmpty(); path = read(true)) {
      paths.add(path);
      skipBlanks();
    }
    return paths;
  }

  /** The paths after a sign; none if that sign is not next. */
  List<Unexpanded> pathsAfter(String sign) {
    return accept(sign) ? paths() : List.of();
  }

  private Unexpanded read(boolean isPath) {
    List<String> parts = new ArrayList<>(1);
    String literal = readPlain(isPath);
    if (peek() == '$') {
      StringBuilder joined = new StringBuilder(literal);
      while (peek() == '$') {
        readEscape(joined, parts);
        joined.append(readPlain(isPath));
      }
      literal = joined.toString();
    }
    if (peek() == END || (peek() == '\r' && lineEndAt(at) == 0)) {
      throw unexpected("the end of the line");
    }
    parts.add(literal);
    return new Unexpanded(parts);
  }

  private String readPlain(boolean isPath) {
    int start = at;
    for (char c; (c = peek()) != '$' && c != '\n' && c != '\r' && c != END; at++) {
      if (isPath && (c == ' ' || c == ':' || c == '|')) {
        break;
      }
      if (c == '\uFFFD') {
        throw error("this line is not UTF-8");
      }
    }
    return text.substring(start, at);
  }

  private void readEscape(StringBuilder literal, List<String> parts) {
    char c = charAt(++at);
    if (c == '$' || c == ' ' || c == ':' || (c == '^' && hasLineBreakEscape)) {
      literal.append(c == '^' ? '\n' : c);
      at++;
    } else if (lineEndAt(at) > 0) {
      passLineEnd(at);
      at = afterSpaces(at);
    } else if (c == '^') {
      throw error("$^ needs 'ninja_required_version = 1.14' before it");
    } else {
      parts.add(literal.toString());
      parts.add(readVariable());
      literal.setLength(0);
    }
  }

  private String readVariable() {
    boolean hasBraces = peek() == '{';
    int start = hasBraces ? ++at : at;
    while (isNamePart(peek()) || (hasBraces && peek() == '.')) {
      at++;
    }
    if (at == start || (hasBraces && peek() != '}')) {
      throw error("this $ starts no variable: write $$ for a dollar sign");
    }
    return text.substring(start, hasBraces ? at++ : at);
  }

  private static boolean isNamePart(char c) {
    return c == '_' || c == '-' || (c < 128 && Character.isLetterOrDigit(c));
  }

  private void skipComments() {
    while (charAt(afterSpaces(at)) == '#') {
      int end = text.indexOf('\n', at);
      if (end < 0 && text.indexOf('\r', at) >= 0) {
        throw error("lines must end with a line feed, not a lone carriage return");
      }
      at = end < 0 ? text.length() : end + 1;
      line++;
    }
  }

  /** Passes spaces, and line breaks that are escaped. */
  private void skipBlanks() {
    for (at = afterSpaces(at); peek() == '$' && lineEndAt(at + 1) > 0; at = afterSpaces(at)) {
      passLineEnd(at + 1);
    }
  }

  private int afterSpaces(int from) {
    int next = from;
    while (charAt(next) == ' ') {
      next++;
    }
    return next;
  }

  /** The length of the line break at an index; 0 if there is none. */
  private int lineEndAt(int index) {
    return charAt(index) == '\n' ? 1 : text.startsWith("\r\n", index) ? 2 : 0;
  }

  private void passLineEnd(int index) {
    at = index + lineEndAt(index);
    line++;
  }

  private char peek() {
    return charAt(at);
  }

  private char charAt(int index) {
    return index < text.length() ? text.charAt(index) : END;
  }

  ManifestException unexpected(String expected) {
    String found =
        switch (peek()) {
          case END ->
              at < text.length()
                  ? "a NUL character"
                  : "the end of the file: its last line needs a line break too";
          case '\n', '\r' -> lineEndAt(at) > 0 ? "the end of the line" : "a lone carriage return";
          case '\t' -> "a tab: ninja takes only spaces";
          case '\uFEFF' -> "a byte order mark, which ninja does not take";
          case '\uFFFD' -> "a byte that is not UTF-8";
          default -> "'" + Character.toString(text.codePointAt(at)) + "'";
        };
    return error("expected " + expected + ", but found " + found);
  }
}
