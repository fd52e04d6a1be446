/**
 * Membership, failure detection, messaging and job stealing, on an embedded Apache Ignite. No other
 * package touches Ignite.
 *
 * <p>May use: {@code cluster}, {@code cluster.codec}, {@code cluster.folder}.
 */
@NullMarked
package dev.thunkgraph.cluster.ignite;

import org.jspecify.annotations.NullMarked;
