/**
 * Finds the source files of a graph on disk, copies them into the store, and watches them for
 * changes.
 *
 * <p>May use: {@code commands}, {@code commands.compdb}, {@code commands.files}, {@code
 * commands.graphfile}, {@code commands.graphfile.model}, {@code commands.graphfile.outputs}, {@code
 * commands.graphfile.plan}, {@code commands.graphfile.syntax}, {@code commands.sandbox}, {@code
 * commands.state}, {@code commands.system}.
 */
@NullMarked
package dev.thunkgraph.commands.graphfile.sources;

import org.jspecify.annotations.NullMarked;
