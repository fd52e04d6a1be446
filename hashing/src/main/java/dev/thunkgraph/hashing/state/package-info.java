/**
 * Hashes the objects that a function captures or finds in static fields, and watches them for
 * changes.
 *
 * <p>May use: {@code hashing}, {@code hashing.encoding}, {@code hashing.access}, {@code
 * hashing.bytecode}, {@code hashing.classpath}, {@code hashing.code}, {@code hashing.effects},
 * {@code hashing.libraries}, {@code hashing.reach}.
 */
@NullMarked
package dev.thunkgraph.hashing.state;

import org.jspecify.annotations.NullMarked;
