/**
 * Starts and ends the processes of commands, and copies what they print to log files, with their
 * secrets masked.
 *
 * <p>May use: {@code commands.observe}, {@code commands.seccomp}, {@code commands.shell}.
 */
@NullMarked
package dev.thunkgraph.commands.launch;

import org.jspecify.annotations.NullMarked;
