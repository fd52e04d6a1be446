/**
 * Runs thunks, farms, ranks and reactor programs on many machines. {@link Cluster}, {@link Farm},
 * {@link Rank} and {@link Federation} are the entry points, and the only classes here that use the
 * packages beneath.
 *
 * <p>May use: {@code cluster.actors}, {@code cluster.code}, {@code cluster.codec}, {@code
 * cluster.farm}, {@code cluster.federation}, {@code cluster.ignite}, {@code cluster.rank}, {@code
 * cluster.session}, {@code cluster.tasks}, {@code cluster.transfer}, {@code cluster.worker}.
 */
@NullMarked
package dev.thunkgraph.cluster;

import org.jspecify.annotations.NullMarked;
