package dev.thunkgraph.ir.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import org.jspecify.annotations.Nullable;

/**
 * A cache of strings for recently lexed words, since a few hundred keywords make up most tokens. It
 * needs no lock: each entry is immutable, and is compared before use.
 */
final class WordCache {
  private static final int LONGEST = 24;
  private static final @Nullable Word[] LATEST = new Word[1 << 12];

  @SuppressWarnings("ArrayRecordComponent")
  private record Word(byte[] bytes, String text) {}

  private WordCache() {}

  /** {@code hash} is any function of the bytes. */
  static String of(byte[] text, int start, int end, int hash) {
    int length = end - start;
    int place = (hash ^ hash >>> 12) & (LATEST.length - 1);
    Word word = LATEST[place];
    if (word != null && word.bytes.length == length) {
      byte[] bytes = word.bytes;
      int same = 0;
      while (same < length && bytes[same] == text[start + same]) {
        same++;
      }
      if (same == length) {
        return word.text;
      }
    }
    String spelled = new String(text, start, length, ISO_8859_1);
    if (length <= LONGEST) {
      LATEST[place] = new Word(spelled.getBytes(ISO_8859_1), spelled);
    }
    return spelled;
  }
}
