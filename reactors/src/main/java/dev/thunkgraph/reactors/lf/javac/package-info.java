/**
 * Builds Java source from pieces of {@code .lf} files, compiles it with the JDK's compiler, and
 * maps errors and line numbers back to those files.
 *
 * <p>May use: {@code reactors}, {@code reactors.lf.syntax}.
 */
@NullMarked
package dev.thunkgraph.reactors.lf.javac;

import org.jspecify.annotations.NullMarked;
