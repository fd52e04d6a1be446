/**
 * The format of graph files: keys, includes, definitions of thunks, variables and validation. It
 * reads no source file.
 *
 * <p>May use: {@code commands}, {@code commands.files}, {@code commands.graphfile}, {@code
 * commands.graphfile.outputs}, {@code commands.graphfile.syntax}, {@code commands.shell}.
 */
@NullMarked
package dev.thunkgraph.commands.graphfile.model;

import org.jspecify.annotations.NullMarked;
