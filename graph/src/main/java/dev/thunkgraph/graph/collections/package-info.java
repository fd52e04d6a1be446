/**
 * The hash table and the graph walk that the other packages share.
 *
 * <p>May use: no other package of this module.
 */
@NullMarked
package dev.thunkgraph.graph.collections;

import org.jspecify.annotations.NullMarked;
