/**
 * Lowers resolved classes to the JSON form, generates a Java class for each body and value, and
 * links both into an object.
 *
 * <p>May use: {@code reactors}, {@code reactors.lf.javac}, {@code reactors.lf.object}, {@code
 * reactors.lf.resolve}, {@code reactors.lf.syntax}, {@code reactors.time}.
 */
@NullMarked
package dev.thunkgraph.reactors.lf.lower;

import org.jspecify.annotations.NullMarked;
