/**
 * Finds LLVM's installations, tells which of them a file of bitcode needs, and runs the programs
 * that cannot be command thunks.
 *
 * <p>May use: no other package of this module.
 */
@NullMarked
package dev.thunkgraph.ir.tools;

import org.jspecify.annotations.NullMarked;
