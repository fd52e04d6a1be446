/**
 * Reads and writes the primitives that every stored format is made of.
 *
 * <p>May use: {@code hashing}.
 */
@NullMarked
package dev.thunkgraph.hashing.bytes;

import org.jspecify.annotations.NullMarked;
