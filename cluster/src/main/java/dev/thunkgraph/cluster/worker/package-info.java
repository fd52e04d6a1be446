/**
 * The worker process: it checks each job's keys, shares equal calls, and runs them in its slots.
 *
 * <p>May use: {@code cluster}, {@code cluster.actors}, {@code cluster.code}, {@code cluster.codec},
 * {@code cluster.folder}, {@code cluster.ignite}, {@code cluster.jobs}, {@code cluster.transfer}.
 */
@NullMarked
package dev.thunkgraph.cluster.worker;

import org.jspecify.annotations.NullMarked;
