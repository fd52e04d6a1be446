package dev.thunkgraph.graph;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.hashing.Value;
import dev.thunkgraph.hashing.identity.Fingerprints;
import org.junit.jupiter.api.Test;

class VariantsTest {
  private static final Asking<Integer, Integer> DEPTH =
      Operator.asking("depth", VariantsTest::depth);

  private static int depth(Context context, int n) {
    return n == 0 ? 0 : 1 + context.get(DEPTH, n - 1);
  }

  /** Whichever is identified first gives the identity to all. */
  @Test
  void everyVariantOfARecursiveOperatorHasOneIdentity() {
    Operator question = DEPTH.applyTo(Value.of(0), Value.of(0)).operator();

    assertThat(Fingerprints.of(question))
        .isEqualTo(Fingerprints.of(DEPTH))
        .isEqualTo(Fingerprints.of(DEPTH.retries(2)));
  }
}
