/**
 * Reads files and folders into a store, and skips the files whose stat data is unchanged.
 *
 * <p>May use: {@code store}, {@code store.content}, {@code store.errors}, {@code store.records},
 * {@code store.storage}, {@code store.threads}.
 */
@NullMarked
package dev.thunkgraph.store.snapshot;

import org.jspecify.annotations.NullMarked;
