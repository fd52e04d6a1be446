/**
 * The wording of errors that many parts of the store share.
 *
 * <p>May use: {@code store}.
 */
@NullMarked
package dev.thunkgraph.store.errors;

import org.jspecify.annotations.NullMarked;
