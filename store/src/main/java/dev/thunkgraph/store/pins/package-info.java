/**
 * Named roots that collection keeps, each stored twice so that no single file loses one.
 *
 * <p>May use: {@code store}, {@code store.content}, {@code store.errors}, {@code store.layout},
 * {@code store.records}, {@code store.reductions}, {@code store.rocks}, {@code store.storage}.
 */
@NullMarked
package dev.thunkgraph.store.pins;

import org.jspecify.annotations.NullMarked;
