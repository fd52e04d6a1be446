/**
 * The storage of a store on disk: it batches writes, filters look-ups and writes large objects.
 *
 * <p>May use: {@code store}, {@code store.errors}, {@code store.layout}, {@code store.records},
 * {@code store.rocks}, {@code store.rocks.formats}, {@code store.storage}, {@code store.threads}.
 */
@NullMarked
package dev.thunkgraph.store.disk;

import org.jspecify.annotations.NullMarked;
