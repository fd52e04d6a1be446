/**
 * Opens, checks, compacts and salvages the RocksDB database. No other package calls RocksDB.
 *
 * <p>May use: {@code store}, {@code store.errors}, {@code store.files}, {@code store.layout},
 * {@code store.records}, {@code store.rocks.formats}, {@code store.storage}, {@code store.threads}.
 */
@NullMarked
package dev.thunkgraph.store.rocks;

import org.jspecify.annotations.NullMarked;
