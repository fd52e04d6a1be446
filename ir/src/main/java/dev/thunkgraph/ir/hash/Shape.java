package dev.thunkgraph.ir.hash;

import dev.thunkgraph.hashing.ByteReader;
import dev.thunkgraph.hashing.ByteWriter;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.ir.text.FunctionText;
import dev.thunkgraph.ir.text.Lexer;
import dev.thunkgraph.ir.text.MalformedException;

/**
 * All that a function's template says of it. What its holes stand for, only a module can tell.
 *
 * @param code the hash of its tokens, without names, debug information and hints
 * @param hints the hash of where its hints stand, and their kinds
 * @param locals the holes of its values and blocks, in the order of their definitions
 * @param slots each mention of something outside it, as a hole and a {@link Role}
 */
@SuppressWarnings("ArrayRecordComponent")
public record Shape(Hash code, Hash hints, int traits, int[] locals, int[] slots) {

  /** What a mention is. */
  @SuppressWarnings("EnumOrdinal")
  enum Role {
    /** A type, unless it is a value that is numbered without saying so. */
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

  /** The encoded shape of a template, or what is wrong with it: only its module knows the line. */
  public static byte[] analyse(byte[] template) {
    ByteWriter out = new ByteWriter(256);
    try {
      Shape shape =
          ShapeWriter.of(FunctionText.read(new Lexer(template, 0, template.length, null)));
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
  public static Shape decode(byte[] encoded, int line) {
    ByteReader in = new ByteReader(encoded);
    if (in.readByte() == 0) {
      throw new MalformedException(line + (int) in.readVarint(), in.readString());
    }
    return new Shape(in.readHash(), in.readHash(), (int) in.readVarint(), read(in), read(in));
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
