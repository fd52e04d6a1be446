package dev.thunkgraph.ir.link;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the template or generic that a function is a copy of, from its demangled name. */
public final class GenericNames {
  private static final Pattern RUST_HASH = Pattern.compile("::h\\p{XDigit}{16}.*");

  /** Parts of a name whose brackets and spaces are only text. */
  private static final Pattern LITERAL =
      Pattern.compile(
          "\\(anonymous namespace\\)|(non-)?virtual thunk to "
              + "|operator(\\(\\)|<=>|<<=?|>>=?|->\\*?|[<>]=?| \\w+)");

  private GenericNames() {}

  /** The name without template arguments, parameters and result. Empty if it is no template's. */
  public static Optional<String> of(String demangled) {
    Matcher hash = RUST_HASH.matcher(demangled);
    boolean rust = hash.find();
    String name = rust ? unescape(demangled.substring(0, hash.start())) : demangled;
    StringBuilder bare = new StringBuilder();
    Matcher literal = LITERAL.matcher(name);
    boolean inPath = name.startsWith("<");
    for (int at = 0; at < name.length(); ) {
      char c = name.charAt(at);
      if (literal.region(at, name.length()).lookingAt()) {
        bare.append(literal.group());
        at = literal.end();
      } else if (c == '<' && at > 0) {
        bare.append("<>");
        at = after(name, at);
      } else if (c == '(' && !inPath) {
        // Only a lambda or a local class can follow the parameters.
        at = after(name, at);
        at += name.startsWith(" const::", at) ? " const".length() : 0;
        boolean goesOn = name.startsWith("::", at) || bare.toString().endsWith("decltype");
        at = goesOn ? at : name.length();
      } else {
        inPath &= c != '>';
        bare.append(c);
        bare.setLength(c == ' ' && !inPath ? 0 : bare.length());
        at++;
      }
    }
    return rust || bare.indexOf("<>") >= 0 ? Optional.of(bare.toString()) : Optional.empty();
  }

  /** The index after the bracket that closes the one at {@code start}. */
  private static int after(String name, int start) {
    char open = name.charAt(start);
    char close = open == '(' ? ')' : '>';
    int depth = 0;
    int at = start;
    do {
      char c = name.charAt(at++);
      depth += c == open ? 1 : c == close && !name.startsWith("->", at - 2) ? -1 : 0;
    } while (depth > 0 && at < name.length());
    return at;
  }

  /** Undoes the escapes of rustc's legacy mangling, which a demangler for C++ leaves. */
  private static String unescape(String name) {
    String plain =
        name.replaceFirst("^_\\$", "\\$")
            .replace("::_$", "::$")
            .replace("..", "::")
            .replace("$LT$", "<")
            .replace("$GT$", ">")
            .replace("$LP$", "(")
            .replace("$RP$", ")")
            .replace("$RF$", "&")
            .replace("$BP$", "*")
            .replace("$C$", ",");
    return Pattern.compile("\\$u(\\p{XDigit}{2})\\$")
        .matcher(plain)
        .replaceAll(
            code ->
                Matcher.quoteReplacement(Character.toString(Integer.parseInt(code.group(1), 16))));
  }
}
