package dev.thunkgraph.cli;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.zip.CRC32;

/**
 * Finds runs of eight bytes in the files of a store that hold records. Most files are alike from
 * one copy of a store to the next, so each content is searched only once.
 */
final class WordSearch {
  private static final int MASK = (1 << 22) - 1;

  private record Content(long size, long checksum) {}

  private final Map<Long, Integer> numbers = new HashMap<>();
  private final long[] likely = new long[(MASK + 1) / Long.SIZE];
  private final Map<Content, BitSet> searched = new HashMap<>();
  private final byte[] buffer = new byte[64 << 10];

  /** Adds words that {@link #find} may be asked for. */
  void add(Set<Long> words) {
    searched.clear();
    for (long word : words) {
      numbers.putIfAbsent(word, numbers.size());
      likely[((int) word & MASK) / Long.SIZE] |= 1L << word;
    }
  }

  /** Which of these words stand in any of the files. */
  Set<Long> find(Set<Long> wanted, List<Path> files) throws IOException {
    BitSet found = new BitSet();
    for (Path file : files) {
      if (file.toString().matches(".*(\\.sst|\\.log|/large/\\w+)")) {
        Content content = contentOf(file);
        if (!searched.containsKey(content)) {
          searched.put(content, search(Files.readAllBytes(file)));
        }
        found.or(searched.get(content));
      }
    }
    return wanted.stream().filter(word -> found.get(numbers.get(word))).collect(Collectors.toSet());
  }

  private Content contentOf(Path file) throws IOException {
    CRC32 checksum = new CRC32();
    try (InputStream in = Files.newInputStream(file)) {
      for (int length; (length = in.read(buffer)) > 0; ) {
        checksum.update(buffer, 0, length);
      }
    }
    return new Content(Files.size(file), checksum.getValue());
  }

  private BitSet search(byte[] bytes) {
    BitSet found = new BitSet();
    long word = 0;
    for (byte next : bytes) {
      word = (word << 8) | (next & 0xFF);
      if ((likely[((int) word & MASK) >> 6] & (1L << word)) != 0 && numbers.containsKey(word)) {
        found.set(numbers.get(word));
      }
    }
    return found;
  }
}
