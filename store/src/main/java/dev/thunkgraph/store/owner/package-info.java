/**
 * What only the owner of a store does: it opens the database, changes pins, collects and repairs,
 * and serves the other processes.
 *
 * <p>May use: {@code store}, {@code store.collection}, {@code store.content}, {@code store.disk},
 * {@code store.errors}, {@code store.files}, {@code store.layout}, {@code store.pins}, {@code
 * store.protocol}, {@code store.records}, {@code store.reductions}, {@code store.rocks}, {@code
 * store.runs}, {@code store.storage}, {@code store.threads}, {@code store.verification}.
 */
@NullMarked
package dev.thunkgraph.store.owner;

import org.jspecify.annotations.NullMarked;
