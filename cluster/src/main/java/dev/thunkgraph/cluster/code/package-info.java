/**
 * Sends class paths and operators from a submitter, and loads them on a worker.
 *
 * <p>May use: {@code cluster.codec}, {@code cluster.folder}, {@code cluster.transfer}.
 */
@NullMarked
package dev.thunkgraph.cluster.code;

import org.jspecify.annotations.NullMarked;
