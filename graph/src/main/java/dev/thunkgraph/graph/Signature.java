package dev.thunkgraph.graph;

/**
 * Sixteen bits of the first question of a trace, and sixteen of its answer. Most older traces fail
 * at their first step, and this tells so without reading them. A collision costs only time.
 */
final class Signature {
  static final int UNKNOWN = 0;

  private Signature() {}

  /**
   * The question is {@code steps} up to {@code answerAt}, and the answer the rest up to {@code
   * end}.
   */
  static int of(byte[] steps, int answerAt, int end) {
    return end == 0 ? UNKNOWN : (mix(steps, 0, answerAt) | 1) << 16 | mix(steps, answerAt, end);
  }

  /** Whether they are different answers to one question. */
  static boolean contradict(int one, int other) {
    return one != other && one >>> 16 == other >>> 16;
  }

  private static int mix(byte[] bytes, int from, int to) {
    int mixed = 0;
    for (int at = from; at < to; at++) {
      mixed = (mixed + bytes[at]) * 0x9E3779B1;
    }
    return mixed >>> 16;
  }
}
