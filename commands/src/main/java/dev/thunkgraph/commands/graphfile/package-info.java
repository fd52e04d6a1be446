/**
 * The API for running graph files. {@link dev.thunkgraph.commands.graphfile.GraphRun} reads the
 * sources, forces the plan and writes the outputs.
 *
 * <p>May use: {@code commands}, {@code commands.files}, {@code commands.graphfile.model}, {@code
 * commands.graphfile.outputs}, {@code commands.graphfile.plan}, {@code commands.graphfile.sources}.
 */
@NullMarked
package dev.thunkgraph.commands.graphfile;

import org.jspecify.annotations.NullMarked;
