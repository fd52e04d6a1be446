/**
 * Moves blobs and trees between nodes, by hash.
 *
 * <p>May use: {@code cluster}, {@code cluster.codec}, {@code cluster.ignite}.
 */
@NullMarked
package dev.thunkgraph.cluster.transfer;

import org.jspecify.annotations.NullMarked;
