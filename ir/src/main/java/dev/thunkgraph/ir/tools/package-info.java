/**
 * Finds LLVM's installations, and runs the programs that cannot be command thunks.
 *
 * <p>May use: no other package of this module.
 */
@NullMarked
package dev.thunkgraph.ir.tools;

import org.jspecify.annotations.NullMarked;
