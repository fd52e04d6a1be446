package dev.thunkgraph.ir.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;

/**
 * Quotes and unquotes LLVM identifiers. None of the names here includes its sigil, such as
 * {@code @} or {@code %}.
 */
public final class LlvmNames {
  private static final boolean[] PLAIN = new boolean[256];

  static {
    for (char c = 0; c < 128; c++) {
      PLAIN[c] = Character.isLetterOrDigit(c) || "-$._".indexOf(c) >= 0;
    }
  }

  private LlvmNames() {}

  /** Whether a name may hold this byte without quotes. */
  static boolean isPlain(int b) {
    return PLAIN[b & 0xFF];
  }

  public static boolean isNumber(String spelled) {
    for (int i = 0; i < spelled.length(); i++) {
      if (spelled.charAt(i) < '0' || spelled.charAt(i) > '9') {
        return false;
      }
    }
    return !spelled.isEmpty();
  }

  /** Without quotes and escapes, as the linker sees it. */
  public static String unquote(String spelled) {
    if (!spelled.startsWith("\"")) {
      return spelled;
    }
    int end = spelled.length() - 1;
    StringBuilder name = new StringBuilder(end);
    for (int i = 1; i < end; i++) {
      char c = spelled.charAt(i);
      if (c == '\\' && spelled.charAt(i + 1) == '\\') {
        i++;
      } else if (c == '\\'
          && HexFormat.isHexDigit(spelled.charAt(i + 1))
          && HexFormat.isHexDigit(spelled.charAt(i + 2))) {
        c = (char) HexFormat.fromHexDigits(spelled, i + 1, i + 3);
        i += 2;
      }
      name.append(c);
    }
    return name.toString();
  }

  /** As it must be written in a module. */
  public static String quote(String name) {
    boolean plain = !name.isEmpty() && !Character.isDigit(name.charAt(0));
    for (int i = 0; plain && i < name.length(); i++) {
      plain = isPlain(name.charAt(i));
    }
    if (plain) {
      return name;
    }
    StringBuilder spelled = new StringBuilder("\"");
    for (int i = 0; i < name.length(); i++) {
      char c = name.charAt(i);
      if (c < ' ' || c > '~' || c == '"' || c == '\\') {
        spelled.append('\\').append(HexFormat.of().withUpperCase().toHexDigits((byte) c));
      } else {
        spelled.append(c);
      }
    }
    return spelled.append('"').toString();
  }

  /** Decodes a name's bytes as UTF-8, for messages. */
  public static String readable(String name) {
    return new String(name.getBytes(ISO_8859_1), UTF_8);
  }
}
