/**
 * Turns a graph file into thunks. It runs inside operators, and so must not read the user's files.
 *
 * <p>May use: {@code commands}, {@code commands.files}, {@code commands.graphfile}, {@code
 * commands.graphfile.model}, {@code commands.graphfile.syntax}, {@code commands.invocation}, {@code
 * commands.shell}.
 */
@NullMarked
package dev.thunkgraph.commands.graphfile.plan;

import org.jspecify.annotations.NullMarked;
