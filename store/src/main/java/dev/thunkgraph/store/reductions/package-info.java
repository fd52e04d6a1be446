/**
 * The results of thunks by their keys, and the rule that keeps the winners of races.
 *
 * <p>May use: {@code store}, {@code store.content}, {@code store.errors}, {@code store.records},
 * {@code store.storage}.
 */
@NullMarked
package dev.thunkgraph.store.reductions;

import org.jspecify.annotations.NullMarked;
