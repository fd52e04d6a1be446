/**
 * What an engine asks of a shared cache. The module {@code sharing} implements it.
 *
 * <p>May use: {@code store}.
 */
@NullMarked
package dev.thunkgraph.store.cache;

import org.jspecify.annotations.NullMarked;
