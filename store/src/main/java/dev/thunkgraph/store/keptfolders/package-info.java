/**
 * A cache of trees that are written out as folders, which commands borrow as read-only inputs.
 *
 * <p>May use: {@code store.content}, {@code store.errors}, {@code store.files}, {@code
 * store.threads}.
 */
@NullMarked
package dev.thunkgraph.store.keptfolders;

import org.jspecify.annotations.NullMarked;
