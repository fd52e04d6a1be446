/**
 * The description of one command, and what follows from it: its folder layout, its environment and
 * its requirements of a machine.
 *
 * <p>May use: {@code commands.files}, {@code commands.observe}, {@code commands.sandbox}, {@code
 * commands.shell}, {@code commands.state}, {@code commands.system}.
 */
@NullMarked
package dev.thunkgraph.commands.invocation;

import org.jspecify.annotations.NullMarked;
