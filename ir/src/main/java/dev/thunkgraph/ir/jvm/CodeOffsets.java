package dev.thunkgraph.ir.jvm;

import dev.thunkgraph.ir.hash.IntStack;
import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Opcodes;

/**
 * Finds the byte range of each method's code in a class file, and the constant-pool indexes within
 * it. ASM does not expose those offsets.
 */
final class CodeOffsets {
  // ASM has no names for these, as it shows them in their short forms.
  private static final int LDC_W = 19;
  private static final int LDC2_W = 20;
  private static final int WIDE = 196;
  private static final int GOTO_W = 200;
  private static final int JSR_W = 201;

  /** The instructions of one method. */
  record Code(int start, int end) {}

  private final ClassReader reader;
  private final List<Code> code = new ArrayList<>();

  /** Throws what ASM throws on a damaged file. */
  CodeOffsets(byte[] file) {
    reader = new ClassReader(file);
    int at = reader.header + 6;
    at += 2 + 2 * reader.readUnsignedShort(at);
    char[] buffer = new char[reader.getMaxStringLength()];
    for (boolean methods : new boolean[] {false, true}) {
      int members = reader.readUnsignedShort(at);
      at += 2;
      for (; members > 0; members--) {
        at = readAttributes(at + 6, methods, buffer);
      }
    }
    if (readAttributes(at, false, buffer) > file.length) {
      throw new IndexOutOfBoundsException();
    }
  }

  private int readAttributes(int start, boolean ofMethod, char[] buffer) {
    int at = start + 2;
    for (int left = reader.readUnsignedShort(start); left > 0; left--) {
      if (ofMethod && "Code".equals(reader.readUTF8(at, buffer))) {
        code.add(new Code(at + 14, Math.addExact(at + 14, length(at + 10))));
      }
      at = Math.addExact(at + 6, length(at + 2));
    }
    return at;
  }

  private int length(int at) {
    return Math.toIntExact(Integer.toUnsignedLong(reader.readInt(at)));
  }

  String className() {
    return reader.getClassName();
  }

  /** The range of each method that has code, in the file's order. */
  List<Code> code() {
    return code;
  }

  /** The offsets, within a method's code, of the bytes that index the constant pool. */
  int[] poolIndexes(Code method) {
    IntStack offsets = new IntStack();
    for (int at = method.start; at < method.end; at += width(at, method.start)) {
      int opcode = reader.readByte(at);
      int bytes = opcode == Opcodes.LDC ? 1 : namesConstant(opcode) ? 2 : 0;
      for (int i = 1; i <= bytes && at + i < method.end; i++) {
        offsets.add(at + i - method.start);
      }
    }
    return offsets.drain();
  }

  private static boolean namesConstant(int opcode) {
    return (opcode >= Opcodes.GETSTATIC && opcode <= Opcodes.NEW)
        || switch (opcode) {
          case LDC_W, LDC2_W, Opcodes.ANEWARRAY, Opcodes.MULTIANEWARRAY -> true;
          case Opcodes.CHECKCAST, Opcodes.INSTANCEOF -> true;
          default -> false;
        };
  }

  private int width(int at, int start) {
    int opcode = reader.readByte(at);
    int table = at + 4 - (at - start) % 4;
    return switch (opcode) {
      case Opcodes.TABLESWITCH ->
          table - at + 16 + 4 * ((reader.readInt(table + 8) - reader.readInt(table + 4)) & 0xFFFF);
      case Opcodes.LOOKUPSWITCH -> table - at + 8 + 8 * (reader.readInt(table + 4) & 0xFFFF);
      case WIDE -> reader.readByte(at + 1) == Opcodes.IINC ? 6 : 4;
      case Opcodes.INVOKEINTERFACE, Opcodes.INVOKEDYNAMIC, GOTO_W, JSR_W -> 5;
      case Opcodes.MULTIANEWARRAY -> 4;
      case Opcodes.SIPUSH, Opcodes.IINC, Opcodes.IFNULL, Opcodes.IFNONNULL -> 3;
      case Opcodes.BIPUSH, Opcodes.LDC, Opcodes.NEWARRAY, Opcodes.RET -> 2;
      default -> {
        boolean jumps = opcode >= Opcodes.IFEQ && opcode <= Opcodes.JSR;
        boolean local =
            (opcode >= Opcodes.ILOAD && opcode <= Opcodes.ALOAD)
                || (opcode >= Opcodes.ISTORE && opcode <= Opcodes.ASTORE);
        yield jumps || namesConstant(opcode) ? 3 : local ? 2 : 1;
      }
    };
  }
}
