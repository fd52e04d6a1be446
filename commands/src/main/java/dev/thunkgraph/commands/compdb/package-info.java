/**
 * Presents a compile_commands.json as a graph file, with a thunk for each entry.
 *
 * <p>May use: {@code commands.graphfile}, {@code commands.graphfile.syntax}, {@code
 * commands.ninja.manifest}, {@code commands.observe}, {@code commands.shell}, {@code
 * commands.system}.
 */
@NullMarked
package dev.thunkgraph.commands.compdb;

import org.jspecify.annotations.NullMarked;
