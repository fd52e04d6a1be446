/**
 * The files of a store that lie outside the database: header, lock, large objects and copies of
 * pins.
 *
 * <p>May use: {@code store}, {@code store.errors}, {@code store.files}, {@code store.records},
 * {@code store.rocks.formats}, {@code store.threads}.
 */
@NullMarked
package dev.thunkgraph.store.layout;

import org.jspecify.annotations.NullMarked;
