/** Threads for the work that is no thunk, or too fine for one. */
@NullMarked
package dev.thunkgraph.ir.threads;

import org.jspecify.annotations.NullMarked;
