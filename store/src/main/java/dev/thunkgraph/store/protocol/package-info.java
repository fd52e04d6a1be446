/**
 * What a store's clients and its owner say to each other, and the local socket that carries it.
 *
 * <p>May use: {@code store}, {@code store.storage}.
 */
@NullMarked
package dev.thunkgraph.store.protocol;

import org.jspecify.annotations.NullMarked;
