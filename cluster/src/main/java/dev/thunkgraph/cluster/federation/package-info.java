/**
 * Runs reactors on workers, behind the reactor ABI.
 *
 * <p>May use: {@code cluster}, {@code cluster.actors}, {@code cluster.codec}, {@code
 * cluster.ignite}, {@code cluster.transfer}.
 */
@NullMarked
package dev.thunkgraph.cluster.federation;

import org.jspecify.annotations.NullMarked;
