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
  LARGE_WEB(1_000_000),
  /** A node takes the one above it first, and then the one to its left. */
  SWAPPED_WAVEFRONT(1_000_000),
  /** A node needs the one above it, and another of that layer that is picked at random. */
  LAYERS(1000, 500),
  /** The graph of an FFT: a node needs the one above it, and one whose column differs in a bit. */
  BUTTERFLY(16, 1 << 15);

  /** The shapes that task schedulers are usually measured on. */
  static final List<Shape> CLASSIC = List.of(CHAIN, WAVEFRONT, TREE);

  /** The shapes on which the engine has targets. */
  static final List<Shape> TARGETED = List.of(CHAIN, WAVEFRONT, TREE, WEB, LARGE_WEB);

  public static final int NONE = -1;
  public static final int SIDE = 1000;
  public static final int LEAVES = 1 << 20;

  private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

  private final int size;
  private final int layers;
  private final int width;

  Shape(int size) {
    this.size = size;
    this.layers = 0;
    this.width = 0;
  }

  /** Layers, and then a binary tree that sums the last, so that the root needs every node. */
  Shape(int layers, int width) {
    this.size = layers * width + width - 1;
    this.layers = layers;
    this.width = width;
  }

  public int size() {
    return size;
  }

  String title() {
    return switch (this) {
      case CHAIN, WAVEFRONT, TREE, BUTTERFLY -> name().toLowerCase(Locale.ROOT);
      case TINY_WEB, WEB, LARGE_WEB -> String.format(Locale.ROOT, "web of %,d", size);
      case SWAPPED_WAVEFRONT -> "wavefront with its inputs swapped";
      case LAYERS -> "layered random graph";
    };
  }

  public int firstInput(int node) {
    return switch (this) {
      case CHAIN, TINY_WEB, WEB, LARGE_WEB -> node - 1;
      case WAVEFRONT -> node % SIDE > 0 ? node - 1 : Math.max(NONE, node - SIDE);
      case TREE -> node < LEAVES ? NONE : 2 * (node - LEAVES);
      case SWAPPED_WAVEFRONT -> node >= SIDE ? node - SIDE : node - 1;
      case LAYERS, BUTTERFLY ->
          node < layers * width ? Math.max(NONE, node - width) : firstSummand(node);
    };
  }

  /** Only a node with a first input can have a second. */
  public int secondInput(int node) {
    return switch (this) {
      case CHAIN -> NONE;
      case TINY_WEB, WEB, LARGE_WEB -> node < 2 ? NONE : below(node - 1, node * GOLDEN_RATIO);
      case WAVEFRONT -> node % SIDE > 0 && node >= SIDE ? node - SIDE : NONE;
      case TREE -> node < LEAVES ? NONE : 2 * (node - LEAVES) + 1;
      case SWAPPED_WAVEFRONT -> node % SIDE > 0 && node >= SIDE ? node - 1 : NONE;
      case LAYERS, BUTTERFLY ->
          node < width ? NONE : node < layers * width ? across(node) : firstSummand(node) + 1;
    };
  }

  /** The input in the layer before that is not in the node's own column. */
  private int across(int node) {
    int before = node / width - 1;
    int column = node % width;
    int other =
        this == BUTTERFLY
            ? column ^ (1 << before)
            : (column + 1 + below(width - 1, scramble(node))) % width;
    return before * width + other;
  }

  /** For a node of the tree that sums the last layer. */
  private int firstSummand(int node) {
    return (layers - 1) * width + 2 * (node - layers * width);
  }

  /** One multiplication alone would leave neighbours' picks a fixed distance apart. */
  private static long scramble(int node) {
    long bits = node * GOLDEN_RATIO;
    return (bits ^ (bits >>> 32)) * GOLDEN_RATIO;
  }

  /** A number below {@code bound}, by the high half of {@code bits}. */
  private static int below(int bound, long bits) {
    return (int) (((bits >>> 32) * bound) >>> 32);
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
