/**
 * Operations on folders that know nothing of stores: walk, list, sync and remove.
 *
 * <p>May use: {@code store.errors}.
 */
@NullMarked
package dev.thunkgraph.store.files;

import org.jspecify.annotations.NullMarked;
