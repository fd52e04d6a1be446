/**
 * Runs work in parallel outside the engine: work that is no thunk, or is too small for one.
 *
 * <p>May use: no other package of this module.
 */
@NullMarked
package dev.thunkgraph.ir.threads;

import org.jspecify.annotations.NullMarked;
