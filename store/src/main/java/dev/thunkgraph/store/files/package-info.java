/**
 * Small operations on the file system that many parts of the store share: list, sync and remove;
 * and the locks and leases by which processes know of each other.
 *
 * <p>May use: {@code store}, {@code store.errors}.
 */
@NullMarked
package dev.thunkgraph.store.files;

import org.jspecify.annotations.NullMarked;
