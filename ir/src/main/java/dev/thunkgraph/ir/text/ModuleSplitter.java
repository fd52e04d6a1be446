package dev.thunkgraph.ir.text;

import dev.thunkgraph.graph.Content;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import dev.thunkgraph.ir.text.Entity.Form;
import java.util.HashMap;
import java.util.Map;

/**
 * Splits the text of an LLVM module losslessly, in one pass, into the stored form that {@link
 * ModuleText} reads. Each function becomes a <em>template</em>: its text with numbered
 * <em>holes</em> in place of its names, so that copies under other names are the same blob.
 * Everything else, and the names that fill the holes, goes into one <em>skeleton</em>.
 */
public final class ModuleSplitter {
  public static final int MAX_BYTES = 1 << 30;
  public static final int MAX_NESTING = 1000;

  private static final boolean[] SPECIAL = new boolean[256];

  static {
    for (int b = 0; b < SPECIAL.length; b++) {
      SPECIAL[b] = (b < ' ' && b != '\t') || b > '~' || "\"%@#!$;:*()[]{}<>".indexOf(b) >= 0;
    }
  }

  private final byte[] text;
  private final Lookahead lookahead;
  private final NameTable names = new NameTable();
  private final ByteInterner templates = new ByteInterner();
  private final ByteWriter entities;
  private final ByteWriter template = new ByteWriter(1 << 12);
  private final HoleNumbering holes = new HoleNumbering();
  private final byte[] brackets = new byte[MAX_NESTING];
  private boolean typedPointers;
  private int at;
  private int line = 1;

  // About the entity that is being read.
  private Form form = Form.END;
  private int firstLine;
  private int depth;
  private int copied;
  private int continuesAt;
  private int ownName;
  private boolean named;
  private boolean pins;

  private ModuleSplitter(byte[] text) {
    this.text = text;
    this.lookahead = new Lookahead(text);
    this.entities = new ByteWriter(text.length / 8 + 64);
  }

  /**
   * Stores a module.
   *
   * @throws MalformedException with nothing stored, if it is cut short or is no LLVM text
   */
  public static Tree store(byte[] text, Content content) {
    ModuleSplitter splitter = new ModuleSplitter(text);
    splitter.split();
    ByteWriter skeleton = new ByteWriter(2 * splitter.entities.size());
    skeleton.writeByte(splitter.typedPointers ? 1 : 0);
    splitter.names.write(skeleton);
    skeleton.writeRaw(splitter.entities.array(), 0, splitter.entities.size());
    Map<String, TreeEntry> parts = new HashMap<>();
    parts.put(
        ModuleText.SKELETON, new TreeEntry.File(CompressedBlobs.put(skeleton, content), false));
    for (int body = 0; body < splitter.templates.count(); body++) {
      parts.put(
          Integer.toString(body),
          new TreeEntry.File(TemplateCache.put(splitter.templates.get(body), content), false));
    }
    return content.putTree(parts);
  }

  private void split() {
    do {
      readEntity();
    } while (form != Form.END);
    names.requireDefinitions();
  }

  @SuppressWarnings("EnumOrdinal")
  private void readEntity() {
    int lead = at;
    at = lookahead.skipTrivia(at == 0 && lookahead.has(0, ModuleText.BYTE_ORDER_MARK) ? 3 : at);
    line += lookahead.lineEnds(lead, at);
    form = formHere(lead == 0);
    int start = at;
    firstLine = line;
    ownName = -1;
    named = form == Form.METADATA && !Character.isDigit(lookahead.at(at + 1));
    pins =
        form == Form.METADATA
            || (lookahead.has(at, "@llvm.")
                && !lookahead.has(at + "@llvm.global_c".length(), "tors"));
    template.truncate(0);
    if (form == Form.DEFINITION) {
      do {
        at = lookahead.skipBlanks(lookahead.endOfWord(at));
      } while (FunctionHeader.isQualifier(lookahead.word(at)));
      holes.clear();
    }
    int rest = at;
    if (form != Form.END) {
      scan();
    }
    entities.writeByte(form.ordinal());
    entities.writeVarint(ownName + 1);
    entities.writeVarint(firstLine);
    entities.writeVarint(start - lead);
    entities.writeVarint(form == Form.DEFINITION ? rest - start : template.size());
    entities.writeRaw(text, lead, rest - lead);
    if (form == Form.DEFINITION) {
      entities.writeVarint(templates.intern(template.array(), 0, template.size()));
      entities.writeVarint(at - start);
      holes.write(entities);
    } else {
      entities.writeRaw(template.array(), 0, template.size());
    }
  }

  private Form formHere(boolean first) {
    if (at == text.length && !first) {
      return Form.END;
    }
    Form found = lookahead.formAt(at);
    if (found != null) {
      return found;
    }
    if (at == text.length) {
      throw new MalformedException(1, "the file holds no LLVM IR");
    }
    if (text[at] < ' ' || (lookahead.at(at + 1) == 0 && at + 1 < text.length)) {
      throw notText();
    }
    throw new MalformedException(
        line,
        "expected a definition, a declaration or another top-level item of LLVM IR, but found '"
            + (lookahead.word(at).isEmpty() ? (char) text[at] : lookahead.word(at))
            + "'");
  }

  private void scan() {
    copied = at;
    while (true) {
      int next = at;
      while (next < text.length && !SPECIAL[text[next] & 0xFF]) {
        next++;
      }
      at = next;
      if (next == text.length || !step(text[next])) {
        break;
      }
    }
    at = Math.max(copied, lookahead.trimBack(at));
    requireWhole();
    template.writeRaw(text, copied, at - copied);
  }

  /** Handles one special byte, and tells whether the entity goes on. */
  private boolean step(byte b) {
    switch (b) {
      case '\n', ';' -> {
        if (depth == 0 && at >= continuesAt) {
          if (!lookahead.continues(form, at)) {
            return false;
          }
          continuesAt = lookahead.skipTrivia(at);
        }
        if (b == ';') {
          int from = at;
          while (from > copied && Lookahead.isBlank(text[from - 1])) {
            from--;
          }
          hole(TokenKind.COMMENT, from, from, lookahead.endOfLine(at));
        } else {
          line++;
          at++;
        }
      }
      case '%', '@' -> hole(b == '%' ? TokenKind.LOCAL : TokenKind.ADDRESS);
      case '!', '#' -> {
        if (Character.isDigit(lookahead.at(at + 1))) {
          hole(b == '!' ? TokenKind.METADATA : TokenKind.ATTRIBUTES);
        } else {
          at++;
        }
      }
      case '$' -> {
        if (LlvmNames.isPlain(lookahead.at(at - 1)) || isInBody()) {
          at++;
        } else {
          hole(TokenKind.COMDAT);
        }
      }
      case '"' -> {
        int start = at;
        at = endOfString(start);
        if (lookahead.at(at) == ':' && isInBody()) {
          hole(TokenKind.LABEL, start, start, at);
          at++;
        }
      }
      case '\r' -> skipReturn();
      case ':' -> label();
      case '*' -> {
        typedPointers = true;
        at++;
      }
      case '(', '[', '{', '<' -> open(b);
      case ')', ']', '}', '>' -> close(b);
      default -> throw notText();
    }
    return true;
  }

  private void skipReturn() {
    at = lookahead.skipBlanks(at);
    if (at < text.length && text[at] != '\n') {
      throw new MalformedException(
          line, "a carriage return ends this line alone: save the file with LF or CRLF");
    }
  }

  private boolean isInBody() {
    return form == Form.DEFINITION && depth == 1 && brackets[0] == '}';
  }

  private void label() {
    int start = at;
    while (isInBody() && start > copied && LlvmNames.isPlain(text[start - 1])) {
      start--;
    }
    if (start < at) {
      hole(TokenKind.LABEL, start, start, at);
    }
    at++;
  }

  private void open(byte b) {
    if (depth == MAX_NESTING) {
      throw new MalformedException(
          line, "brackets are nested more than " + MAX_NESTING + " deep, which is the limit");
    }
    brackets[depth++] = (byte) (b == '(' ? ')' : b + 2);
    at++;
  }

  private void close(byte b) {
    if (depth == 0 || brackets[--depth] != b) {
      throw new MalformedException(line, "this '" + (char) b + "' closes no matching bracket");
    }
    at++;
  }

  private int endOfString(int start) {
    int end = lookahead.endOfString(start);
    if (end < 0) {
      throw new MalformedException(line, "this string never ends: is the file cut short?");
    }
    line += lookahead.lineEnds(start, end);
    return end;
  }

  /** Reads the name after a sigil. */
  private void hole(TokenKind written) {
    int sigil = at;
    int end = lookahead.at(at + 1) == '"' ? endOfString(at + 1) : lookahead.endOfWord(at + 1);
    if (end == sigil + 1) {
      throw new MalformedException(line, "expected a name after '" + written.sigil + "'");
    }
    TokenKind kind =
        written == TokenKind.ADDRESS && lookahead.at(lookahead.skipBlanks(end)) == '('
            ? TokenKind.CALLEE
            : written;
    boolean defines = !named && isOwnName(kind);
    named |= defines;
    if (kind.isGlobal() && lookahead.has(sigil, "@llvm.")) {
      // An intrinsic is identified by its name, so that stays in the template.
      at = end;
      return;
    }
    int name = hole(kind, sigil, sigil + 1, end);
    if (defines) {
      ownName = name;
      names.define(kind, name, line);
    } else if (kind == TokenKind.CALLEE && !isInBody()) {
      throw new MalformedException(line, "a call must be an instruction of a function");
    } else if (kind != TokenKind.LOCAL) {
      names.use(kind, name, line);
      if (kind.isGlobal()) {
        names.mark(name, kind == TokenKind.CALLEE ? ModuleText.CALLED : ModuleText.ADDRESSED);
        names.mark(name, pins || isPinnedHere(sigil) ? ModuleText.PINNED : 0);
      } else if (kind == TokenKind.COMDAT) {
        names.mark(name, ModuleText.PINNED);
      }
    }
  }

  private boolean isOwnName(TokenKind kind) {
    return switch (form) {
      case DEFINITION, DECLARATION -> kind == TokenKind.CALLEE;
      case GLOBAL, TYPE, COMDAT, ATTRIBUTES, METADATA -> true;
      default -> false;
    };
  }

  /** Whether the global here stands in a constant that needs that very function. */
  private boolean isPinnedHere(int sigil) {
    int end = lookahead.trimBack(sigil);
    end = lookahead.at(end - 1) == '(' ? lookahead.trimBack(end - 1) : end;
    return endsWith(end, "blockaddress")
        || endsWith(end, "dso_local_equivalent")
        || endsWith(end, "no_cfi");
  }

  private boolean endsWith(int end, String word) {
    return lookahead.has(end - word.length(), word);
  }

  private int hole(TokenKind kind, int start, int nameStart, int end) {
    int name = names.add(text, nameStart, end);
    template.writeRaw(text, copied, start - copied);
    template.writeByte(0);
    int number =
        form == Form.DEFINITION
            ? holes.numberOf(kind == TokenKind.LABEL ? TokenKind.LOCAL : kind, name)
            : name;
    template.writeVarint(kind.hole(number));
    copied = end;
    at = end;
    return name;
  }

  private void requireWhole() {
    int last = text[at - 1];
    boolean whole =
        switch (form) {
          case DEFINITION -> last == '}' && ownName >= 0;
          case ATTRIBUTES -> last == '}' && ownName >= 0;
          case DECLARATION -> named;
          case METADATA -> last == ')' || last == '}';
          case SUMMARY -> last == ')' || Character.isDigit(last);
          case TARGET, SOURCE_FILENAME, ASSEMBLY -> last == '"';
          case TYPE -> !endsWith(at, " type") && last != '=';
          default -> last != ',' && last != '=';
        };
    if (depth > 0 || !whole) {
      int lastLine =
          line - lookahead.lineEnds(at, lookahead.skipTrivia(at) < text.length ? at : text.length);
      throw new MalformedException(
          Math.max(firstLine, depth > 0 ? lastLine : line),
          (form == Form.DEFINITION ? "the function" : "the item")
              + " that starts in line "
              + firstLine
              + " is not complete: is the file cut short?");
    }
  }

  private MalformedException notText() {
    return new MalformedException(
        line,
        "it has a control character or a binary byte, so it is not LLVM IR as UTF-8 text, nor bitcode, a class file or a jar");
  }
}
