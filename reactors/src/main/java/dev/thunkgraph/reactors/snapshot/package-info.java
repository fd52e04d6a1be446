/**
 * Checkpoints: writes the instances of a run to a tree in the store, and restores them from one.
 *
 * <p>May use: {@code reactors}, {@code reactors.model}, {@code reactors.plan}, {@code
 * reactors.runtime}, {@code reactors.state}, {@code reactors.time}.
 */
@NullMarked
package dev.thunkgraph.reactors.snapshot;

import org.jspecify.annotations.NullMarked;
