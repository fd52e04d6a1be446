/**
 * The request and the response by which a submitter has a worker run calls of an operator.
 *
 * <p>May use: {@code cluster.code}, {@code cluster.codec}, {@code cluster.transfer}.
 */
@NullMarked
package dev.thunkgraph.cluster.jobs;

import org.jspecify.annotations.NullMarked;
