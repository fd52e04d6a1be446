/**
 * Tells libraries from a program's own code, finds their effects, and caches the outcome for each
 * set of jars.
 *
 * <p>May use: {@code hashing}, {@code hashing.bytecode}, {@code hashing.classpath}, {@code
 * hashing.effects}.
 */
@NullMarked
package dev.thunkgraph.hashing.libraries;

import org.jspecify.annotations.NullMarked;
