/**
 * How operators and applications are represented: the base classes that keep the engine's own
 * fields and methods out of the API.
 *
 * <p>May use: no other package of this module.
 */
@NullMarked
package dev.thunkgraph.graph.term;

import org.jspecify.annotations.NullMarked;
