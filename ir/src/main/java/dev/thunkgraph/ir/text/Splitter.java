package dev.thunkgraph.ir.text;

import dev.thunkgraph.graph.Content;
import dev.thunkgraph.hashing.ByteWriter;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import dev.thunkgraph.ir.text.Entity.Form;
import java.util.HashMap;
import java.util.Map;

/**
 * Takes a module's text apart in one pass, into what {@link ModuleText} reads. Each function
 * becomes a template with numbered holes in place of its names, so that copies under other names
 * are the same blob. All else, and what fills the holes, goes into one skeleton.
 */
public final class Splitter {
  public static final int MAX_BYTES = 1 << 30;
  public static final int MAX_NESTING = 1000;

  private static final boolean[] SPECIAL = new boolean[256];

  static {
    for (int b = 0; b < SPECIAL.length; b++) {
      SPECIAL[b] = (b < ' ' && b != '\t') || b > '~' || "\"%@#!$;:*()[]{}<>".indexOf(b) >= 0;
    }
  }

  private final byte[] text;
  private final Outline outline;
  private final NameTable names = new NameTable();
  private final Interner templates = new Interner();
  private final ByteWriter entities;
  private final ByteWriter template = new ByteWriter(1 << 12);
  private final Holes holes = new Holes();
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

  private Splitter(byte[] text) {
    this.text = text;
    this.outline = new Outline(text);
    this.entities = new ByteWriter(text.length / 8 + 64);
  }

  /**
   * Stores a module.
   *
   * @throws MalformedException with nothing stored, if it is cut short or is no LLVM text
   */
  public static Tree store(byte[] text, Content content) {
    Splitter splitter = new Splitter(text);
    splitter.split();
    ByteWriter skeleton = new ByteWriter(2 * splitter.entities.size());
    skeleton.writeByte(splitter.typedPointers ? 1 : 0);
    splitter.names.write(skeleton);
    skeleton.writeRaw(splitter.entities.array(), 0, splitter.entities.size());
    Map<String, TreeEntry> parts = new HashMap<>();
    parts.put(ModuleText.SKELETON, new TreeEntry.File(Packed.put(skeleton, content), false));
    for (int body = 0; body < splitter.templates.count(); body++) {
      parts.put(
          Integer.toString(body),
          new TreeEntry.File(Templates.put(splitter.templates.get(body), content), false));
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
    at = outline.skipTrivia(at == 0 && outline.has(0, ModuleText.BYTE_ORDER_MARK) ? 3 : at);
    line += outline.lineEnds(lead, at);
    form = formHere(lead == 0);
    int start = at;
    firstLine = line;
    ownName = -1;
    named = form == Form.METADATA && !Character.isDigit(outline.at(at + 1));
    pins =
        form == Form.METADATA
            || (outline.has(at, "@llvm.") && !outline.has(at + "@llvm.global_c".length(), "tors"));
    template.truncate(0);
    if (form == Form.DEFINITION) {
      do {
        at = outline.skipBlanks(outline.endOfWord(at));
      } while (Header.isQualifier(outline.word(at)));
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
    Form found = outline.formAt(at);
    if (found != null) {
      return found;
    }
    if (at == text.length) {
      throw new MalformedException(1, "the file holds no LLVM IR");
    }
    if (text[at] < ' ' || (outline.at(at + 1) == 0 && at + 1 < text.length)) {
      throw notText();
    }
    throw new MalformedException(
        line,
        "expected a definition, a declaration or another top-level item of LLVM IR, but found '"
            + (outline.word(at).isEmpty() ? (char) text[at] : outline.word(at))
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
    at = Math.max(copied, outline.trimBack(at));
    requireWhole();
    template.writeRaw(text, copied, at - copied);
  }

  /** Handles one special byte, and tells whether the entity goes on. */
  private boolean step(byte b) {
    switch (b) {
      case '\n', ';' -> {
        if (depth == 0 && at >= continuesAt) {
          if (!outline.continues(form, at)) {
            return false;
          }
          continuesAt = outline.skipTrivia(at);
        }
        if (b == ';') {
          int from = at;
          while (from > copied && Outline.isBlank(text[from - 1])) {
            from--;
          }
          hole(Kind.COMMENT, from, from, outline.endOfLine(at));
        } else {
          line++;
          at++;
        }
      }
      case '%', '@' -> hole(b == '%' ? Kind.LOCAL : Kind.ADDRESS);
      case '!', '#' -> {
        if (Character.isDigit(outline.at(at + 1))) {
          hole(b == '!' ? Kind.METADATA : Kind.ATTRIBUTES);
        } else {
          at++;
        }
      }
      case '$' -> {
        if (Names.isPlain(outline.at(at - 1)) || isInBody()) {
          at++;
        } else {
          hole(Kind.COMDAT);
        }
      }
      case '"' -> {
        int start = at;
        at = endOfString(start);
        if (outline.at(at) == ':' && isInBody()) {
          hole(Kind.LABEL, start, start, at);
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
    at = outline.skipBlanks(at);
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
    while (isInBody() && start > copied && Names.isPlain(text[start - 1])) {
      start--;
    }
    if (start < at) {
      hole(Kind.LABEL, start, start, at);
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
    int end = outline.endOfString(start);
    if (end < 0) {
      throw new MalformedException(line, "this string never ends: is the file cut short?");
    }
    line += outline.lineEnds(start, end);
    return end;
  }

  /** Reads the name after a sigil. */
  private void hole(Kind written) {
    int sigil = at;
    int end = outline.at(at + 1) == '"' ? endOfString(at + 1) : outline.endOfWord(at + 1);
    if (end == sigil + 1) {
      throw new MalformedException(line, "expected a name after '" + written.sigil + "'");
    }
    Kind kind =
        written == Kind.ADDRESS && outline.at(outline.skipBlanks(end)) == '('
            ? Kind.CALLEE
            : written;
    boolean defines = !named && isOwnName(kind);
    named |= defines;
    if (kind.isGlobal() && outline.has(sigil, "@llvm.")) {
      // An intrinsic means what its name says.
      at = end;
      return;
    }
    int name = hole(kind, sigil, sigil + 1, end);
    if (defines) {
      ownName = name;
      names.define(kind, name, line);
    } else if (kind == Kind.CALLEE && !isInBody()) {
      throw new MalformedException(line, "a call must be an instruction of a function");
    } else if (kind != Kind.LOCAL) {
      names.use(kind, name, line);
      if (kind.isGlobal()) {
        names.mark(name, kind == Kind.CALLEE ? ModuleText.CALLED : ModuleText.ADDRESSED);
        names.mark(name, pins || isPinnedHere(sigil) ? ModuleText.PINNED : 0);
      } else if (kind == Kind.COMDAT) {
        names.mark(name, ModuleText.PINNED);
      }
    }
  }

  private boolean isOwnName(Kind kind) {
    return switch (form) {
      case DEFINITION, DECLARATION -> kind == Kind.CALLEE;
      case GLOBAL, TYPE, COMDAT, ATTRIBUTES, METADATA -> true;
      default -> false;
    };
  }

  /** Whether the global here stands in a constant that needs that very function. */
  private boolean isPinnedHere(int sigil) {
    int end = outline.trimBack(sigil);
    end = outline.at(end - 1) == '(' ? outline.trimBack(end - 1) : end;
    return endsWith(end, "blockaddress")
        || endsWith(end, "dso_local_equivalent")
        || endsWith(end, "no_cfi");
  }

  private boolean endsWith(int end, String word) {
    return outline.has(end - word.length(), word);
  }

  private int hole(Kind kind, int start, int nameStart, int end) {
    int name = names.add(text, nameStart, end);
    template.writeRaw(text, copied, start - copied);
    template.writeByte(0);
    int number =
        form == Form.DEFINITION
            ? holes.numberOf(kind == Kind.LABEL ? Kind.LOCAL : kind, name)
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
          case METADATA, SUMMARY -> last == ')' || last == '}';
          case TARGET, SOURCE_FILENAME, ASSEMBLY -> last == '"';
          case TYPE -> !endsWith(at, " type") && last != '=';
          default -> last != ',' && last != '=';
        };
    if (depth > 0 || !whole) {
      int lastLine =
          line - outline.lineEnds(at, outline.skipTrivia(at) < text.length ? at : text.length);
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
