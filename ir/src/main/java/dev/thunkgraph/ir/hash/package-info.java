/**
 * Computes canonical hashes for the functions of one module. It never looks at another module.
 *
 * <p>May use: {@code ir.text}.
 */
@NullMarked
package dev.thunkgraph.ir.hash;

import org.jspecify.annotations.NullMarked;
