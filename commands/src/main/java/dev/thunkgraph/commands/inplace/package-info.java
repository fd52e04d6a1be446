/**
 * Runs a command in place: among the user's own files, with the user's environment and no sandbox.
 * Its result is what it changed there, which a hit changes again.
 *
 * <p>May use: {@code commands.failure}, {@code commands.files}, {@code commands.launch}, {@code
 * commands.observe}, {@code commands.sandbox}, {@code commands.seccomp}, {@code commands.shell},
 * {@code commands.state}, {@code commands.system}.
 */
@NullMarked
package dev.thunkgraph.commands.inplace;

import org.jspecify.annotations.NullMarked;
