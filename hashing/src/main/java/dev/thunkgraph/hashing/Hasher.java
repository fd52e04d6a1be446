package dev.thunkgraph.hashing;

import java.security.DigestException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/** A running hash, for one thread. It starts afresh after each {@link #finish}. */
public abstract class Hasher {
  private final byte[] output = new byte[Hash.SIZE];

  Hasher() {}

  static Hasher sha256() {
    return new Sha256();
  }

  static Hasher blake3() {
    return new Blake3();
  }

  public abstract Digest digest();

  public abstract void update(byte[] bytes, int offset, int length);

  abstract void finishInto(byte[] output);

  /** The hash of all bytes given since the last call. */
  public final Hash finish() {
    finishInto(output);
    return Hash.read(output, 0);
  }

  /** {@link #update}, then {@link #finish}. */
  public final Hash hash(byte[] bytes, int offset, int length) {
    update(bytes, offset, length);
    return finish();
  }

  private static final class Sha256 extends Hasher {
    private final MessageDigest state;

    Sha256() {
      try {
        state = MessageDigest.getInstance("SHA-256");
      } catch (NoSuchAlgorithmException e) {
        throw new AssertionError("every JDK has SHA-256", e);
      }
    }

    @Override
    public Digest digest() {
      return Digest.SHA256;
    }

    @Override
    public void update(byte[] bytes, int offset, int length) {
      state.update(bytes, offset, length);
    }

    @Override
    void finishInto(byte[] output) {
      try {
        state.digest(output, 0, Hash.SIZE);
      } catch (DigestException e) {
        throw new AssertionError("the output has room for a hash", e);
      }
    }
  }
}
