/**
 * Resolves symbols across modules as a linker would, finds the functions that are the same, and
 * rewrites each module to share them.
 *
 * <p>May use: {@code ir.hash}, {@code ir.text}, {@code ir.threads}.
 */
@NullMarked
package dev.thunkgraph.ir.share;

import org.jspecify.annotations.NullMarked;
