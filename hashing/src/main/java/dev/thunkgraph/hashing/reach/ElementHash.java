package dev.thunkgraph.hashing.reach;

import dev.thunkgraph.hashing.Hash;
import dev.thunkgraph.hashing.classpath.CodeElement;
import java.util.List;

/**
 * The hash of one {@link CodeElement} by itself, and its edges to others.
 *
 * @param label its name among a fingerprint's parts
 * @param hash its content, in which each edge stands as its position in {@code edges}
 * @param reads the fields that it reads
 * @param strings its string constants
 */
record ElementHash(
    String label,
    Hash hash,
    List<CodeElement> edges,
    List<CodeElement> reads,
    List<String> strings) {}
