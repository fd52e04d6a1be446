package dev.thunkgraph.ir.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thunkgraph.graph.Content;
import dev.thunkgraph.hashing.Blob;
import dev.thunkgraph.hashing.Tree;
import dev.thunkgraph.hashing.TreeEntry;
import dev.thunkgraph.hashing.bytes.ByteReader;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import dev.thunkgraph.ir.text.Entity.Form;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Reads an LLVM module that {@link ModuleSplitter} has stored: lists its top-level items, gives
 * their tokens, and writes its text back, optionally with globals renamed. It is not thread-safe.
 */
public final class ModuleText {
  /** A global is called. */
  public static final int CALLED = 1;

  /** A global is used other than by a call. */
  public static final int ADDRESSED = 2;

  /** Something needs this very global: metadata, {@code llvm.used}, a comdat, a block address. */
  public static final int PINNED = 4;

  static final String SKELETON = "skeleton";
  static final String BYTE_ORDER_MARK = "\u00ef\u00bb\u00bf";
  private static final int MAX_LABEL = 80;
  private static final int[] NO_HOLES = {};

  private final Content content;
  private final byte[] skeleton;
  private final Blob[] bodies;
  private final byte[] @Nullable [] templates;
  private final boolean typedPointers;
  private final byte[] uses;
  private final int[] nameStarts;
  private final int[] nameEnds;
  private final List<Entity> entities = new ArrayList<>();

  /** Gives the text to write in place of a global's name. */
  public interface Renaming {
    Renaming NONE = (kind, name) -> null;

    /** With its sigil; null to leave it. */
    @Nullable String of(TokenKind kind, int name);
  }

  public ModuleText(Tree stored, Content content) {
    this.content = content;
    Map<String, TreeEntry> parts = content.list(stored);
    skeleton = CompressedBlobs.read(blob(parts.get(SKELETON)), content);
    bodies = new Blob[parts.size() - 1];
    templates = new byte[bodies.length][];
    for (Map.Entry<String, TreeEntry> part : parts.entrySet()) {
      if (!part.getKey().equals(SKELETON)) {
        bodies[Integer.parseInt(part.getKey())] = blob(part.getValue());
      }
    }
    ByteReader in = new ByteReader(skeleton);
    typedPointers = in.readByte() != 0;
    uses = new byte[in.readCount()];
    nameStarts = new int[uses.length];
    nameEnds = new int[uses.length];
    for (int name = 0; name < uses.length; name++) {
      uses[name] = (byte) in.readByte();
      nameStarts[name] = in.skip(in.readCount());
      nameEnds[name] = in.position();
    }
    Form[] forms = Form.values();
    while (in.remaining() > 0) {
      entities.add(readEntity(forms[in.readByte()], in));
    }
  }

  private static Blob blob(@Nullable TreeEntry part) {
    return ((TreeEntry.File) Objects.requireNonNull(part)).blob();
  }

  private static Entity readEntity(Form form, ByteReader in) {
    int name = (int) in.readVarint() - 1;
    int line = (int) in.readVarint();
    int leadLength = in.readCount();
    int lead = in.skip(leadLength + in.readCount());
    int end = in.position();
    if (form != Form.DEFINITION) {
      return new Entity(form, name, line, lead, lead + leadLength, end, -1, 0, NO_HOLES);
    }
    int body = (int) in.readVarint();
    int size = (int) in.readVarint();
    int[] holes = new int[in.readCount()];
    for (int hole = 0; hole < holes.length; hole++) {
      holes[hole] = (int) in.readVarint();
    }
    return new Entity(form, name, line, lead, lead + leadLength, end, body, size, holes);
  }

  public List<Entity> entities() {
    return entities;
  }

  /** Whether pointers are written {@code i8*}, as up to LLVM 14. */
  public boolean hasTypedPointers() {
    return typedPointers;
  }

  /** All but the functions' bodies, with holes in place of names, to search in. */
  String skeletonText() {
    return new String(skeleton, ISO_8859_1);
  }

  /** About as many bytes as the file has. */
  public int roughSize() {
    long size = skeleton.length;
    for (Entity entity : entities) {
      size += entity.size();
    }
    return (int) Math.min(size, ModuleSplitter.MAX_BYTES);
  }

  public int nameCount() {
    return uses.length;
  }

  /** As it is spelled, without a sigil. */
  public String name(int name) {
    return new String(skeleton, nameStarts[name], nameEnds[name] - nameStarts[name], ISO_8859_1);
  }

  /** What a function's thunk is called. The log keeps each label, so a long name is cut. */
  public String label(Entity function) {
    int start = nameStarts[function.name()];
    int length = nameEnds[function.name()] - start;
    return "@"
        + new String(skeleton, start, Math.min(length, MAX_LABEL), UTF_8)
        + (length > MAX_LABEL ? "..." : "");
  }

  public boolean isUsed(int name, int use) {
    return (uses[name] & use) != 0;
  }

  public Blob body(Entity definition) {
    return bodies[definition.body()];
  }

  /**
   * A lexer for the part of an entity that is in the skeleton. A name's token has its number in the
   * module, but no spelling.
   */
  public Lexer skeletonLexer(Entity entity) {
    return new Lexer(skeleton, entity.start(), entity.end(), null);
  }

  /** A lexer for a whole entity, except a definition's linkage, with names spelled out. */
  public Lexer lexer(Entity entity) {
    if (entity.form() != Form.DEFINITION) {
      return new Lexer(skeleton, entity.start(), entity.end(), this::name);
    }
    byte[] template = template(entity);
    return new Lexer(template, 0, template.length, hole -> name(entity.holes()[hole]));
  }

  /** The header of a definition or declaration, with names spelled out. */
  public FunctionHeader header(Entity function) {
    return header(function, lexer(function));
  }

  /** The header of a declaration, with tokens as {@link #skeletonLexer} gives them. */
  public FunctionHeader skeletonHeader(Entity declaration) {
    return header(declaration, skeletonLexer(declaration));
  }

  private FunctionHeader header(Entity function, Lexer lexer) {
    boolean defined = function.form() == Form.DEFINITION;
    try {
      FunctionHeader header = FunctionHeader.read(lexer, defined);
      return defined
          ? new FunctionHeader(
              qualifiers(function),
              header.result(),
              header.name(),
              header.parameters(),
              header.suffix())
          : header;
    } catch (MalformedException e) {
      throw new MalformedException(function.line(), e.problem());
    }
  }

  /** The linkage and visibility of a definition. */
  public List<Token> qualifiers(Entity definition) {
    List<Token> tokens = skeletonLexer(definition).rest();
    return tokens.subList(1, tokens.size());
  }

  private byte[] template(Entity definition) {
    byte[] template = templates[definition.body()];
    if (template == null) {
      template = TemplateCache.read(body(definition), content);
      templates[definition.body()] = template;
    }
    return template;
  }

  /** The file as it was. */
  public byte[] restore() {
    ByteWriter out = new ByteWriter(roughSize());
    for (Entity entity : entities) {
      out.writeRaw(skeleton, entity.lead(), entity.start() - entity.lead());
      write(entity, Renaming.NONE, out);
    }
    return out.toBytes();
  }

  /** Writes what comes before an entity, but no byte order mark, which LLVM refuses. */
  public void writeLead(Entity entity, ByteWriter out) {
    boolean marked = entity.start() - entity.lead() >= 3 && skeleton[entity.lead()] < 0;
    int from = entity.lead() + (marked ? BYTE_ORDER_MARK.length() : 0);
    out.writeRaw(skeleton, from, entity.start() - from);
  }

  public void write(Entity entity, Renaming renaming, ByteWriter out) {
    fill(skeleton, entity.start(), entity.end(), null, renaming, out);
    if (entity.form() == Form.DEFINITION) {
      writeBody(entity, renaming, out);
    }
  }

  /** Writes a definition from after its linkage. */
  public void writeBody(Entity definition, Renaming renaming, ByteWriter out) {
    byte[] template = template(definition);
    fill(template, 0, template.length, definition.holes(), renaming, out);
  }

  private void fill(
      byte[] text, int from, int to, int @Nullable [] holes, Renaming renaming, ByteWriter out) {
    int at = from;
    while (at < to) {
      int start = at;
      while (at < to && text[at] != 0) {
        at++;
      }
      out.writeRaw(text, start, at - start);
      if (at < to) {
        int hole = 0;
        for (int shift = 0; shift == 0 || text[at] < 0; shift += 7) {
          hole |= (text[++at] & 0x7F) << shift;
        }
        at++;
        int number = hole >>> TokenKind.BITS;
        writeName(TokenKind.ofHole(hole), holes == null ? number : holes[number], renaming, out);
      }
    }
  }

  private void writeName(TokenKind kind, int name, Renaming renaming, ByteWriter out) {
    String other = kind.isGlobal() ? renaming.of(kind, name) : null;
    if (other != null) {
      write(other, out);
      return;
    }
    if (!kind.sigil.isEmpty()) {
      out.writeByte(kind.sigil.charAt(0));
    }
    out.writeRaw(skeleton, nameStarts[name], nameEnds[name] - nameStarts[name]);
  }

  public static void write(String text, ByteWriter out) {
    out.writeRaw(text.getBytes(ISO_8859_1), 0, text.length());
  }
}
