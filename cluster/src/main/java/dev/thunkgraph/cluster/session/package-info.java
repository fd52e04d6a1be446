/**
 * A submitter's connection to a cluster, and the groups of workers that it can use.
 *
 * <p>May use: {@code cluster}, {@code cluster.actors}, {@code cluster.code}, {@code
 * cluster.folder}, {@code cluster.ignite}, {@code cluster.transfer}.
 */
@NullMarked
package dev.thunkgraph.cluster.session;

import org.jspecify.annotations.NullMarked;
