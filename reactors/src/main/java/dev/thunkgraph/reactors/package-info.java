/**
 * The API for reactor programs. A {@link dev.thunkgraph.reactors.ReactorClass} takes declarations,
 * {@link dev.thunkgraph.reactors.Program} checks it, and an {@link
 * dev.thunkgraph.reactors.Execution} runs it in an engine's graph.
 *
 * <p>Only the entry points {@code Program}, {@code Launch}, {@code Execution}, {@code Context},
 * {@code Mutation}, {@code Inlet}, {@code ReactorHistory} and {@code ModelBuilder} call into the
 * packages that plan and run a program. Those packages never use an entry point.
 *
 * <p>May use: {@code reactors.driver}, {@code reactors.model}, {@code reactors.plan}, {@code
 * reactors.playback}, {@code reactors.runtime}, {@code reactors.snapshot}, {@code reactors.state},
 * {@code reactors.time}.
 */
@NullMarked
package dev.thunkgraph.reactors;

import org.jspecify.annotations.NullMarked;
