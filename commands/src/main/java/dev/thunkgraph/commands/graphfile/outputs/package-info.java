/**
 * Writes the outputs of targets to the out folder, without losing a file of the user's.
 *
 * <p>May use: {@code commands.files}, {@code commands.state}.
 */
@NullMarked
package dev.thunkgraph.commands.graphfile.outputs;

import org.jspecify.annotations.NullMarked;
