package dev.thunkgraph.ir.hash;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.bytes.ByteReader;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import dev.thunkgraph.ir.text.FunctionText;
import dev.thunkgraph.ir.text.Lexer;
import dev.thunkgraph.ir.text.MalformedException;

/**
 * The canonical form of a function's template: its hash without names, and the list of what it
 * refers to. It is independent of any module; {@link ModuleSummariser} adds what the references
 * mean.
 *
 * @param code the hash of its tokens, without names, debug information and hints
 * @param hints the hash of where its hints stand, and their kinds
 * @param locals the holes of its values and blocks, in the order of their definitions
 * @param slots each reference to something outside it, as a hole and a {@link Role}
 */
@SuppressWarnings("ArrayRecordComponent")
public record CanonicalForm(Hash code, Hash hints, int traits, int[] locals, int[] slots) {

  /** How a function uses a name from outside itself. */
  @SuppressWarnings("EnumOrdinal")
  enum Role {
    /** A type, or else a value that has only an implicit number. */
    TYPE,
    POINTEE,
    CALL,
    /** A call that has no source location, in a function that has. */
    UNLOCATED_CALL,
    ADDRESS,
    ATTRIBUTES,
    METADATA,
    HINT,
    /** The entry block, which has a number but no label. */
    ENTRY,
    OWN_ATTRIBUTES;

    private static final Role[] ALL = values();

    int slot(int hole) {
      return hole * ALL.length + ordinal();
    }

    static Role of(int slot) {
      return ALL[slot % ALL.length];
    }

    static int hole(int slot) {
      return slot / ALL.length;
    }
  }

  /**
   * The encoded form of a template, or its syntax error. The error is encoded too, since only the
   * module knows the function's line.
   */
  public static byte[] analyse(byte[] template) {
    ByteWriter out = new ByteWriter(256);
    try {
      CanonicalForm shape =
          Canonicaliser.of(FunctionText.read(new Lexer(template, 0, template.length, null)));
      out.writeByte(1);
      out.writeHash(shape.code);
      out.writeHash(shape.hints);
      out.writeVarint(shape.traits);
      write(shape.locals, out);
      write(shape.slots, out);
    } catch (MalformedException e) {
      out.writeByte(0);
      out.writeVarint(e.line());
      out.writeString(e.problem());
    }
    return out.toBytes();
  }

  /** Throws what {@link #analyse} has found wrong, for a function that starts at {@code line}. */
  public static CanonicalForm decode(byte[] encoded, int line) {
    ByteReader in = new ByteReader(encoded);
    if (in.readByte() == 0) {
      throw new MalformedException(line + (int) in.readVarint(), in.readString());
    }
    return new CanonicalForm(
        in.readHash(), in.readHash(), (int) in.readVarint(), read(in), read(in));
  }

  static void write(int[] numbers, ByteWriter out) {
    out.writeVarint(numbers.length);
    for (int number : numbers) {
      out.writeVarint(number);
    }
  }

  static int[] read(ByteReader in) {
    int[] numbers = new int[in.readCount()];
    for (int i = 0; i < numbers.length; i++) {
      numbers[i] = (int) in.readVarint();
    }
    return numbers;
  }
}
