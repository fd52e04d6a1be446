package dev.thunkgraph.benchmarks;

import java.util.List;
import java.util.Locale;

/**
 * A graph in which node {@code i} adds {@code i} to the sum of its inputs, so that every node is
 * distinct. Inputs have lower numbers than their node, and the last node is the root.
 */
public enum Shape {
  CHAIN(1_000_000),
  WAVEFRONT(1_000_000),
  /** A binary tree over 2^20 leaves, which are its first nodes. */
  TREE((1 << 21) - 1),
  /**
   * In a web, a node needs the one before it, and one that is picked at random from all earlier.
   */
  TINY_WEB(100),
  WEB(100_000),
  LARGE_WEB(1_000_000);

  /** The shapes that have targets. */
  static final List<Shape> CLASSIC = List.of(CHAIN, WAVEFRONT, TREE);

  public static final int NONE = -1;
  public static final int SIDE = 1000;
  public static final int LEAVES = 1 << 20;

  private final int size;

  Shape(int size) {
    this.size = size;
  }

  public int size() {
    return size;
  }

  String title() {
    return CLASSIC.contains(this)
        ? name().toLowerCase(Locale.ROOT)
        : String.format(Locale.ROOT, "web of %,d", size);
  }

  public int firstInput(int node) {
    return switch (this) {
      case CHAIN, TINY_WEB, WEB, LARGE_WEB -> node - 1;
      case WAVEFRONT -> node % SIDE > 0 ? node - 1 : Math.max(NONE, node - SIDE);
      case TREE -> node < LEAVES ? NONE : 2 * (node - LEAVES);
    };
  }

  /** Only a node with a first input can have a second. */
  public int secondInput(int node) {
    return switch (this) {
      case CHAIN -> NONE;
      case TINY_WEB, WEB, LARGE_WEB ->
          node < 2 ? NONE : (int) ((((node * 0x9E3779B97F4A7C15L) >>> 32) * (node - 1)) >>> 32);
      case WAVEFRONT -> node % SIDE > 0 && node >= SIDE ? node - SIDE : NONE;
      case TREE -> node < LEAVES ? NONE : 2 * (node - LEAVES) + 1;
    };
  }

  /** The root's value, by a plain loop. */
  long answer() {
    return answer(new long[size]);
  }

  long answer(long[] values) {
    for (int node = 0; node < size; node++) {
      add(node, values);
    }
    return values[size - 1];
  }

  /** Works out one node, whose inputs are in {@code values}. */
  void add(int node, long[] values) {
    int first = firstInput(node);
    int second = secondInput(node);
    values[node] =
        node + (first == NONE ? 0 : values[first]) + (second == NONE ? 0 : values[second]);
  }
}
