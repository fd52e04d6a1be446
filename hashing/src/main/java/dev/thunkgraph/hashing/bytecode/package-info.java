/**
 * Parsed class files and the data flow in their methods, with the small tools that all of the
 * identity analysis uses. It loads no class and reads no file.
 *
 * <p>May use: {@code hashing}, {@code hashing.bytes}.
 */
@NullMarked
package dev.thunkgraph.hashing.bytecode;

import org.jspecify.annotations.NullMarked;
