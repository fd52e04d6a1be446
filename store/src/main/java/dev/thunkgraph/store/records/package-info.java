/**
 * The keys and byte formats of all that a store holds. Nothing here reads or writes a file.
 *
 * <p>May use: {@code store}.
 */
@NullMarked
package dev.thunkgraph.store.records;

import org.jspecify.annotations.NullMarked;
