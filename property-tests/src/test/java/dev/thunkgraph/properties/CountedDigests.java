package dev.thunkgraph.properties;

import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.MessageDigestSpi;
import java.security.Provider;
import java.security.Security;

/** Stands in front of the JDK's SHA-256, and counts the digests that each thread finishes. */
final class CountedDigests extends Provider {
  private static final long serialVersionUID = 1;
  private static final String ALGORITHM = "SHA-256";
  private static final ThreadLocal<long[]> COUNT = ThreadLocal.withInitial(() -> new long[1]);

  private CountedDigests() {
    super("CountedDigests", "1", "counts digests");
    putService(
        new Service(this, "MessageDigest", ALGORITHM, Counting.class.getName(), null, null) {
          @Override
          public Object newInstance(Object parameter) {
            return new Counting();
          }
        });
  }

  /** The product keeps its hashers, so this must come before it makes the first. */
  static void install() {
    Security.insertProviderAt(new CountedDigests(), 1);
  }

  /** How many digests this thread has finished so far. */
  static long soFar() {
    return COUNT.get()[0];
  }

  static long during(Runnable work) {
    long before = soFar();
    work.run();
    return soFar() - before;
  }

  /** Does work of the test's own, which is not to count. */
  static void apart(Runnable work) {
    long digests = during(work);
    COUNT.get()[0] -= digests;
  }

  private static final class Counting extends MessageDigestSpi {
    private final MessageDigest real;

    Counting() {
      try {
        real = MessageDigest.getInstance(ALGORITHM, "SUN");
      } catch (GeneralSecurityException e) {
        throw new AssertionError("every JDK has " + ALGORITHM, e);
      }
    }

    @Override
    protected int engineGetDigestLength() {
      return real.getDigestLength();
    }

    @Override
    protected void engineUpdate(byte input) {
      real.update(input);
    }

    @Override
    protected void engineUpdate(byte[] input, int offset, int length) {
      real.update(input, offset, length);
    }

    @Override
    protected byte[] engineDigest() {
      COUNT.get()[0]++;
      return real.digest();
    }

    @Override
    protected void engineReset() {
      real.reset();
    }
  }
}
