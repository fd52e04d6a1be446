/**
 * The object format: a jar with the class files and the JSON form of a compiled program.
 *
 * <p>May use: {@code reactors}, {@code reactors.json}, {@code reactors.lf.javac}, {@code
 * reactors.lf.syntax}, {@code reactors.state}.
 */
@NullMarked
package dev.thunkgraph.reactors.lf.object;

import org.jspecify.annotations.NullMarked;
