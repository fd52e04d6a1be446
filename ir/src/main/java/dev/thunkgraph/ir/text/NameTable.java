package dev.thunkgraph.ir.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.thunkgraph.hashing.bytes.ByteWriter;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;

/**
 * The names that a {@link ModuleSplitter} has met, with where each is used and defined. It reports
 * names that are defined twice or never.
 */
final class NameTable {
  private final ByteInterner names = new ByteInterner();
  private byte[] uses = new byte[256];

  /** For each name and namespace: the line of its first use, or minus that of its definition. */
  private int[] lines = new int[uses.length << TokenKind.BITS];

  int add(byte[] text, int from, int to) {
    int name = names.intern(text, from, to);
    if (name == uses.length) {
      uses = Arrays.copyOf(uses, 2 * name);
      lines = Arrays.copyOf(lines, uses.length << TokenKind.BITS);
    }
    return name;
  }

  /** Adds one of the uses that {@link ModuleText#isUsed} tells of. */
  void mark(int name, int use) {
    uses[name] |= (byte) use;
  }

  void use(TokenKind kind, int name, int line) {
    int at = kind.namespace().hole(name);
    if (lines[at] == 0) {
      lines[at] = line;
    }
  }

  void define(TokenKind kind, int name, int line) {
    int at = kind.namespace().hole(name);
    if (lines[at] < 0) {
      throw new MalformedException(line, show(at) + " is already defined in line " + -lines[at]);
    }
    lines[at] = -line;
  }

  /** Finds a file that was cut between two entities. */
  void requireDefinitions() {
    Set<String> defined = null;
    int first = -1;
    for (int at = 0; at < names.count() << TokenKind.BITS; at++) {
      if (lines[at] > 0 && (first < 0 || lines[at] < lines[first])) {
        defined = defined == null ? definedNames() : defined;
        first = defined.contains(unquoted(at)) ? first : at;
      }
    }
    if (first >= 0) {
      throw new MalformedException(
          lines[first], show(first) + " is used but never defined: is the file cut short?");
    }
  }

  private Set<String> definedNames() {
    Set<String> defined = new HashSet<>();
    for (int at = 0; at < names.count() << TokenKind.BITS; at++) {
      if (lines[at] < 0) {
        defined.add(unquoted(at));
      }
    }
    return defined;
  }

  private String unquoted(int at) {
    return TokenKind.ofHole(at).sigil + LlvmNames.unquote(spelling(at));
  }

  private String show(int at) {
    return TokenKind.ofHole(at).sigil + LlvmNames.readable(spelling(at));
  }

  private String spelling(int at) {
    return new String(names.get(at >>> TokenKind.BITS), ISO_8859_1);
  }

  void write(ByteWriter out) {
    out.writeVarint(names.count());
    for (int name = 0; name < names.count(); name++) {
      out.writeByte(uses[name]);
      out.writeBytes(names.get(name));
    }
  }
}
