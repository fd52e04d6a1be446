/**
 * The one place in the project that makes threads, and the thread pool of a store.
 *
 * <p>May use: {@code store.errors}.
 */
@NullMarked
package dev.thunkgraph.store.threads;

import org.jspecify.annotations.NullMarked;
