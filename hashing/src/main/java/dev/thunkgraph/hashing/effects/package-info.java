/**
 * What code can do besides computing, such as reading a file or a clock. It builds call graphs, and
 * holds what is known of the JDK and of common libraries.
 *
 * <p>May use: {@code hashing}, {@code hashing.bytecode}, {@code hashing.classpath}, {@code
 * hashing.code}.
 */
@NullMarked
package dev.thunkgraph.hashing.effects;

import org.jspecify.annotations.NullMarked;
