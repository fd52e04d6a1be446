/**
 * The key-value interface beneath a store, its implementation on the heap, and what works on any
 * implementation: scans, side tables, the journal of uses and the list of losses.
 *
 * <p>May use: {@code store}, {@code store.errors}, {@code store.files}, {@code store.records},
 * {@code store.threads}.
 */
@NullMarked
package dev.thunkgraph.store.storage;

import org.jspecify.annotations.NullMarked;
