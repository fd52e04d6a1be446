/**
 * Relative paths, globs, and building and searching stored trees.
 *
 * <p>May use: no other package of this module.
 */
@NullMarked
package dev.thunkgraph.commands.files;

import org.jspecify.annotations.NullMarked;
