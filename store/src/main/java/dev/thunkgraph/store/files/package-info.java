/**
 * Small operations on the file system that many parts of the store share: list, sync and remove.
 *
 * <p>May use: {@code store.errors}.
 */
@NullMarked
package dev.thunkgraph.store.files;

import org.jspecify.annotations.NullMarked;
