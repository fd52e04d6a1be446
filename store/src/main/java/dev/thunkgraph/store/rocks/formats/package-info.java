/**
 * Reads the files in RocksDB's folder without RocksDB, in order to check or salvage them, and keeps
 * the store's own files there.
 *
 * <p>May use: {@code store}, {@code store.files}, {@code store.records}.
 */
@NullMarked
package dev.thunkgraph.store.rocks.formats;

import org.jspecify.annotations.NullMarked;
