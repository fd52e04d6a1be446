package dev.thunkgraph.hashing;

import java.util.Locale;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** A hash function. A store uses one for all of its life. */
public enum Digest {
  /** The default: the JDK runs it on the processor's SHA instructions. */
  SHA256,
  BLAKE3;

  /** Making a hasher costs more than hashing a hundred bytes does. */
  @SuppressWarnings("ImmutableEnumChecker") // No caller can tell whether it is there.
  private final AtomicReference<@Nullable Hasher> spare = new AtomicReference<>();

  /**
   * The digest that {@link #toString} calls {@code name}.
   *
   * @throws IllegalArgumentException if there is none
   */
  public static Digest named(String name) {
    for (Digest digest : values()) {
      if (digest.toString().equals(name)) {
        return digest;
      }
    }
    throw new IllegalArgumentException("unknown digest '" + name + "': use sha256 or blake3");
  }

  public Hasher newHasher() {
    return this == SHA256 ? Hasher.sha256() : Hasher.blake3();
  }

  public Hash hash(byte[] bytes) {
    Hasher hasher = spare.getAndSet(null);
    hasher = hasher != null ? hasher : newHasher();
    Hash hash = hasher.hash(bytes, 0, bytes.length);
    spare.setRelease(hasher);
    return hash;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
