/**
 * Lowers managed pointers, {@code ptr addrspace(1)}, to root slots or statepoints.
 *
 * <p>May use: {@code ir.text}.
 */
@NullMarked
package dev.thunkgraph.ir.gc;

import org.jspecify.annotations.NullMarked;
