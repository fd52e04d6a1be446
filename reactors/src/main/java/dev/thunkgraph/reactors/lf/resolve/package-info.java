/**
 * Name resolution for {@code .lf} files: imports, inheritance, Java types, and the specialisations
 * of generic classes.
 *
 * <p>May use: {@code reactors}, {@code reactors.lf.javac}, {@code reactors.lf.object}, {@code
 * reactors.lf.syntax}.
 */
@NullMarked
package dev.thunkgraph.reactors.lf.resolve;

import org.jspecify.annotations.NullMarked;
