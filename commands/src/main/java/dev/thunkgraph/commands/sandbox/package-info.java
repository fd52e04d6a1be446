/**
 * Prepares what a command sees: its inputs on disk, bubblewrap's mounts, and the pool of reusable
 * sandboxes.
 *
 * <p>May use: {@code commands.files}, {@code commands.launch}, {@code commands.observe}, {@code
 * commands.seccomp}, {@code commands.shell}, {@code commands.state}, {@code commands.system}.
 */
@NullMarked
package dev.thunkgraph.commands.sandbox;

import org.jspecify.annotations.NullMarked;
