/**
 * Hashes the program's own code that a function can reach, method by method, and finds how that
 * code uses fields.
 *
 * <p>May use: {@code hashing}, {@code hashing.access}, {@code hashing.bytecode}, {@code
 * hashing.classpath}, {@code hashing.code}, {@code hashing.effects}, {@code hashing.libraries}.
 */
@NullMarked
package dev.thunkgraph.hashing.reach;

import org.jspecify.annotations.NullMarked;
