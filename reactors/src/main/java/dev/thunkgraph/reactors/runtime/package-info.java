/**
 * The running instances of a program: their values, events, modes and mutations, and the work of
 * one tag. An instance touches only its parent and its children.
 *
 * <p>May use: {@code reactors}, {@code reactors.model}, {@code reactors.plan}, {@code
 * reactors.printing}, {@code reactors.state}, {@code reactors.time}.
 */
@NullMarked
package dev.thunkgraph.reactors.runtime;

import org.jspecify.annotations.NullMarked;
