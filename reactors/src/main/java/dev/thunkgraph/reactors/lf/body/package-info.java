/**
 * The base classes that the Java in a {@code .lf} file is compiled against. Stored objects refer to
 * these classes and members by name, so they cannot be renamed. A member whose name starts with
 * {@code $} is for generated code alone: no name in a {@code .lf} file can hide it.
 *
 * <p>May use: {@code reactors}, {@code reactors.state}.
 */
@NullMarked
package dev.thunkgraph.reactors.lf.body;

import org.jspecify.annotations.NullMarked;
