/**
 * A store that another process owns. A client keeps its writes until the owner has confirmed them,
 * tells each new owner what it holds, and takes the store over when there is none.
 *
 * <p>May use: {@code store}, {@code store.content}, {@code store.disk}, {@code store.errors},
 * {@code store.files}, {@code store.layout}, {@code store.owner}, {@code store.pins}, {@code
 * store.protocol}, {@code store.records}, {@code store.reductions}, {@code store.rocks}, {@code
 * store.runs}, {@code store.storage}, {@code store.threads}.
 */
@NullMarked
package dev.thunkgraph.store.client;

import org.jspecify.annotations.NullMarked;
