package dev.thunkgraph.ir.hash;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thunkgraph.hashing.ByteWriter;
import dev.thunkgraph.hashing.Digest;
import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.Hasher;
import dev.thunkgraph.ir.text.ModuleText;

/** A canonical form on its way to a hash. Each item is tagged, so none can run into the next. */
public final class Canon {
  // Not the store's digest: a function has the same hash in every store.
  private static final ThreadLocal<Hasher> HASHER =
      ThreadLocal.withInitial(Digest.SHA256::newHasher);

  /** Up to this length, a loop is faster than a copy. */
  private static final int SHORT = 8;

  private final ByteWriter out;

  public Canon() {
    this(128);
  }

  Canon(int capacity) {
    out = new ByteWriter(capacity);
  }

  /** Text of one byte a char. */
  public Canon add(String text) {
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
  public Canon addUnicode(String text) {
    return add(new String(text.getBytes(UTF_8), ISO_8859_1));
  }

  public Canon add(int number) {
    out.writeVarint(2 * Integer.toUnsignedLong(number) + 1);
    return this;
  }

  public Canon add(Hash hash) {
    out.writeByte(0);
    out.writeHash(hash);
    return this;
  }

  /** Starts afresh. */
  public Hash finish() {
    return out.drainTo(HASHER.get());
  }
}
