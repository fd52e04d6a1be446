/**
 * The interface through which an engine sends tasks to other machines and fetches content from
 * them.
 *
 * <p>May use: no other package of this module.
 */
@NullMarked
package dev.thunkgraph.strategies.remote;

import org.jspecify.annotations.NullMarked;
