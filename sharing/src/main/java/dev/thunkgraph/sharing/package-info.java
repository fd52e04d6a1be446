/**
 * The client of a shared cache: the form of its entries, and how they and their content come and
 * go.
 *
 * <p>May use: {@code sharing.backend}.
 */
@NullMarked
package dev.thunkgraph.sharing;

import org.jspecify.annotations.NullMarked;
