/**
 * Garbage collection: mark everything with an age, choose cutoffs that fit the budget, and sweep.
 *
 * <p>May use: {@code store}, {@code store.content}, {@code store.errors}, {@code store.pins},
 * {@code store.records}, {@code store.reductions}, {@code store.runs}, {@code store.snapshot},
 * {@code store.storage}.
 */
@NullMarked
package dev.thunkgraph.store.collection;

import org.jspecify.annotations.NullMarked;
