/**
 * The canonical encoding of values: from Java objects to bytes and back.
 *
 * <p>May use: {@code hashing}, {@code hashing.access}, {@code hashing.adapters}, {@code
 * hashing.bytecode}, {@code hashing.bytes}, {@code hashing.classpath}, {@code hashing.code}, {@code
 * hashing.view}.
 */
@NullMarked
package dev.thunkgraph.hashing.encoding;

import org.jspecify.annotations.NullMarked;
