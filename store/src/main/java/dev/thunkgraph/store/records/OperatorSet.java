package dev.thunkgraph.store.records;

import dev.thunkgraph.hashing.Hash;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A small filter that tells which operators may have reductions in the store: one bit for each
 * value of the top bits of an operator's hash. Its size is fixed, since a closure over a loop
 * variable makes a new operator in each iteration.
 */
public final class OperatorSet {
  private static final int BYTES = 2048;

  private final byte[] bits;

  /** If the stored set is lost, any operator may have reductions. */
  public OperatorSet(byte @Nullable [] stored) {
    if (stored != null && stored.length == BYTES) {
      bits = stored.clone();
    } else {
      bits = new byte[BYTES];
      Arrays.fill(bits, (byte) -1);
    }
  }

  public static OperatorSet empty() {
    return new OperatorSet(new byte[BYTES]);
  }

  public boolean mayContain(Hash operator) {
    return (bits[place(operator)] & bit(operator)) != 0;
  }

  public void add(Hash operator) {
    bits[place(operator)] |= bit(operator);
  }

  /** Returns whether any was new. */
  public boolean addAll(OperatorSet more) {
    boolean changed = false;
    for (int at = 0; at < BYTES; at++) {
      changed |= (more.bits[at] & ~bits[at]) != 0;
      bits[at] |= more.bits[at];
    }
    return changed;
  }

  public byte[] toBytes() {
    return bits.clone();
  }

  private static int place(Hash operator) {
    return (int) (operator.word0() >>> 53);
  }

  private static byte bit(Hash operator) {
    return (byte) (1 << ((operator.word0() >>> 50) & 7));
  }
}
