package dev.thunkgraph.hashing.files;

/**
 * Folds numbers and names into 64 bits, to tell whether any has changed. It is fast before the JIT
 * compiler has started, which a digest is not, and unlike {@link String#hashCode} it has no
 * collisions that people come upon.
 */
public final class Signature {
  private long state;

  public Signature add(long number) {
    long mixed = (state + number + 0x9E3779B97F4A7C15L) * 0xBF58476D1CE4E5B9L;
    mixed = (mixed ^ (mixed >>> 29)) * 0x94D049BB133111EBL;
    state = mixed ^ (mixed >>> 32);
    return this;
  }

  public Signature add(String text) {
    long word = 0;
    for (int i = 0; i < text.length(); i++) {
      word = word << 16 | text.charAt(i);
      if (i % 4 == 3) {
        add(word);
      }
    }
    return add(word).add(text.length());
  }

  public long value() {
    return state;
  }
}
