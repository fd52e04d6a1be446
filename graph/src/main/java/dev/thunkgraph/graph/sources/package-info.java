/**
 * How a running operator reads content: its engine's store, and paths in source trees.
 *
 * <p>May use: no other package of this module.
 */
@NullMarked
package dev.thunkgraph.graph.sources;

import org.jspecify.annotations.NullMarked;
