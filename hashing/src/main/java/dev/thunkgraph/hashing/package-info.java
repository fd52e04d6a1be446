/**
 * Hashes, values, and references to blobs and trees. Nothing here reads or writes a store. {@link
 * dev.thunkgraph.hashing.Value} and its two subclasses are the entry point: only they use the
 * packages beneath.
 *
 * <p>May use: {@code hashing.adapters}, {@code hashing.bytecode}, {@code hashing.bytes}, {@code
 * hashing.code}, {@code hashing.encoding}, {@code hashing.identity}, {@code hashing.text}, {@code
 * hashing.view}.
 */
@NullMarked
package dev.thunkgraph.hashing;

import org.jspecify.annotations.NullMarked;
