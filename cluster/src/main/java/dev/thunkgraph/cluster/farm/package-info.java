/**
 * Keeps the members of a farm alive, and gives them jobs.
 *
 * <p>May use: {@code cluster}, {@code cluster.actors}, {@code cluster.code}, {@code
 * cluster.ignite}, {@code cluster.session}.
 */
@NullMarked
package dev.thunkgraph.cluster.farm;

import org.jspecify.annotations.NullMarked;
