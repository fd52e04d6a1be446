/**
 * The records of runs, as numbered sequences of chunks whose meaning the store does not know.
 *
 * <p>May use: {@code store}, {@code store.records}, {@code store.storage}.
 */
@NullMarked
package dev.thunkgraph.store.runs;

import org.jspecify.annotations.NullMarked;
