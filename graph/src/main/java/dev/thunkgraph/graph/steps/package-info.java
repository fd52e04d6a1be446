/**
 * The data that the rewrites of reactors carry: the shape of a class, the value in a cell, and an
 * edit of children or wires.
 *
 * <p>May use: no other package of this module.
 */
@NullMarked
package dev.thunkgraph.graph.steps;

import org.jspecify.annotations.NullMarked;
