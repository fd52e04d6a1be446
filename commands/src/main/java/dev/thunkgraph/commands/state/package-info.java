/**
 * Answers the questions in a command's trace from the present state of its inputs and of the
 * machine. This decides whether a stored result is still valid.
 *
 * <p>May use: {@code commands.files}, {@code commands.seccomp}.
 */
@NullMarked
package dev.thunkgraph.commands.state;

import org.jspecify.annotations.NullMarked;
