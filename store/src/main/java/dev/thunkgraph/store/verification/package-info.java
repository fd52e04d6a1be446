/**
 * Checks every record of a store, and repairs what it can.
 *
 * <p>May use: {@code store}, {@code store.content}, {@code store.errors}, {@code store.pins},
 * {@code store.records}, {@code store.reductions}, {@code store.runs}, {@code store.storage}.
 */
@NullMarked
package dev.thunkgraph.store.verification;

import org.jspecify.annotations.NullMarked;
