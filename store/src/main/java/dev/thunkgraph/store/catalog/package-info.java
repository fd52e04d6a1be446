/**
 * Finds stored things by a prefix of their hash.
 *
 * <p>May use: {@code store}, {@code store.content}, {@code store.pins}, {@code store.records},
 * {@code store.storage}.
 */
@NullMarked
package dev.thunkgraph.store.catalog;

import org.jspecify.annotations.NullMarked;
