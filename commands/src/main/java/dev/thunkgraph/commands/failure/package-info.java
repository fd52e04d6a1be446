/**
 * What is left of a command that failed or was interrupted: its folder, an excerpt of its logs, and
 * hints for the user.
 *
 * <p>May use: {@code commands.files}, {@code commands.invocation}, {@code commands.sandbox}, {@code
 * commands.shell}, {@code commands.system}.
 */
@NullMarked
package dev.thunkgraph.commands.failure;

import org.jspecify.annotations.NullMarked;
