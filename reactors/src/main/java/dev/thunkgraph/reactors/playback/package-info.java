/**
 * Reads the recorded steps of an execution: lists them, finds the values at a tag, and follows a
 * value back to its causes.
 *
 * <p>May use: {@code reactors}, {@code reactors.model}, {@code reactors.printing}, {@code
 * reactors.runtime}, {@code reactors.state}, {@code reactors.time}.
 */
@NullMarked
package dev.thunkgraph.reactors.playback;

import org.jspecify.annotations.NullMarked;
