/**
 * Queries about the runs in a store. {@link History} is the entry point, and the only class here
 * that uses the packages beneath. The other types are its arguments and answers.
 *
 * <p>May use: {@code graph.history.diff}, {@code graph.history.index}, {@code
 * graph.history.record}, {@code graph.history.references}, {@code graph.history.results}, {@code
 * graph.history.time}, {@code graph.history.view}, {@code graph.history.why}.
 */
@NullMarked
package dev.thunkgraph.graph.history;

import org.jspecify.annotations.NullMarked;
