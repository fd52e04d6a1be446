/**
 * Parses YAML and JSON into nodes with line numbers. It knows none of a graph file's keys.
 *
 * <p>May use: {@code commands.graphfile}.
 */
@NullMarked
package dev.thunkgraph.commands.graphfile.syntax;

import org.jspecify.annotations.NullMarked;
