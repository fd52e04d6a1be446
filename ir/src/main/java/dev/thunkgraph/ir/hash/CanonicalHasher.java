package dev.thunkgraph.ir.hash;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Hasher;
import dev.thunkgraph.hashing.bytes.ByteWriter;
import dev.thunkgraph.ir.text.ModuleText;

/**
 * Hashes a sequence of strings, numbers and hashes with SHA-256. Each item is tagged, so different
 * sequences never have the same bytes.
 */
public final class CanonicalHasher {
  // Not the store's digest: a function has the same hash in every store.
  private static final ThreadLocal<Hasher> HASHER =
      ThreadLocal.withInitial(Digest.SHA256::newHasher);

  /** Up to this length, a loop is faster than a copy. */
  private static final int SHORT = 8;

  private final ByteWriter out;

  public CanonicalHasher() {
    this(128);
  }

  CanonicalHasher(int capacity) {
    out = new ByteWriter(capacity);
  }

  /** Adds text that has one byte in each char. */
  public CanonicalHasher add(String text) {
    out.writeVarint(2L * text.length() + 2);
    if (text.length() <= SHORT) {
      for (int i = 0; i < text.length(); i++) {
        out.writeByte(text.charAt(i));
      }
    } else {
      ModuleText.write(text, out);
    }
    return this;
  }

  /** Text of any characters, such as a file's name. */
  public CanonicalHasher addUnicode(String text) {
    return add(new String(text.getBytes(UTF_8), ISO_8859_1));
  }

  public CanonicalHasher add(int number) {
    out.writeVarint(2 * Integer.toUnsignedLong(number) + 1);
    return this;
  }

  public CanonicalHasher add(Hash hash) {
    out.writeByte(0);
    out.writeHash(hash);
    return this;
  }

  /** Returns the hash of all items so far, and starts a new sequence. */
  public Hash finish() {
    return out.drainTo(HASHER.get());
  }
}
