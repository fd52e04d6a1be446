/**
 * Reads a link command, asks the linker which files it loads and whose definitions win, and reads
 * the names in the program that it makes.
 *
 * <p>May use: {@code ir.tools}.
 */
@NullMarked
package dev.thunkgraph.ir.link;

import org.jspecify.annotations.NullMarked;
