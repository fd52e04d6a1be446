package dev.thunkgraph.hashing;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.bouncycastle.crypto.digests.Blake3Digest;
import org.junit.jupiter.api.Test;

class Blake3Test {
  /** The lengths lie around each boundary of a block, a chunk and a subtree. */
  @Test
  void agreesWithBouncyCastleHoweverTheInputIsCut() {
    Random random = new Random(1);
    byte[] bytes = new byte[70 * 1024];
    random.nextBytes(bytes);
    Hasher hasher = Digest.BLAKE3.newHasher();
    for (int boundary = 0; boundary < bytes.length; boundary += boundary < 2048 ? 64 : 1024) {
      for (int length = Math.max(0, boundary - 1); length <= boundary + 1; length++) {
        Blake3Digest reference = new Blake3Digest(8 * Hash.SIZE);
        byte[] expected = new byte[Hash.SIZE];
        reference.update(bytes, 0, length);
        reference.doFinal(expected, 0);

        int cut = random.nextInt(length + 1);
        hasher.update(bytes, 0, cut);
        assertThat(hasher.hash(bytes, cut, length - cut).toBytes())
            .as("%d bytes", length)
            .isEqualTo(expected);
      }
    }
  }
}
