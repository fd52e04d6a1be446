package dev.thunkgraph.hashing.text;

import java.util.HexFormat;

/** Escapes control characters, so that stored text is safe to print on a terminal. */
public final class ControlCharacters {
  private ControlCharacters() {}

  public static String escaped(String text) {
    StringBuilder out = new StringBuilder(text.length());
    for (int i = 0; i < text.length(); i++) {
      appendEscaped(text.charAt(i), out);
    }
    return out.toString();
  }

  public static void appendEscaped(char next, StringBuilder out) {
    if (next == '\n') {
      out.append("\\n");
    } else if (Character.isISOControl(next)) {
      out.append("\\u").append(HexFormat.of().toHexDigits(next));
    } else {
      out.append(next);
    }
  }
}
