/**
 * Takes a root instance from tag to tag: for an execution, for a replay as thunks, or for a parent
 * on the other side of the ABI.
 *
 * <p>May use: {@code reactors}, {@code reactors.model}, {@code reactors.plan}, {@code
 * reactors.runtime}, {@code reactors.snapshot}, {@code reactors.state}, {@code reactors.time}.
 */
@NullMarked
package dev.thunkgraph.reactors.driver;

import org.jspecify.annotations.NullMarked;
