/**
 * Reads and sets fields that the language or a module hides. All use of the JDK's internals is
 * here.
 *
 * <p>May use: {@code hashing}.
 */
@NullMarked
package dev.thunkgraph.hashing.access;

import org.jspecify.annotations.NullMarked;
