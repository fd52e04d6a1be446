/**
 * Encodes messages, lambdas and exceptions for other processes.
 *
 * <p>May use: {@code cluster}.
 */
@NullMarked
package dev.thunkgraph.cluster.codec;

import org.jspecify.annotations.NullMarked;
