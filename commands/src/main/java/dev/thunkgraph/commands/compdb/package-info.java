/**
 * Turns a compile_commands.json into a graph file.
 *
 * <p>May use: {@code commands.graphfile.syntax}, {@code commands.observe}, {@code commands.shell},
 * {@code commands.system}.
 */
@NullMarked
package dev.thunkgraph.commands.compdb;

import org.jspecify.annotations.NullMarked;
