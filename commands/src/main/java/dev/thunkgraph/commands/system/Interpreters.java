package dev.thunkgraph.commands.system;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Reads from an executable file which interpreter or loader the kernel opens to run it. No observed
 * system call shows that file being opened.
 */
public final class Interpreters {
  private static final int HEAD = 4096;
  private static final int PT_INTERP = 3;

  private Interpreters() {}

  /** The program on a script's {@code #!} line, or an ELF program's loader; or else empty. */
  public static String of(String program) {
    try (RandomAccessFile file = new RandomAccessFile(program, "r")) {
      byte[] head = new byte[HEAD];
      String start = new String(head, 0, Math.max(0, Math.min(256, file.read(head))), UTF_8);
      if (start.startsWith("#!")) {
        return start.substring(2).replaceFirst("^[ \t]+", "").split("[ \t\n]", 2)[0];
      }
      return start.startsWith("\177ELF\2") ? loaderOf(head, file) : "";
    } catch (IOException | IndexOutOfBoundsException soItWillNotRun) {
      return "";
    }
  }

  private static String loaderOf(byte[] head, RandomAccessFile file) throws IOException {
    ByteBuffer elf = ByteBuffer.wrap(head).order(ByteOrder.LITTLE_ENDIAN);
    ByteBuffer table = ByteBuffer.allocate(56 * elf.getChar(56)).order(ByteOrder.LITTLE_ENDIAN);
    file.seek(elf.getLong(32));
    file.readFully(table.array());
    for (int at = 0; at < table.capacity(); at += 56) {
      if (table.getInt(at) == PT_INTERP) {
        byte[] path = new byte[(int) Math.max(0, Math.min(HEAD, table.getLong(at + 32) - 1))];
        file.seek(table.getLong(at + 8));
        file.readFully(path);
        return new String(path, UTF_8).split("\0", 2)[0];
      }
    }
    return "";
  }
}
