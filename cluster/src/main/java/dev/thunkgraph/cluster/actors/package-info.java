/**
 * Long-lived objects on workers, and a submitter's handles on them. Farms, ranks and federations
 * are built on these.
 *
 * <p>May use: {@code cluster}, {@code cluster.code}, {@code cluster.codec}, {@code cluster.ignite},
 * {@code cluster.transfer}.
 */
@NullMarked
package dev.thunkgraph.cluster.actors;

import org.jspecify.annotations.NullMarked;
