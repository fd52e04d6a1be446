/**
 * The submitter's side of running an engine's tasks: batching, placement, retries and reports.
 *
 * <p>May use: {@code cluster}, {@code cluster.code}, {@code cluster.codec}, {@code cluster.ignite},
 * {@code cluster.jobs}, {@code cluster.session}, {@code cluster.transfer}.
 */
@NullMarked
package dev.thunkgraph.cluster.tasks;

import org.jspecify.annotations.NullMarked;
