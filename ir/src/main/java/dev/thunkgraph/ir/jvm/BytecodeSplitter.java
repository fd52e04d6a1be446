package dev.thunkgraph.ir.jvm;

import dev.thunkgraph.ir.text.MalformedException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Objects;
import java.util.function.Supplier;

/**
 * Recognises class files and jars, and cuts them into the pieces that {@link SplitBinary} stores:
 * the code of each method, or each compressed entry.
 */
public final class BytecodeSplitter {
  private static final int LOCAL_HEADER = 0x04034b50;
  private static final int DESCRIPTOR = 0x08074b50;
  private static final int DIRECTORY = 0x02014b50;
  private static final int END = 0x06054b50;
  private static final int LOCAL_HEADER_SIZE = 30;

  private BytecodeSplitter() {}

  public static boolean isClass(byte[] file) {
    return file.length >= 4 && ByteBuffer.wrap(file).getInt() == 0xCAFEBABE;
  }

  public static boolean isJar(byte[] file) {
    int magic = file.length < 4 ? 0 : littleEndian(file).getInt();
    return magic == LOCAL_HEADER || magic == END;
  }

  private static ByteBuffer littleEndian(byte[] file) {
    return ByteBuffer.wrap(file).order(ByteOrder.LITTLE_ENDIAN);
  }

  /**
   * Cuts out each method's code, with its constant-pool indexes blanked, since those differ from
   * class to class.
   */
  public static void cutClass(byte[] file, SplitBinary splice) {
    CodeOffsets layout = read(() -> new CodeOffsets(file), "");
    for (CodeOffsets.Code code : layout.code()) {
      int[] indexes = read(() -> layout.poolIndexes(code), "");
      read(() -> Objects.checkFromToIndex(code.start(), code.end(), file.length), "");
      splice.cut(code.start(), code.end(), indexes);
    }
  }

  /**
   * Cuts out each entry in its compressed form, since recompressing might not give the same bytes.
   * A signature that occurs by chance only moves a cut, which does no harm.
   */
  public static void cutJar(byte[] file, SplitBinary splice) {
    ByteBuffer bytes = littleEndian(file);
    int at = 0;
    while (at + LOCAL_HEADER_SIZE <= file.length) {
      if (bytes.getInt(at) != LOCAL_HEADER) {
        at++;
        continue;
      }
      int start = at + LOCAL_HEADER_SIZE + bytes.getChar(at + 26) + bytes.getChar(at + 28);
      at = start;
      while (at + 4 <= file.length && !(file[at] == 'P' && endsEntry(bytes.getInt(at)))) {
        at++;
      }
      if (at > start) {
        splice.cut(start, at);
      }
    }
  }

  private static boolean endsEntry(int signature) {
    return signature == LOCAL_HEADER || signature == DESCRIPTOR || signature == DIRECTORY;
  }

  /** Runs ASM, and reports any failure as a damaged class file, since ASM validates nothing. */
  static <T> T read(Supplier<T> reading, String where) {
    try {
      return reading.get();
    } catch (RuntimeException | AssertionError | StackOverflowError e) {
      boolean tooNew = String.valueOf(e.getMessage()).startsWith("Unsupported class file");
      throw new MalformedException(
          0, where + (tooNew ? e.getMessage() : "the class file is cut short or damaged"));
    }
  }
}
