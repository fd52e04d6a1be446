/**
 * Parses a {@code .lf} file into a syntax tree with source positions. It looks up no names.
 *
 * <p>May use: {@code reactors}, {@code reactors.lf.grammar}, {@code reactors.time}.
 */
@NullMarked
package dev.thunkgraph.reactors.lf.syntax;

import org.jspecify.annotations.NullMarked;
