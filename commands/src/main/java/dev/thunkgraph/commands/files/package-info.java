/**
 * Relative paths, globs, and building and searching stored trees.
 *
 * <p>May use: {@code commands.seccomp}.
 */
@NullMarked
package dev.thunkgraph.commands.files;

import org.jspecify.annotations.NullMarked;
