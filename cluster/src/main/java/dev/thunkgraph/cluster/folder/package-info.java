/**
 * A cluster's folder: its settings and its TLS credentials.
 *
 * <p>May use: {@code cluster}.
 */
@NullMarked
package dev.thunkgraph.cluster.folder;

import org.jspecify.annotations.NullMarked;
