package dev.thunkgraph.ir.tools;

import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Recognises a file of LLVM bitcode, and finds which version of LLVM wrote it. */
public final class Bitcode {
  private static final String SIX_BITS =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
  private static final int HEAD = 96;

  private Bitcode() {}

  /** Its first four bytes are enough. */
  public static boolean is(byte[] file) {
    int magic = file.length < 4 ? 0 : ByteBuffer.wrap(file).getInt();
    return magic == 0x4243C0DE || magic == 0xDEC0170B;
  }

  /** The major version, or 0. A file's first record names it, in letters of six to eight bits. */
  public static int version(byte[] file) {
    BitSet bits = BitSet.valueOf(ByteBuffer.wrap(file, 0, Math.min(file.length, HEAD)));
    Pattern producer = Pattern.compile("LLVM(\\d{1,3})\\.");
    for (int width = 6; width <= 8; width++) {
      for (int shift = 0; shift < width; shift++) {
        StringBuilder text = new StringBuilder();
        for (int at = shift; at < 8 * HEAD; at += width) {
          int letter = bits.get(at, at + width).stream().map(bit -> 1 << bit).sum();
          text.append(width == 6 ? SIX_BITS.charAt(letter) : (char) letter);
        }
        Matcher found = producer.matcher(text);
        if (found.find()) {
          return Integer.parseInt(found.group(1));
        }
      }
    }
    return 0;
  }
}
