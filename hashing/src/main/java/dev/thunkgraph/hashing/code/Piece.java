package dev.thunkgraph.hashing.code;

import dev.thunkgraph.hashing.Hash;
import java.util.List;

/**
 * One {@link Target} taken alone.
 *
 * @param label its name among a fingerprint's parts
 * @param hash its content, in which each edge stands as its position in {@code edges}
 * @param reads the fields that it reads
 * @param strings its string constants
 */
record Piece(
    String label, Hash hash, List<Target> edges, List<Target> reads, List<String> strings) {}
