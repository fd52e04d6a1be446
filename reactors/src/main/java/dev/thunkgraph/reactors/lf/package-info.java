/**
 * Compiles Lingua Franca ({@code .lf}) files to the JSON form of a reactor program and to class
 * files, in thunks. The stages are {@code syntax}, {@code resolve} and {@code lower}; {@code javac}
 * compiles the Java, and {@code object} holds the result.
 *
 * <p>May use: {@code reactors}, {@code reactors.json}, {@code reactors.lf.javac}, {@code
 * reactors.lf.lower}, {@code reactors.lf.object}, {@code reactors.lf.resolve}, {@code
 * reactors.lf.syntax}.
 */
@NullMarked
package dev.thunkgraph.reactors.lf;

import org.jspecify.annotations.NullMarked;
