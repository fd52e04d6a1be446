/**
 * The API for running subprocesses as thunks. A {@link dev.thunkgraph.commands.Command} runs in a
 * private folder of its inputs, called its view, and its result is reused as long as all that it
 * read is unchanged.
 *
 * <p>May use: {@code commands.failure}, {@code commands.files}, {@code commands.invocation}, {@code
 * commands.launch}, {@code commands.observe}, {@code commands.sandbox}, {@code commands.seccomp},
 * {@code commands.shell}, {@code commands.state}, {@code commands.system}.
 */
@NullMarked
package dev.thunkgraph.commands;

import org.jspecify.annotations.NullMarked;
