package dev.thunkgraph.ir.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.thunkgraph.ir.text.Entity.Form;
import org.jspecify.annotations.Nullable;

/**
 * Stateless scans over the raw bytes of an LLVM module, with which {@link ModuleSplitter} finds
 * where its top-level items start and end.
 */
final class Lookahead {
  private final byte[] text;

  Lookahead(byte[] text) {
    this.text = text;
  }

  /** The byte at a place, or 0 outside the text. */
  int at(int place) {
    return place >= 0 && place < text.length ? text[place] : 0;
  }

  boolean has(int place, String expected) {
    for (int i = 0; i < expected.length(); i++) {
      if (at(place + i) != (byte) expected.charAt(i)) {
        return false;
      }
    }
    return true;
  }

  static boolean isBlank(int b) {
    return b == ' ' || b == '\t' || b == '\r';
  }

  int skipBlanks(int from) {
    int place = from;
    while (isBlank(at(place))) {
      place++;
    }
    return place;
  }

  /** Skips white space and comments. */
  int skipTrivia(int from) {
    int place = skipBlanks(from);
    while (at(place) == '\n' || at(place) == ';') {
      place = skipBlanks(at(place) == ';' ? endOfLine(place) : place + 1);
    }
    return place;
  }

  /** LLVM ends a comment at a carriage return. A NUL ends one too, so that the caller meets it. */
  int endOfLine(int from) {
    int place = from;
    while (place < text.length && text[place] != '\n' && text[place] != '\r' && text[place] != 0) {
      place++;
    }
    return place;
  }

  int endOfWord(int from) {
    int place = from;
    while (place < text.length && LlvmNames.isPlain(text[place])) {
      place++;
    }
    return place;
  }

  /** After the quote that closes the one at {@code from}, or -1. LLVM escapes none with a quote. */
  int endOfString(int from) {
    int place = from + 1;
    while (place < text.length && text[place] != '"' && text[place] != 0) {
      place++;
    }
    return at(place) == '"' ? place + 1 : -1;
  }

  /** After the last byte before {@code place} that is not white space. */
  int trimBack(int place) {
    int end = place;
    while (isBlank(at(end - 1)) || at(end - 1) == '\n') {
      end--;
    }
    return end;
  }

  int lineEnds(int from, int to) {
    int count = 0;
    for (int place = from; place < to; place++) {
      count += text[place] == '\n' ? 1 : 0;
    }
    return count;
  }

  String word(int from) {
    return new String(text, from, Math.min(endOfWord(from) - from, 40), ISO_8859_1);
  }

  /** The entity that starts at a place, if one does. */
  @Nullable Form formAt(int place) {
    Form assigned =
        switch (at(place)) {
          case '@' -> Form.GLOBAL;
          case '%' -> Form.TYPE;
          case '$' -> Form.COMDAT;
          case '!' -> Form.METADATA;
          case '^' -> Form.SUMMARY;
          default -> null;
        };
    if (assigned != null) {
      int end = at(place + 1) == '"' ? endOfString(place + 1) : endOfWord(place + 1);
      return end > place + 1 && at(skipBlanks(end)) == '=' ? assigned : null;
    }
    return switch (word(place)) {
      case "define" -> Form.DEFINITION;
      case "declare" -> Form.DECLARATION;
      case "attributes" -> Form.ATTRIBUTES;
      case "source_filename" -> Form.SOURCE_FILENAME;
      case "uselistorder", "uselistorder_bb" -> Form.USE_LIST_ORDER;
      case "module" -> second(place).equals("asm") ? Form.ASSEMBLY : null;
      case "target" ->
          second(place).equals("triple") || second(place).equals("datalayout") ? Form.TARGET : null;
      default -> null;
    };
  }

  private String second(int place) {
    return word(skipBlanks(endOfWord(place)));
  }

  /** Whether an entity goes on after a line end or comment that is outside all brackets. */
  boolean continues(Form form, int place) {
    int last = at(trimBack(place) - 1);
    if (form == Form.DEFINITION && last == '}') {
      return false;
    }
    int next = skipTrivia(place);
    boolean open =
        form == Form.DEFINITION
            || last == ','
            || last == '='
            || isBlank(at(next - 1))
            || ",{[(<".indexOf(at(next)) >= 0;
    return open && next < text.length && formAt(next) == null;
  }
}
